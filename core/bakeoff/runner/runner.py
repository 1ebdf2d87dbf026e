"""Takes a task's trials to their outcomes: from the store where it can, from workers where it must."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from bakeoff.errors import MethodFailed
from bakeoff.picture import Picture
from bakeoff.registry.fingerprint import Fingerprints
from bakeoff.registry.stage import Chain
from bakeoff.runner.cores import cores_for
from bakeoff.runner.encoding import decode_picture, encode_picture
from bakeoff.runner.ledger import Ledger, Tally
from bakeoff.runner.local import LocalPool, run_inline
from bakeoff.runner.store import Store
from bakeoff.runner.work import Drew, Ended, Event, Job, Outcome, Task, Trial, Work
from bakeoff.study.model import Execution


class Runner:
    def __init__(
        self, execution: Execution, code: Fingerprints, *, fork: bool, store: Store | None, illustrate: bool
    ) -> None:
        self.execution = execution
        self.code = code
        self.fork = fork
        self.store = store
        self.illustrate = illustrate
        self.tally = Tally()
        self._pictures: dict[str, Picture] = {}

    def run(
        self, task: Task, chains: Sequence[Chain], trials: Job, report: Callable[[Trial, Outcome], None]
    ) -> None:
        """Call `report` once for each trial, as it ends."""
        work = Work(task, chains, share=not self.execution.no_share, illustrate=self.illustrate)
        ledger = Ledger(self.store, work, self.code, self.tally) if self.store else None
        missing = ledger.sort(trials, report) if ledger else trials
        if not missing:
            return
        with _progress(len(trials), len(trials) - len(missing)) as advance:

            def listen(event: Event | None) -> None:
                if isinstance(event, Ended):
                    for trial in event.trials:
                        if ledger:
                            ledger.record(trial, event.outcome)
                        self.tally.computed += 1
                        report(trial, event.outcome)
                    advance(len(event.trials))
                elif isinstance(event, Drew):
                    self.keep_picture(event.id, event.picture)
                if self.store:
                    self.store.commit_if_due()

            self._compute(work, missing, listen)

    def run_one(self, task: Task, chain: Chain) -> Outcome:
        """For the commands that use one method, and have no row to report its failure in."""
        outcomes: list[Outcome] = []
        self.run(task, [chain], [Trial(0, 0)], lambda _, outcome: outcomes.append(outcome))
        if outcomes[0].status != "ok":
            raise MethodFailed("; ".join(outcomes[0].messages))
        return outcomes[0]

    def _compute(self, work: Work, trials: Job, listen: Callable[[Event | None], None]) -> None:
        execution = self.execution
        if execution.scheduler:
            from bakeoff.runner.cluster import run_on_cluster

            run_on_cluster(work, trials, execution.scheduler, self.code, listen)
        elif execution.debug:
            run_inline(work, trials, cores_for(execution.jobs), listen)
        else:
            LocalPool(work, cores_for(execution.jobs), execution.timeout, self.fork, self.code).run(
                trials, listen
            )

    def keep_picture(self, id: str, picture: Picture) -> None:
        if self.store:
            self.store.write("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", id, *encode_picture(picture))
        else:
            self._pictures[id] = picture

    def picture(self, id: str) -> Picture:
        if not self.store:
            return self._pictures[id]
        self.store.commit()
        return decode_picture(*self.store.read("SELECT picture, arrays FROM pictures WHERE id = ?", id)[0])


@contextmanager
def _progress(total: int, done: int) -> Iterator[Callable[[int], object]]:
    if not (sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield lambda count: None
        return
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # no thread of its own: the command forks after this

    with Bar(total=total, initial=done, unit=" trials", leave=False, delay=0.3, dynamic_ncols=True) as bar:
        yield bar.update
