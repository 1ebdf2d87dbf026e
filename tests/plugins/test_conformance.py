"""The built-in methods take the same checks as anyone's."""

import pytest

from bakeoff.registry.discovery import Registry
from bakeoff.registry.hooks import KINDS
from bakeoff.testing import assert_conforms, check

BUILT_IN = [(e.kind, e.name) for e in Registry().entries if e.origin.built_in and e.kind in KINDS]


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_conforms(kind, name):
    assert_conforms(f"bakeoff/{name}", kind)


@pytest.mark.parametrize(
    "spec",
    [
        "covpca:whiten=true:skip=1",
        "svdpca:n_components=0.9",
        "lda:shrinkage=0",
        "knn:n_neighbors=3:metric=cosine",
        "svm:kernel=linear",
        "src:robust=true",
        "crc:rule=coefficient",
    ],
)
def test_conforms_with_other_parameters(spec):
    assert_conforms(spec)


@pytest.mark.parametrize(
    ("name", "claim"), [("covpca", "nested"), ("lda", "nested"), ("downsample", "stateless")]
)
def test_the_claims_that_sharing_rests_on_are_made_and_checked(name, claim):
    assert claim in check(name)[0].passed
