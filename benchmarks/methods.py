"""Each method against its fastest peer, warm, on one core and on all."""

import pkgutil
from importlib import import_module

from loky import cpu_count

from benchmarks import contests
from benchmarks.contest import race

HEADER = ["Method", "Input", "Fastest peer", "Ours (ms)", "One core", "All cores", "Target", "Quality"]


def methods(names=()):
    for module in pkgutil.iter_modules(contests.__path__):
        for contest in import_module(f"benchmarks.contests.{module.name}").contests():
            if names and contest.method not in names:
                continue
            one, every = race(contest, 1), race(contest, cpu_count())
            missed = [where for where, t in (("one", one), ("all", every)) if t.ratio < contest.target]
            verdict = "" if not missed else " **missed**" if missed[1:] else f" **missed on {missed[0]}**"
            yield [
                f"`{contest.method}`",
                contest.input,
                one.peer,
                f"{1000 * one.ours_s:,.1f}",
                f"{one.ratio:.2f}x",
                f"{every.ratio:.2f}x",
                f"{contest.target:g}x{verdict}",
                "**worse:** " * (not (one.as_good and every.as_good)) + one.evidence,
            ]
