"""One method with one value for each parameter."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bakeoff.registry.method import Method


@dataclass(frozen=True, eq=False)
class Stage:
    method: Method
    parameters: Mapping[str, Any]
    text: str  # as the user typed it

    @cached_property
    def key(self) -> str:
        """Equal for stages that compute the same. `repr` keeps 1, 1.0 and True apart."""
        return f"{self.method.identity}{sorted(self.parameters.items())!r}"

    @cached_property
    def key_without_width(self) -> str:
        return self.with_components(0).key

    @cached_property
    def _claims(self) -> set[str]:
        # Read from an instance, since a claim may depend on the parameters.
        try:
            declared = [claim for claim in ("nested", "stateless") if hasattr(self.method.target, claim)]
            return {claim for claim in declared if getattr(self.create(), claim) is True}
        except (Exception, SystemExit):  # the fit will report it
            return set()

    def claims(self, claim: str) -> bool:
        """Whether the method is `nested`, or `stateless`."""
        return claim in self._claims

    def leaves_open(self, parameter: str) -> bool:
        return parameter not in self.parameters and self.method.leaves_open(parameter)

    def with_components(self, count: float) -> "Stage":
        return replace(self, parameters={**self.parameters, "n_components": count})

    def create(self, **context: Any) -> Any:
        """A new estimator. `context` (`random_state`, `image_shape`) fills only what the user left open."""
        values = {
            name: value for name, value in context.items() if value is not None and self.leaves_open(name)
        }
        return instantiate(self.method.target, {**values, **self.parameters}, context.get("random_state"))


Chain = tuple[Stage, ...]


def instantiate(target: Any, parameters: Mapping[str, Any], seed: int | None) -> Any:
    if isinstance(target, type):
        return target(**parameters)
    from sklearn.base import clone

    estimator = clone(target, safe=False)
    if not hasattr(estimator, "get_params"):
        vars(estimator).update(parameters)
        return estimator
    # The steps of a Pipeline or an ensemble need their seeds too.
    inner = estimator.get_params(deep=True)
    unseeded = {
        name: seed for name, value in inner.items() if name.endswith("__random_state") and value is None
    }
    return estimator.set_params(**unseeded, **parameters)


def with_components(chain: Chain, count: float) -> Chain | None:
    """The chain with `n_components` set on the first stage that leaves it open, or None if none does."""
    for position, stage in enumerate(chain):
        if stage.leaves_open("n_components"):
            return (*chain[:position], stage.with_components(count), *chain[position + 1 :])
    return None


def label(chain: Chain) -> str:
    return "+".join(stage.text for stage in chain)
