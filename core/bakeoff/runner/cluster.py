"""Running the same jobs on a Dask cluster."""

import contextlib
import pickle
import threading
import time
import uuid
import warnings
from collections import deque
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from bakeoff.errors import InputError, describe
from bakeoff.registry.fingerprint import Fingerprints, package_hash
from bakeoff.runner.guard import Guard
from bakeoff.runner.jobs import Running, cut
from bakeoff.runner.local import Listener
from bakeoff.runner.shipping import pack
from bakeoff.runner.walk import Walker
from bakeoff.runner.work import Began, Compiling, Event, Job, Work

try:
    import distributed
except ModuleNotFoundError:
    raise InputError(
        '--scheduler needs Dask: pip install distributed, or pip install ".[dask]" in a clone.'
    ) from None

_POLL_S = 0.02
_CORE_WHEN_IMPORTED = package_hash("bakeoff")

# Warnings and the global random generators belong to the whole process, so its threads take turns.
_turn = threading.Lock()


class _Delivery:
    """The packed work, which Dask copies to each worker once and which is unpacked there once."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.walker: Walker | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Delivery, (self.packed,)

    def __sizeof__(self) -> int:
        return len(self.packed)


def _walk(delivery: _Delivery, core: str, job: bytes, channel: str, number: int, careful: bool) -> None:
    """Outcomes are sent before the next method is called. A careful job also says which that is."""
    if core != _CORE_WHEN_IMPORTED:
        raise RuntimeError("it runs another version of bakeoff: install this one, then restart the worker")
    queue = distributed.Queue(channel, client=distributed.get_client())
    batch: list[Event] = []

    def flush() -> None:
        queue.put([number, pickle.dumps(batch)])
        batch.clear()

    def emit(event: Event) -> None:
        if isinstance(event, Began):
            if careful:
                batch.append(event)
            if batch:
                flush()
        elif not isinstance(event, Compiling):
            batch.append(event)

    with _turn, threadpool_limits(distributed.get_worker().state.nthreads):
        delivery.walker = delivery.walker or Walker(pickle.loads(delivery.packed), Guard(emit))
        delivery.walker.guard = Guard(emit)
        delivery.walker.walk(pickle.loads(job))
    flush()
    queue.close()


@dataclass
class _Submitted:
    running: Running
    future: Any
    alone: bool


def run_on_cluster(work: Work, trials: Job, address: str, code: Fingerprints, listen: Listener) -> None:
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {describe(error)}") from None
    with client:
        try:
            _Session(client, work, code).run(trials, listen)
        except (OSError, distributed.client.FutureCancelledError) as error:
            raise InputError(f"Lost the Dask scheduler at {address}: {describe(error)}") from None


class _Session:
    def __init__(self, client: Any, work: Work, code: Fingerprints) -> None:
        self.client = client
        self.work = work
        self.core = code.package("bakeoff")
        self.channel = f"bakeoff-{uuid.uuid4().hex}"
        self.queue = distributed.Queue(self.channel, client=client)
        # A task rather than scattered data: the scheduler can make it again if every worker that has it dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.delivery = client.submit(_Delivery, pack(work, code), key=f"{self.channel}-work")
        self.submitted: dict[int, _Submitted] = {}
        self.count = 0

    def run(self, trials: Job, listen: Listener) -> None:
        for part in cut(self.work, trials, max(2, len(self.client.nthreads()))):
            self._submit(part, alone=False)
        # Dask gives up on every job that was on a dying worker too often, innocent ones included. Those run
        # again one at a time, saying what they are about to call, so that the right stage takes the blame.
        suspects: deque[Job] = deque()
        while self.submitted or suspects:
            if not self.submitted:
                self._submit(suspects.popleft(), alone=True)
            over = [number for number, job in self.submitted.items() if job.future.done()]
            if not self._drain(listen) and not over:
                listen(None)
                time.sleep(_POLL_S)
            for number in over:
                job = self.submitted.pop(number)
                if not job.running.open:
                    continue
                error = job.future.exception()
                killed = isinstance(error, distributed.KilledWorker)
                if killed and not job.alone:
                    suspects.append(list(job.running.open))
                    continue
                ended, rest = job.running.lose(
                    "failed", "killed its worker" if killed else f"failed: {error}"
                )
                listen(ended)
                if rest:
                    suspects.append(rest)
        with contextlib.suppress(OSError):
            self.queue.close()

    def _submit(self, job: Job, *, alone: bool) -> None:
        self.count += 1
        # As bytes, or Dask would search the job for tasks of its own.
        arguments = (self.delivery, self.core, pickle.dumps(job), self.channel, self.count, alone)
        future = self.client.submit(_walk, *arguments, key=f"{self.channel}-{self.count}")
        self.submitted[self.count] = _Submitted(Running(job), future, alone)

    def _drain(self, listen: Listener) -> bool:
        batches = self.queue.get(batch=True)
        for number, events in batches:
            for event in pickle.loads(events) if number in self.submitted else ():
                if news := self.submitted[number].running.admit(event):
                    listen(news)
        return bool(batches)
