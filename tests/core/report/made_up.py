"""Results with known scores, made without fitting anything."""

from itertools import product

from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Measurement, MetricInfo, Outline, Row
from bakeoff.report.results import Results

ACCURACY = MetricInfo("accuracy", "high", "%")
_DEFAULTS = {
    "data": ["set"],
    "noise": [None],
    "occlude": [None],
    "reducer": ["r"],
    "k": [None],
    "classifier": ["c"],
}


def comparison(score=lambda **axes: 0.5, *, metric=ACCURACY, repeats=3, pictures=(), name="", **axes):
    """`score` gives a row's mean, or a message if it fails. Three repeats have an sd of exactly 0.01."""
    axes = _DEFAULTS | axes
    rows = [Row(dict(zip(axes, values, strict=True)), repeats, repeats) for values in product(*axes.values())]
    measurements = []
    for (number, row), repeat in product(enumerate(rows), range(repeats)):
        if isinstance(mean := score(**row.axes), str):
            measurements.append(Measurement(number, repeat, "failed", 0, (mean,)))
        elif mean is not None:
            scores = {metric.name: mean + 0.01 * (repeat - (repeats - 1) / 2)}
            measurements.append(
                Measurement(number, repeat, "ok", 1, scores=scores, fit_s=0.01 * (1 + number))
            )
    outline = Outline(
        "classify",
        name,
        ("reducer", "k", "classifier"),
        ("noise", "occlude"),
        (),
        (metric,),
        tuple(rows),
        (),
        "3 splits",
    )
    return Comparison(outline, measurements, pictures)


def results(*comparisons):
    return Results(comparisons, 'data = "set"', {})
