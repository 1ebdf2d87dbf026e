"""One method against its peers on one input, taking turns."""

import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Contest:
    method: str
    input: str
    target: float  # how many times faster than the fastest peer
    ours: Callable[[], Any]  # fit plus predict; returns the answer
    peers: Mapping[str, Callable[[], Any]]  # each at its best settings
    judge: Callable[[Any, Any], tuple[bool, str]]  # (our answer, a peer's) -> as good?, the evidence


@dataclass(frozen=True)
class Timing:
    peer: str
    ours_s: float
    peer_s: float
    as_good: bool
    evidence: str

    @property
    def ratio(self) -> float:
        return self.peer_s / self.ours_s


def race(contest: Contest, threads: int, budget_s: float = 3.0, clock=time.perf_counter) -> Timing:
    """Each side's best warm time, against the fastest peer. Rounds go on until the budget is spent."""
    sides = {"": contest.ours, **contest.peers}
    best = dict.fromkeys(sides, float("inf"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with threadpool_limits(threads):
            answers = {name: side() for name, side in sides.items()}
        # Entered again because the warm-up may have loaded another thread pool.
        with threadpool_limits(threads):
            began, rounds = clock(), 0
            while rounds < 1 or (clock() - began < budget_s and rounds < 20):
                # Twice in a row: the first run shares the cores with the other side's threads, still spinning.
                for name, side in (turn for turn in sides.items() for _ in range(2)):
                    start = clock()
                    side()
                    best[name] = min(best[name], clock() - start)
                rounds += 1
    peer = min(contest.peers, key=best.__getitem__)
    return Timing(peer, best[""], best[peer], *contest.judge(answers[""], answers[peer]))
