"""`separate`: every separator on the same random mixtures of known sources."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from bakeoff.data import Recording, check_memory, encode_signals, read_recording
from bakeoff.errors import InputError, counted
from bakeoff.picture import Picture
from bakeoff.registry.specs import parse_specs
from bakeoff.registry.stage import Chain, label
from bakeoff.report import formats, wording
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Outline, Row
from bakeoff.runner.runner import Runner
from bakeoff.runner.work import Outcome, Trial
from bakeoff.study.model import TRANSFORMERS, SeparateStudy
from bakeoff.study.request import Request
from bakeoff.tasks.metrics import scorers, with_those_in_files
from bakeoff.tasks.noise import Floats
from bakeoff.tasks.plan import Record, check_size, distinct_slugs, methods_in, without_none
from bakeoff.tasks.separate.mixing import check_alive, describe, excess_kurtosis
from bakeoff.tasks.separate.trials import Case, SeparateTask
from bakeoff.tasks.signal_scores import measurement, score_marks

_METRICS = ("correlation", "worst_correlation", "psnr", "sir", "amari")
_MOST_SHOWN = 4  # separators whose outputs the report shows
_MOST_SAMPLES_SHOWN = 240_000
_DEPENDENT = 0.5  # a correlation between two sources that is worth a note
_SEPARATORS = TRANSFORMERS[::-1]


def signals_picture(title: str, like: Recording, signals: Floats, names: tuple[str, ...]) -> Picture:
    if like.kind == "images":
        return Picture(title, signals.astype(np.float32), "images", names)
    if signals.shape[1] > _MOST_SAMPLES_SHOWN:
        title += f" (the first {_MOST_SAMPLES_SHOWN:,} samples)"
    values = signals[:, :_MOST_SAMPLES_SHOWN].astype(np.float32)
    return Picture(title, values, "signals", names, rate=like.rate, audible=like.kind == "sound")


def numbered(noun: str, count: int) -> tuple[str, ...]:
    return tuple(f"{noun} {number}" for number in range(1, count + 1))


class SeparatePlan:
    def __init__(self, request: Request[SeparateStudy]) -> None:
        self.study = study = request.study
        specs = parse_specs((*study.separator, "none"), _SEPARATORS, request.registry)
        names = study.metric or with_those_in_files(_METRICS, "signals", request.registry)
        self.scorers = scorers(names, "signals", request.registry)
        self.sources = sources = read_recording(study.data, study.reading())
        count = len(sources.signals)
        mixtures = study.mixtures or (count,)
        _check_sources(sources, min(mixtures), max(mixtures))
        dependence = _dependence(sources)
        prefilters = study.prefilter or (("none", "diff") if sources.kind == "images" else ("none",))
        check_size(
            sum(s.size for s in specs) * len(mixtures) * len(study.noise) * len(prefilters) * study.repeats
        )

        typed = list({label(chain): chain for spec in specs for chain in spec.chains()}.values())
        self.chains = [_told(without_none(chain), count) for chain in typed]
        self.methods = methods_in(self.chains) | {scorer.method for scorer in self.scorers}
        cases: dict[Case, int] = {}
        self.row_of: dict[Trial, int] = {}
        rows: list[Row] = []
        for channels, noise, (number, chain) in product(mixtures, study.noise, enumerate(typed)):
            for prefilter in prefilters if self.chains[number] else ("none",):  # the baseline fits nothing
                for repeat in range(study.repeats):
                    case = cases.setdefault(Case(channels, noise, prefilter, repeat), len(cases))
                    self.row_of[Trial(case, number)] = len(rows)
                axes = {
                    "separator": label(chain),
                    "mixtures": channels,
                    "noise": noise,
                    "prefilter": prefilter,
                }
                rows.append(Row({"data": sources.name, **axes}, study.repeats, study.repeats))
        self.task = SeparateTask(sources, list(cases), self.scorers, study.seed)
        self.first: dict[int, Outcome] = {}  # by row

        self.kurtosis = excess_kurtosis(sources.signals)
        listed = ", ".join(
            f"{name} {k:.2f}" for name, k in zip(sources.channel_names[:8], self.kurtosis, strict=False)
        )
        matrices = counted(study.repeats, "random mixing matrix", "random mixing matrices")
        self.outline = Outline(
            task=study.task,
            name=request.name,
            method_axes=("separator", "prefilter"),
            condition_axes=("mixtures", "noise"),
            columns=("separator", "mixtures", "noise", "prefilter", "converged"),
            metrics=tuple(scorer.info() for scorer in self.scorers),
            rows=tuple(rows),
            summary=(
                describe(sources, "sources"),
                f"Excess kurtosis: {listed}{', ...' * (count > 8)}.",
                *sources.notes,
                *dependence,
            ),
            protocol=matrices,
            counts="repeat",
        )

    def data_hashes(self) -> Mapping[str, str]:
        return {self.sources.name: self.task.hash}

    def carry_out(self, runner: Runner, record: Record) -> None:
        def report(trial: Trial, outcome: Outcome) -> None:
            row = self.row_of[trial]
            record(measurement(row, self.task.cases[trial.case].repeat, outcome, self.scorers))
            if outcome.arrays and self.chains[trial.chain] and runner.illustrate:
                self.first[row] = outcome

        self.task.marks = score_marks(self.scorers, runner.code) if runner.store else frozenset()
        runner.run(self.task, self.chains, list(self.row_of), report)

    def _mixed(self, condition: Mapping) -> Floats:
        return self.task.mixed(Case(condition["mixtures"], condition["noise"], "none", 0))

    def pictures(self, comparison: Comparison, runner: Runner) -> list[Picture]:
        """The first mixing under the first condition, and what the best separators made of it."""
        sources, field = self.sources, comparison.fields[0]
        names, mixed = sources.channel_names, self._mixed(field.condition)
        where = wording.condition_text(field.condition, set(comparison.varying) - {"mixtures"})
        pictures = [
            signals_picture("Sources", sources, sources.signals, names),
            signals_picture(
                f"Mixtures{f' ({where})' if where else ''}", sources, mixed, numbered("mixture", len(mixed))
            ),
        ]
        rows = [row for row in field.rows if row.index in self.first and comparison.merit(row) is not None]
        for row in sorted(rows, key=lambda row: -(comparison.merit(row) or 0))[:_MOST_SHOWN]:
            title = f"Recovered by {wording.method_text(comparison, row)}"
            pictures.append(signals_picture(title, sources, self.first[row.index].arrays["estimates"], names))
        return pictures

    def files(self, comparison: Comparison) -> dict[str, bytes]:
        sources = self.sources
        kurtosis = [
            {"source": n, "excess_kurtosis": k}
            for n, k in zip(sources.channel_names, self.kurtosis, strict=True)
        ]
        files = {"signals/kurtosis.csv": formats.csv_file(kurtosis)}

        def add(folder: str, made: Mapping[str, bytes]) -> None:
            files.update({f"{folder}/{name}": content for name, content in made.items()})

        add("signals", encode_signals(sources, sources.signals, "source"))
        for field in comparison.fields:
            noise = field.condition["noise"]
            folder = (
                f"signals/{field.condition['mixtures']}-mixtures{'' if noise is None else f'-noise-{noise}'}"
            )
            add(folder, encode_signals(sources, self._mixed(field.condition), "mixture"))
            rows = [row for row in field.rows if row.index in self.first]
            names = (row.axes["separator"] + "-diff" * (row.axes["prefilter"] == "diff") for row in rows)
            for row, name in zip(rows, distinct_slugs(names), strict=True):
                arrays = self.first[row.index].arrays
                outputs = numbered("output", arrays["correlations"].shape[1])
                table = [
                    {"source": source, **dict(zip(outputs, line, strict=True))}
                    for source, line in zip(
                        sources.channel_names, arrays["correlations"].tolist(), strict=True
                    )
                ]
                recovered = encode_signals(sources, arrays["estimates"].astype(float), "recovered")
                add(f"{folder}/{name}", {**recovered, "correlation.csv": formats.csv_file(table)})
        return files


def _told(chain: Chain, count: int) -> Chain:
    """Every separator is told how many sources there are."""
    return tuple(
        stage.with_components(count) if stage.leaves_open("n_components") else stage for stage in chain
    )


def _check_sources(sources: Recording, fewest: int, most: int) -> None:
    names, count = sources.channel_names, len(sources.signals)
    if count < 2:
        raise InputError(f"{names[0]} is one source. Give separate at least two to mix.")
    if fewest < count:
        raise InputError(
            f"--mixtures {fewest} is fewer than the {count} sources ({', '.join(names[:6])}{', ...' * (count > 6)}). "
            "Separating needs at least as many mixtures as sources."
        )
    check_alive(sources, "a source")
    check_memory(5 * most * sources.signals[0].nbytes, f"Making {most:,} mixtures", "Use fewer --mixtures.")


def _dependence(sources: Recording) -> list[str]:
    """A note on the two most alike sources, if they will spoil the scores. Equal ones are refused."""
    names = sources.channel_names
    alike = np.triu(np.abs(np.corrcoef(sources.signals.reshape(len(names), -1))), 1)
    first, second = divmod(int(alike.argmax()), len(names))
    pair, correlation = f"{names[first]} and {names[second]}", alike[first, second]
    remedy = "Leave one out" + ", or if they are one stereo file, save it as mono" * (sources.kind == "sound")
    if correlation > 1 - 1e-12:
        raise InputError(f"{pair} are the same signal. {remedy}.")
    if correlation < _DEPENDENT or sources.kind == "images":  # their edges may still be independent
        return []
    return [f"{pair} correlate at {correlation:.2f}, but separators assume independent sources. {remedy}."]
