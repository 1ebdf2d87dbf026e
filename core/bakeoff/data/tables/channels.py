"""A table whose columns are channels, with or without a column of times."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from bakeoff.data.labels import spelling_key
from bakeoff.data.model import Recording
from bakeoff.data.options import ReadOptions
from bakeoff.data.sources import is_frame
from bakeoff.data.tables.formats import read_table
from bakeoff.data.tables.layout import Expected
from bakeoff.data.tables.roles import is_row_number, left_out_notes, why_not_a_feature
from bakeoff.data.tables.table import Cells, Table
from bakeoff.errors import InputError, counted

_TIME = re.compile(
    r"(?i)(t|s|ms|secs?|seconds?|millis(econds)?|(elapsed.?)?time(.?stamp|s)?|date.?time)([\W_]+[^\W\d]+\W*)?"
)
_SECONDS = {r"ms|msec|millis(econds)?": 1e-3, r"[uµμ]s|microseconds": 1e-6, r"ns": 1e-9, r"min(utes)?": 60.0}
_DROP = ", or leave the column out with --drop"


def table_channels(source: Any, options: ReadOptions) -> Recording:
    if is_frame(source) and source.index.dtype.kind in "mM":
        source = source.assign(time=source.index)
    table = read_table(source, Expected(names={spelling_key(str(word)) for word in options.drop}))
    notes = list(table.notes)
    reasons = {cells.name: "--drop" for cells in table.find_all(options.drop, "--drop")}
    free = [cells for cells in table.columns if cells.name not in reasons]
    time = rate = None
    for cells in [*(cells for cells in free if _TIME.fullmatch(cells.name)), *free[:1]]:
        if (time := _times(table, cells)) is not None:
            free.remove(cells)
            rate = _rate(cells, time, notes)
            break
    for cells in free:
        if why := "text" if cells.are_text else why_not_a_feature(table, cells):
            reasons[cells.name] = why
    notes += left_out_notes(reasons)
    channels = [cells for cells in free if cells.name not in reasons]
    if not channels:
        raise InputError(" ".join([f"{table.name} has no columns of numbers to use as channels.", *notes]))
    signals = np.array([_complete(table, cells) for cells in channels])
    if len(channels) > len(table.lines):
        raise InputError(
            f"{table.name} has {len(channels):,} columns but only {len(table.lines):,} rows. "
            "Transpose it, so that each channel is a column."
        )
    names = tuple(f"{table.name}: {cells.name}" for cells in channels)
    return Recording(table.name, "table", signals, names, rate=rate, time=time, notes=tuple(notes))


def _complete(table: Table, cells: Cells) -> NDArray[np.float64]:
    values = table.numbers(cells, _DROP)
    if (missing := np.isnan(values)).any():
        raise InputError(
            f"{table.place(cells, missing)}: the value is missing. Fill it in or remove the row{_DROP}."
        )
    return values


def _times(table: Table, cells: Cells) -> NDArray[np.float64] | None:
    """The column as times, if it runs one way. A column named like a time may also start over."""
    if cells.are_empty or len(cells.values) < 2:
        return None
    if cells.are_text:
        return _clock_seconds(cells)
    values = _complete(table, cells)
    rises, falls = np.mean(np.diff(values) > 0), np.mean(np.diff(values) < 0)
    if _TIME.fullmatch(cells.name):
        is_time = max(rises, falls) > 10 * min(rises, falls)
    else:
        is_time = len(values) >= 8 and falls == 0 and rises > 0.2 and not is_row_number(table, cells)
    return values if is_time else None


def _clock_seconds(cells: Cells) -> NDArray[np.float64] | None:
    """Seconds from the first row, for dates and times of day."""
    text = pd.Series(cells.values).astype(str).str.strip()
    if re.fullmatch(r"\d\d?:\d\d:[\d.]+", str(text[0])):
        readings = [pd.to_timedelta(text, errors="coerce")]
    else:
        with warnings.catch_warnings(action="ignore"):  # that day and month were found the other way round
            forms = {guess_datetime_format(str(text[0]), dayfirst) for dayfirst in (False, True)} - {None}
        readings = [
            pd.to_datetime(text, format=form, errors="coerce", utc=True) for form in ("ISO8601", *forms)
        ]
    seconds = [(times - times[0]).dt.total_seconds().to_numpy() for times in readings if not times.hasnans]
    return min(seconds, key=np.ptp, default=None)  # days read as months would stretch the recording


def _rate(cells: Cells, time: NDArray[np.float64], notes: list[str]) -> float | None:
    words = re.split(r"[\W_]+", cells.name.lower())
    named = [seconds for name, seconds in _SECONDS.items() if any(re.fullmatch(name, word) for word in words)]
    since_1970 = [seconds for seconds in (1e-3, 1e-6, 1e-9) if 1e9 <= time[0] * seconds < 1e10]
    unit = [*named, *since_1970, 1.0][0]
    steps = np.diff(time)
    steps *= np.sign(np.sign(steps).sum())  # the newest row may come first
    if not (steps > 0).any():
        notes.append(f"The time column ({cells.name}) gives no rate.")
        return None
    # Rounded times jitter, so the mean step is the exact one; gaps and restarts must stay out of that mean.
    usual = np.median(steps[steps > 0])
    regular = np.isclose(steps, usual)
    if regular.mean() < 0.98:
        regular = (steps >= 0) & (steps <= 2.001 * usual)
    rate = float(f"{1 / (unit * steps[regular].mean()):.9g}")
    gaps = "" if regular.all() else f", with {counted(int((~regular).sum()), 'uneven step')}"
    notes.append(f"The time column ({cells.name}), in steps of {1 / rate:g} s, gives {rate:g} Hz{gaps}.")
    return rate
