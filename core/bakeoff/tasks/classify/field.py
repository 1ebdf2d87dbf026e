"""The combinations of reducer, k and classifier that a study compares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bakeoff.registry.discovery import Registry
from bakeoff.registry.specs import Spec, parse_specs
from bakeoff.registry.stage import Chain, label, with_components
from bakeoff.study.model import TRANSFORMERS, Learning
from bakeoff.tasks.plan import without_none


@dataclass(frozen=True)
class Entrant:
    """A row's methods. With `--tune` it has several candidates, and each split chooses one."""

    axes: dict[str, Any]
    candidates: range  # of `Field.chains`


class Field:
    def __init__(self, study: Learning, registry: Registry) -> None:
        self.reducers = parse_specs(study.reducer, TRANSFORMERS, registry)
        self.classifiers = parse_specs(study.classifier, ("classifier",), registry)
        self.widths = study.k
        self.chains: list[Chain] = []
        self.names: list[str] = []  # of the chains
        self.entrants: list[Entrant] = []

    def _widths(self, reducer: Spec) -> Sequence[float | None]:
        return self.widths if self.widths and reducer.takes_k else (None,)

    @property
    def size(self) -> int:
        """The number of chains, known before they are made."""
        reducers = sum(spec.size * len(self._widths(spec)) for spec in self.reducers)
        return reducers * sum(spec.size for spec in self.classifiers)

    @property
    def has_grid(self) -> bool:
        return self.size > len(self.reducers) * len(self.classifiers)

    @property
    def repeats_a_method(self) -> bool:
        """Whether two specs are settings of the same methods, as `svm:C=1` and `svm:C=10` are."""
        return any(
            len({tuple(grid.method.identity for grid in spec.grids) for spec in specs}) < len(specs)
            for specs in (self.reducers, self.classifiers)
        )

    def _reductions(self, reducer: Spec) -> Iterator[tuple[Chain, float | None]]:
        for chain in reducer.chains():
            for k in self._widths(reducer):
                yield (chain if k is None else with_components(chain, k) or chain), k

    def expand(self, *, tune: bool) -> None:
        """Make the chains and the rows."""
        endings = [list(spec.chains()) for spec in self.classifiers]
        seen = set()
        for reducer in self.reducers:
            reductions = list(self._reductions(reducer))
            if tune:
                widths = self._widths(reducer)
                for classifier, chains in zip(self.classifiers, endings, strict=True):
                    axes = _axes(reducer.text, widths[0] if len(widths) == 1 else None, classifier.text)
                    self._enter(axes, reductions, chains)
                continue
            for chain, k in reductions:
                for ending in (ending for chains in endings for ending in chains):
                    axes = _axes(label(chain), k, label(ending))
                    if (key := tuple(axes.values())) not in seen:  # two grids may overlap
                        seen.add(key)
                        self._enter(axes, [(chain, k)], [ending])

    def _enter(
        self, axes: dict[str, Any], reductions: Sequence[tuple[Chain, float | None]], endings: Sequence[Chain]
    ) -> None:
        start = len(self.chains)
        for chain, k in reductions:
            for ending in endings:
                self.chains.append(without_none(chain) + ending)
                parts = [label(chain), f"k={k}", label(ending)]
                listed = [parts[0] != axes["reducer"], k != axes["k"], parts[2] != axes["classifier"]]
                self.names.append(
                    " ".join(part for part, chosen in zip(parts, listed, strict=True) if chosen)
                )
        self.entrants.append(Entrant(axes, range(start, len(self.chains))))


def _axes(reducer: str, k: float | None, classifier: str) -> dict[str, Any]:
    return {"reducer": reducer, "k": k, "classifier": classifier}
