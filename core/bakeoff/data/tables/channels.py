"""A table whose columns are channels, with or without a column of times."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.data.labels import spelling_key
from bakeoff.data.model import Recording
from bakeoff.data.options import ReadOptions
from bakeoff.data.tables.formats import read_table
from bakeoff.data.tables.layout import Expected
from bakeoff.data.tables.roles import is_row_number, why_not_a_feature
from bakeoff.data.tables.table import Cells, Table
from bakeoff.data.wording import listed
from bakeoff.errors import InputError, counted

_TIME = re.compile(
    r"(?i)(t|s|ms|secs?|seconds?|millis(econds)?|(elapsed.?)?time(.?stamp|s)?|date.?time|zeit)([\W_]+\w{1,12}\W*)?"
)
_SECONDS = {r"ms|msec|millis(econds)?": 1e-3, r"[uµμ]s|microseconds": 1e-6, r"ns": 1e-9, r"min(utes)?": 60.0}
_DROP = ", or leave the column out with --drop"


def table_channels(source: Any, options: ReadOptions) -> Recording:
    table = read_table(source, Expected(names={spelling_key(str(word)) for word in options.drop}))
    notes = list(table.notes)
    reasons = {cells.name: "--drop" for cells in table.find_all(options.drop, "--drop")}
    free = [cells for cells in table.columns if cells.name not in reasons]
    time = rate = None
    for cells in free:
        if (time := _times(table, cells, is_first=cells is free[0])) is not None:
            free.remove(cells)
            rate = _rate(cells, time, notes)
            break
    for cells in free:
        if why := "text" if cells.are_text else why_not_a_feature(table, cells):
            reasons[cells.name] = why
    if reasons:
        notes.append(f"Left out: {listed((f'{name} ({why})' for name, why in reasons.items()), 8)}.")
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


def _times(table: Table, cells: Cells, *, is_first: bool) -> NDArray[np.float64] | None:
    """The column as times, if it is: named so and mostly rising, or first and never falling."""
    is_named = bool(_TIME.fullmatch(cells.name))
    if not (is_named or is_first) or cells.are_empty or len(cells.values) < 2:
        return None
    if cells.are_text:
        return _clock_seconds(cells)
    values = _complete(table, cells)
    steps = np.diff(values)
    if is_named:  # "t" and "s_1" may also be signals, and those fall as often as they rise
        is_time = (np.mean(steps < 0) < 0.01 and np.mean(steps > 0) > 0.05) or "time" in cells.name.lower()
        return values if is_time and values.max() > values.min() else None
    is_time = len(steps) >= 7 and steps.min() >= 0 and np.mean(steps > 0) > 0.2
    return values if is_time and not is_row_number(table, cells) else None


def _clock_seconds(cells: Cells) -> NDArray[np.float64] | None:
    """Seconds from the first row, for ISO dates and times of day."""
    text = pd.Series(cells.values).astype(str).str.strip()
    if re.match(r"\d\d?:\d\d:\d\d", str(text[0])):
        moments = pd.to_timedelta(text, errors="coerce")
    else:
        moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    return None if moments.hasnans else (moments - moments[0]).dt.total_seconds().to_numpy()


def _rate(cells: Cells, time: NDArray[np.float64], notes: list[str]) -> float | None:
    words = re.split(r"[\W_]+", cells.name.lower())
    unit = next(
        (seconds for name, seconds in _SECONDS.items() if any(re.fullmatch(name, word) for word in words)),
        1.0,
    )
    steps = np.diff(time)
    # Rounded times jitter, so the mean step is the exact one; gaps and restarts must stay out of that mean.
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else np.nan
    regular = (steps >= 0) & (steps <= 2.001 * usual)
    if np.mean(np.isclose(steps, usual)) > 0.98:
        regular = np.isclose(steps, usual)
    rate = float(f"{1 / (unit * steps[regular].mean()):.9g}") if regular.any() else None
    note = f"The time is {cells.name}" + (f", at {rate:g} Hz" if rate else "")
    gaps = int(np.count_nonzero(~regular))
    notes.append(note + (f", with {counted(gaps, 'uneven step')}." if gaps else "."))
    return rate
