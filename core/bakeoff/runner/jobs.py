"""Cutting trials into jobs, and keeping track of one job until each of its trials has ended."""

from bakeoff.runner.walk import grouped, nesting_width
from bakeoff.runner.work import Began, Branched, Ended, Event, Job, Outcome, Status, Trial, Work

JOBS_A_WORKER = 4  # fewer leave cores idle at the end
_MOST_JOBS_A_WORKER = 100  # more cost the runner more than they balance


def cut(work: Work, trials: Job, workers: int) -> list[Job]:
    """One job a case; with few cases one a branch, and with very many, several cases a job."""
    cases = list(grouped(trials, lambda trial: trial.case).values())
    if workers > 1 and len(cases) < JOBS_A_WORKER * workers:

        def branch(trial: Trial) -> object:
            """Chains that start differently share no fit."""
            chain = work.chains[trial.chain]
            if not (work.share and chain):
                return trial.chain
            return chain[0].key_without_width if nesting_width(chain[0]) else chain[0].key

        return [job for case in cases for job in grouped(case, branch).values()]
    step = -(-len(cases) // (_MOST_JOBS_A_WORKER * workers))
    return [[trial for case in cases[i : i + step] for trial in case] for i in range(0, len(cases), step)]


class Running:
    """A job that a worker has."""

    def __init__(self, job: Job) -> None:
        self.open = dict.fromkeys(job)
        self.began: Began | None = None

    def admit(self, event: Event) -> Event | None:
        """Note the event. Returns it if it is news for the caller."""
        if isinstance(event, Began):
            self.began = event
            return None
        if isinstance(event, Branched):
            for trial in (trial for job in event.jobs for trial in job):
                del self.open[trial]
        if isinstance(event, Ended):
            # A cluster runs a job again after losing its worker, so a trial may end twice.
            fresh = [trial for trial in event.trials if trial in self.open]
            for trial in fresh:
                del self.open[trial]
            return Ended(fresh, event.outcome) if fresh else None
        return event

    def lose(self, status: Status, cause: str) -> tuple[Ended, Job]:
        """The worker is gone: the trials that fail with it, and those to submit again."""
        if self.began is None:
            return Ended(list(self.open), Outcome(status, (f"a worker that was starting {cause}",))), []
        lost = [trial for trial in self.began.trials if trial in self.open]
        ended = Ended(lost, Outcome(status, (f"{self.began.what} {cause}",)))
        self.admit(ended)
        return ended, list(self.open)
