"""What a check is, and what it can find."""

import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from bakeoff.errors import describe
from bakeoff.registry.fingerprint import packages_of
from bakeoff.registry.loading import line_at_fault
from bakeoff.registry.method import Method


class Fault(Exception):
    """Its text says what the method did, and then what to change."""


class DoesNotApply(Exception):
    """The method makes no such claim, or another check's failure leaves nothing to compare."""


@dataclass(frozen=True)
class Verdict:
    check: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    final: bool = False  # no later check could tell anything more


@dataclass(frozen=True)
class Check:
    name: str
    test: Callable[[Any], None]
    advice: str  # for when the method raises
    essential: bool = False

    def __call__(self, subject: Any, method: Method) -> Verdict:
        try:
            with _undisturbed():
                self.test(subject)
        except DoesNotApply:
            return Verdict(self.name, "skipped")
        except Fault as fault:
            return Verdict(self.name, "failed", str(fault), self.essential)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raised = describe(error).rstrip(".") + line_at_fault(error, packages_of(method))
            return Verdict(self.name, "failed", f"{raised}. {self.advice}", self.essential)
        return Verdict(self.name, "passed")


@contextmanager
def _undisturbed() -> Iterator[None]:
    """A method that draws from the global generators gets the same verdict each time, and the caller keeps them."""
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
