import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.pipeline import make_pipeline

import bakeoff
from bakeoff.registry.discovery import Registry
from bakeoff.registry.specs import parse_spec, parse_specs, read_value
from bakeoff.registry.stage import label, with_components

REGISTRY = Registry()
TRANSFORMERS = ("reducer", "separator")


@pytest.mark.parametrize(
    ("text", "value"),
    [("-3", -3), ("1.", 1.0), ("1e+3", 1e3), ("True", True), ("none", None), ("70x40", (70, 40)), ("x", "x")],
)
def test_values(text, value):
    assert repr(read_value(text)) == repr(value)


@given(st.integers() | st.floats(allow_nan=False))
def test_a_number_reads_as_it_prints(number):
    assert repr(read_value(repr(number))) == repr(number)


def test_lists_multiply_out_along_a_chain():
    spec = parse_spec("covpca:skip=0,1+fastica:tol=1e+3,1", TRANSFORMERS, REGISTRY)
    assert [label(chain) for chain in spec.chains()] == [
        f"covpca:skip={skip}+fastica:tol={tol}" for skip in "01" for tol in ("1e+3", "1")
    ]


def test_k_goes_to_the_first_stage_that_leaves_it_open():
    (chain,) = parse_spec("lbp+covpca:n_components=60+lda+fastica", TRANSFORMERS, REGISTRY).chains()
    assert [stage.parameters.get("n_components") for stage in with_components(chain, 5)] == [
        None,
        60,
        5,
        None,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("svm:kernal=rbf", "Did you mean kernel"),
        ("svm:c=1", "no parameter 'c'.* C"),
        ("svm:C", "Cannot read"),
        ("svm:C=1,kernel=rbf", "Cannot read"),
        ("svm:C=1:C=2", "twice"),
        ("svm,knn", "its own option"),
        ("covpca+svm", "only reducers and separators chain"),
        ("sklearn.ensemble.VotingClassifier", "needs a value for estimators"),
    ],
)
def test_a_bad_spec_is_explained(text, message):
    with pytest.raises(bakeoff.InputError, match=message):
        parse_spec(text, ["classifier"], REGISTRY)


def test_a_class_that_needs_arguments_is_refused_before_any_work():
    with pytest.raises(bakeoff.InputError, match=r"pass VotingClassifier\(estimators="):
        parse_specs([VotingClassifier], ["classifier"], REGISTRY)


def test_an_object_keeps_what_its_owner_set_and_is_never_changed():
    given = [PCA(), PCA(), {"mine": PCA(3, random_state=7)}]
    specs = parse_specs(given, TRANSFORMERS, REGISTRY)
    assert [(spec.text, spec.takes_k) for spec in specs] == [
        ("PCA()", True),
        ("PCA() #2", True),
        ("mine", False),
    ]
    assert [next(spec.chains())[0].create(random_state=1).random_state for spec in specs] == [1, 1, 7]
    assert given[0].random_state is None


def test_the_steps_of_a_pipeline_get_the_seed():
    (spec,) = parse_specs([make_pipeline(PCA(), BaggingClassifier())], ["classifier"], REGISTRY)
    assert [step.random_state for step in next(spec.chains())[0].create(random_state=4)] == [4, 4]
