"""`unmix`: one separator on a real recording, whose sources nobody knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from bakeoff.data import Recording, encode_signals, read_recording
from bakeoff.errors import InputError, counted
from bakeoff.registry.method import Method
from bakeoff.registry.specs import only_chain, parse_specs
from bakeoff.registry.stage import label, with_components
from bakeoff.report import formats
from bakeoff.report.listing import Listing
from bakeoff.runner.runner import Runner
from bakeoff.runner.stages import checked
from bakeoff.runner.work import Flow, Outcome, Setting, Trial, derive_seed
from bakeoff.study.model import UnmixStudy
from bakeoff.study.request import Request
from bakeoff.tasks.noise import Floats
from bakeoff.tasks.plan import without_none
from bakeoff.tasks.separate.mixing import as_samples, describe, excess_kurtosis
from bakeoff.tasks.separate.plan import numbered, signals_picture
from bakeoff.tasks.separate.trials import convergence

_SOUNDINGS = 2000
_BLOCK = 2**14


@dataclass(frozen=True, eq=False, repr=False)
class Unmixing(Listing):
    """The components of a recording, with a row about each."""

    recording: Recording
    components: Floats  # (components, time), or (components, height, width)
    mixing: Floats  # (channels, components): each channel, less its mean, is this mix of the components
    converged: bool | None  # None if the separator does not say

    def files(self) -> dict[str, bytes]:
        from bakeoff.report.figures import picture_files

        recording, names = self.recording, numbered("component", len(self.components))
        mixing = [
            {"channel": channel, **dict(zip(names, weights, strict=True))}
            for channel, weights in zip(recording.channel_names, self.mixing.tolist(), strict=True)
        ]
        return {
            **encode_signals(
                recording, self.components, "components" if recording.kind == "table" else "component"
            ),
            "mixing.csv": formats.csv_file(mixing),
            "summary.txt": f"{self.table()}\n".encode(),
            **picture_files(signals_picture("Components", recording, self.components, names), "components"),
        }


@dataclass(eq=False)
class _UnmixTask:
    recording: Recording
    prefilter: str
    seed: int
    nests: bool = False
    plugins: Sequence[Method] = ()

    def setting(self, case: int) -> Setting:
        raise NotImplementedError("an unmixing is saved as files, not as a trial")

    def probe_name(self, probe: int) -> str:
        return "unmix"

    def wants(self, case: int) -> frozenset[str]:
        return frozenset()

    @property
    def channels(self) -> Floats:
        return self.recording.signals.reshape(len(self.recording.signals), -1)

    @cached_property
    def soundings(self) -> Floats:
        """Some real samples, then a step from the first along each channel: enough to read off a linear map."""
        real = self.channels[:, :: max(1, self.channels.shape[1] // _SOUNDINGS)].T
        return np.vstack([real, real[0] + np.diag(self.steps)])

    @cached_property
    def steps(self) -> Floats:
        ranges = np.ptp(self.channels, axis=1)
        return np.where(ranges > 0, ranges, 1)

    def open(self, case: int, probes: Sequence[int]) -> Flow:
        train = partial(as_samples, self.recording.signals, self.prefilter)
        return Flow(train, {0: self.soundings.copy}, len(self.channels), derive_seed(self.seed))

    def conclude(self, flow: Flow, trial: Trial) -> Outcome:
        """A linear separator's matrix goes back in place of its output, which may be gigabytes."""
        outputs = flow.probes[0]()
        unmixing = (outputs[-len(self.steps) :] - outputs[0]).T / self.steps
        offset = outputs[0] - unmixing @ self.soundings[0]
        if np.abs(self.soundings @ unmixing.T + offset - outputs).max() <= 1e-9 * np.ptp(outputs):
            return Outcome(facts=convergence(flow), arrays={"unmixing": unmixing, "offset": offset})
        samples = as_samples(self.recording.signals)
        for stage in flow.fitted:
            samples = checked(stage.transform(samples), len(samples))
        return Outcome(facts=convergence(flow), arrays={"components": samples.T})

    def components(self, outcome: Outcome) -> Floats:
        if "components" in outcome.arrays:
            return outcome.arrays["components"]
        found = outcome.arrays["unmixing"] @ self.channels
        found += outcome.arrays["offset"][:, None]
        return found


def _regressed(channels: Floats, components: Floats) -> tuple[Floats, Floats]:
    """The mixing matrix, and each component's share of the channels' variance."""
    means = [signals.mean(axis=1, keepdims=True) for signals in (components, channels)]
    scatter, crossed = np.zeros((len(components),) * 2), np.zeros((len(components), len(channels)))
    total = 0.0
    for start in range(0, channels.shape[1], _BLOCK):
        found, given = (
            s[:, start : start + _BLOCK] - m for s, m in zip((components, channels), means, strict=True)
        )
        scatter, crossed, total = (
            scatter + found @ found.T,
            crossed + found @ given.T,
            total + np.vdot(given, given),
        )
    mixing = np.linalg.lstsq(scatter, crossed, rcond=None)[0].T.astype(np.float64)
    return mixing, (mixing**2).sum(axis=0) * np.diag(scatter) / total


def unmix(request: Request[UnmixStudy], runner: Runner) -> Unmixing:
    study = request.study
    chain = only_chain(parse_specs(study.separator, ("separator", "reducer"), request.registry), "separator")
    if len(study.k) > 1 or len(study.prefilter) > 1:
        raise InputError("unmix takes one value for -k and one for --prefilter.")
    recording = read_recording(study.data, study.reading())
    channels = len(recording.signals)
    if channels < 2:
        raise InputError(
            " ".join([f"{recording.name} has one channel. Unmixing needs at least two.", *recording.notes])
        )
    if study.k:
        if study.k[0] > channels:
            raise InputError(f"-k {study.k[0]} is more than the {channels} channels of {recording.name}.")
        if (sized := with_components(chain, study.k[0])) is None:
            raise InputError(f"-k has nothing to set: {label(chain)} leaves no n_components open.")
        chain = sized
    # Photographs are not independent, but their edges are.
    prefilter = study.prefilter[0] if study.prefilter else "diff" if recording.kind == "images" else "none"

    task = _UnmixTask(recording, prefilter, study.seed)
    if not any(np.ptp(channel) for channel in task.channels):
        raise InputError(f"Every channel of {recording.name} is constant or silent.")
    outcome = runner.run_one(task, without_none(chain))
    found = task.components(outcome)
    mixing, shares = _regressed(task.channels, found)

    converged = outcome.facts.get("converged")
    rows = [
        {"component": number, "variance_share": share, "excess_kurtosis": kurtosis, "converged": converged}
        for number, (share, kurtosis) in enumerate(
            zip(shares.tolist(), excess_kurtosis(found), strict=True), 1
        )
    ]
    verdict = {True: " and converged", False: " but did not converge", None: ""}[converged]
    how = ", fitted on first differences," if prefilter == "diff" else ""
    count = f"{label(chain)}{how} found {counted(len(found), 'component')}{verdict}."
    summary = (
        describe(recording, "channels"),
        *recording.notes,
        count + " -k sets the count." * (not study.k),
    )
    components = found.reshape(-1, *recording.signals.shape[1:])
    return Unmixing(rows, (*summary, *outcome.messages), recording, components, mixing, converged)
