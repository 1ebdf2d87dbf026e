"""A study's results in the store: written as they come, read back without the data or the plugins."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bakeoff.errors import InputError
from bakeoff.picture import Picture
from bakeoff.registry.fingerprint import digest
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Measurement, MetricInfo, Outline, Row
from bakeoff.report.results import Results
from bakeoff.runner.encoding import decode, decode_picture, encode, encode_picture, plain_fields
from bakeoff.runner.store import Store


class Archive:
    """One study, being written."""

    def __init__(
        self, store: Store, study: str, provenance: Mapping[str, Any], outlines: Sequence[Outline]
    ) -> None:
        self.store = store
        self.id = store.insert_now(
            "INSERT INTO studies (study, provenance, outlines) VALUES (?, ?, ?)",
            study,
            json.dumps(provenance),
            json.dumps(outlines, default=plain_fields),
        )

    def record(self, comparison: int, measurement: Measurement) -> None:
        arrays = {} if measurement.hits is None else {"hits": measurement.hits}
        self.store.write(
            "INSERT OR REPLACE INTO measurements VALUES (?, ?, ?, ?, ?, ?)",
            *(self.id, comparison, measurement.row, measurement.repeat),
            *encode(plain_fields(measurement, "hits"), arrays),
        )

    def exhibit(self, comparison: int, pictures: Sequence[Picture]) -> None:
        for position, picture in enumerate(pictures):
            id = digest(*(encoded := encode_picture(picture)))
            self.store.write("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", id, *encoded)
            self.store.write(
                "INSERT OR REPLACE INTO exhibits VALUES (?, ?, ?, ?)", self.id, comparison, position, id
            )


def read_latest(store: Store) -> Results:
    latest = store.read("SELECT id, study, provenance, outlines FROM studies ORDER BY id DESC LIMIT 1")
    if not latest:
        raise InputError(f"{store.folder} holds no comparison.")
    ((id, study, provenance, outlines),) = latest
    comparisons = []
    for number, outline in enumerate(json.loads(outlines)):
        query = "SELECT measurement, arrays FROM measurements WHERE study = ? AND comparison = ?"
        stored = (decode(*found) for found in store.read(query, id, number))
        measurements = [Measurement(**values, hits=arrays.get("hits")) for values, arrays in stored]
        query = """SELECT pictures.picture, arrays FROM exhibits JOIN pictures ON exhibits.picture = pictures.id
            WHERE study = ? AND comparison = ? ORDER BY position"""
        pictures = [decode_picture(*found) for found in store.read(query, id, number)]
        comparisons.append(Comparison(_outline(outline), measurements, pictures))
    return Results(comparisons, study, json.loads(provenance))


def _outline(stored: dict[str, Any]) -> Outline:
    stored["metrics"] = [MetricInfo(**metric) for metric in stored["metrics"]]
    stored["rows"] = [Row(**row) for row in stored["rows"]]
    values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
    return Outline(**values)


def load(folder: Path) -> Results:
    with Store(folder, create=False) as store:
        return read_latest(store)
