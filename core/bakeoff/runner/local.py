"""Running jobs on this machine: in worker processes, or in this one for debugging."""

import contextlib
import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing.connection import wait

from threadpoolctl import threadpool_limits

from bakeoff.errors import describe
from bakeoff.registry.fingerprint import Fingerprints
from bakeoff.runner import processes, worker
from bakeoff.runner.bulk import Bulk
from bakeoff.runner.guard import Guard
from bakeoff.runner.jobs import JOBS_A_WORKER, Running, cut
from bakeoff.runner.shipping import methods_of, pack
from bakeoff.runner.walk import Walker
from bakeoff.runner.work import Began, Branched, Compiling, Event, Job, Node, Status, Work

Listener = Callable[[Event | None], None]  # None: nothing has happened for a moment

QUIET_S = 0.1


def run_inline(work: Work, trials: Job, cores: int, listen: Listener) -> None:
    with threadpool_limits(cores), contextlib.redirect_stdout(sys.stderr):
        Walker(work, Guard(listen, debug=True)).walk(trials)


@dataclass(eq=False)
class _Seat:
    """A worker and what it is doing."""

    worker: processes.Worker
    installed: Future[None]
    running: Running | None = None
    finished: Future[None] | None = None
    start: Node | None = None
    threads: int = 0
    deadline: float = math.inf
    paused_with: float = math.inf  # the seconds that were left when compiling began


class LocalPool:
    def __init__(self, work: Work, cores: int, timeout: float | None, fork: bool, code: Fingerprints) -> None:
        self.work = work
        self.cores = cores
        self.timeout = timeout or math.inf
        self.fork = fork
        self.bulk = Bulk()
        self.packed = None if fork else pack(work, code, self.bulk)
        self.sources = {} if fork else {k: v for m in methods_of(work) for k, v in code.sources(m).items()}
        self.seats: list[_Seat] = []
        self.waiting: deque[tuple[Job, Node | None]] = deque()

    def run(self, trials: Job, listen: Listener) -> None:
        self.waiting.extend((job, None) for job in cut(self.work, trials, self.cores))
        ways = JOBS_A_WORKER * self.cores if len(self.waiting) < self.cores else 1
        try:
            while self.waiting or any(seat.running for seat in self.seats):
                self._hand_out(ways)
                self._attend(listen)
        finally:
            worker.inherited = None
            for seat in self.seats:
                if self.fork or seat.running:
                    seat.worker.kill()
                else:
                    processes.keep(seat.worker)

    def _hand_out(self, ways: int) -> None:
        """The waiting jobs share the free cores, so processes times threads never exceeds them."""
        while self.waiting and (
            free := self.cores - sum(seat.threads for seat in self.seats if seat.running)
        ):
            seat = next((seat for seat in self.seats if not seat.running), None) or self._new_seat()
            seat.threads = max(1, free // len(self.waiting))
            job, seat.start = self.waiting.popleft()
            seat.running, seat.deadline = Running(job), math.inf
            arguments = (job, seat.start, 1 if seat.start else ways, seat.threads)
            with contextlib.suppress(BrokenProcessPool):  # its closed pipe will tell
                seat.finished = seat.worker.executor.submit(worker.run, *arguments)

    def _new_seat(self) -> _Seat:
        if self.fork:
            worker.inherited = self.work
        new = processes.Worker(fork=True) if self.fork else processes.take(self.sources)
        self.seats.append(seat := _Seat(new, Future()))
        seat.running = Running([])  # so that, if interrupted with half its data, it is not kept
        arguments = (self.packed, self.bulk.sizes, os.getcwd(), sys.path)
        with contextlib.suppress(BrokenProcessPool, OSError):  # its closed pipe will tell
            seat.installed = new.executor.submit(worker.install, *arguments)
            self.bulk.send(new.events)
        return seat

    def _attend(self, listen: Listener) -> None:
        busy = {seat.worker.events: seat for seat in self.seats if seat.running}
        ready = wait(list(busy), QUIET_S)
        for connection, seat in busy.items():
            if connection in ready:
                self._receive(seat, listen)
            elif time.monotonic() > seat.deadline and not connection.poll():
                self._lose(seat, listen, "timeout", f"took over {self.timeout:g} s")
            # A process that a plugin started can hold the pipe open after the worker has died.
            elif not ready and not seat.worker.is_usable({}) and not connection.poll():
                self._lose(seat, listen, "failed")
        if not ready:
            listen(None)

    def _receive(self, seat: _Seat, listen: Listener) -> None:
        assert seat.running is not None
        try:
            event = seat.worker.events.recv()
        except (EOFError, OSError):
            self._lose(seat, listen, "failed")
            return
        if event is None:
            if seat.running.open:
                assert seat.finished is not None
                error = seat.installed.exception() or seat.finished.exception()
                self._lose(seat, listen, "failed", f"failed: {describe(error or RuntimeError('no result'))}")
            seat.running = None
        elif isinstance(event, Compiling):
            if event.started:
                seat.deadline, seat.paused_with = math.inf, seat.deadline - time.monotonic()
            else:
                seat.deadline = time.monotonic() + seat.paused_with
        else:
            if isinstance(event, Began):
                seat.deadline = time.monotonic() + self.timeout if event.limited else math.inf
            news = seat.running.admit(event)
            if isinstance(news, Branched):
                self.waiting.extend((job, news.node) for job in news.jobs)
            elif news:
                listen(news)

    def _lose(self, seat: _Seat, listen: Listener, status: Status, cause: str = "") -> None:
        assert seat.running is not None
        self.seats.remove(seat)
        death = seat.worker.kill()
        ended, rest = seat.running.lose(status, cause or death)
        if rest:
            self.waiting.appendleft((rest, seat.start))
        listen(ended)
