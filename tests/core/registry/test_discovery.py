import sys

import pytest

import bakeoff
from bakeoff.registry.discovery import Registry
from tests.core.registry.packages import classifier, install, install_classifier

GOOD = classifier("mine")
BROKEN = {
    "import no_such_library": "No module named 'no_such_library'",
    "x = 1\n1 / 0": r"ZeroDivisionError: division by zero \(.*\.py, line 2\)",
    "def (": "SyntaxError",
    GOOD + "bakeoff.classify('iris', classifier=Bayes())": "runs a comparison when it is imported.*__main__",
    "import sys; sys.exit(0)": r"sys.exit\(0\)",
    GOOD.replace("def classifier", "def clasifier"): r"clasifier\(\). Did you mean classifier",
    GOOD.replace("@bakeoff.hookimpl", ""): "needs the decorator",
    GOOD.replace("classifier()", "classifier(self, data)"): "takes no arguments",
    GOOD.replace('{"mine": Bayes}', "[Bayes]"): "returned list, not a mapping",
    GOOD.replace("return ", ""): "returned NoneType",
    GOOD.replace(": Bayes}", ": Bayes()}"): "no brackets",
    GOOD.replace(": Bayes}", ": print}"): "not a class with fit and predict",
    GOOD.replace(": Bayes}", ": dict}"): "has no fit or predict",
    GOOD.replace(": Bayes}", ": Missing}"): "NameError",
    GOOD.replace('"mine"', '"my:method"'): "a name is letters",
}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        *BROKEN.items(),
        (classifier("other"), "promises 'mine', but classifier.. offers other"),
        ("x = 1", "hook"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_broken_package_names_itself_and_the_cause_and_disturbs_no_other(site, source, cause):
    install_classifier(site, "bakeoff-bad", "mine", source)
    install_classifier(site, "bakeoff-good", "good")
    with pytest.raises(bakeoff.InputError, match=f"from bakeoff-bad, is broken: .*{cause}"):
        bakeoff.create("classifier", "mine")
    assert type(bakeoff.create("classifier", "good")).__name__ == "Bayes"


@pytest.mark.parametrize(("source", "cause"), BROKEN.items(), ids=lambda text: text[-25:])
def test_a_broken_file_gives_the_cause(tmp_path, source, cause):
    (file := tmp_path / "my_file.py").write_text(source)
    with pytest.raises(bakeoff.InputError, match=f"is broken: .*{cause}"):
        bakeoff.create("classifier", "mine", plugin=file)


def test_a_function_that_merely_shares_a_hooks_name_is_no_fault(tmp_path):
    (file := tmp_path / "my_file.py").write_text(GOOD + "\ndef metric(a, b): ...\nreducer = Bayes()")
    assert bakeoff.create("classifier", "mine", plugin=file).var_smoothing


@pytest.mark.parametrize("group", ["bakeoff", "bakeoff.classifiers"])
def test_a_wrong_group_is_reported(site, group):
    install(site, "bakeoff-lost", {group: {"mine": "lost"}}, lost=GOOD)
    with pytest.raises(bakeoff.InputError, match=f"{group} is no entry-point group.*bakeoff\\."):
        bakeoff.create("classifier", "mine")


def test_damaged_metadata_of_another_package_is_passed_over(site):
    install(site, "damaged", {})
    (site / "damaged-1.0.dist-info/entry_points.txt").write_bytes(b"[bakeoff.classifier]\n\xff nonsense")
    install_classifier(site, "nameless", "mine")
    (site / "nameless-1.0.dist-info/METADATA").unlink()
    assert Registry().find(["classifier"], "mine").origin.package == "unnamed"


def test_only_the_plugin_in_use_is_imported(site):
    install_classifier(site, "bakeoff-one", "one")
    install_classifier(site, "bakeoff-two", "two")
    bakeoff.create("classifier", "one")
    assert "bakeoff_one" in sys.modules
    assert "bakeoff_two" not in sys.modules


def test_a_package_never_replaces_a_built_in(site):
    install_classifier(site, "Bakeoff_Rival", "svm")
    install(
        site, "a-thief", {"bakeoff.separator": {"covpca": "x", "none": "x"}, "bakeoff.preset": {"faces": "x"}}
    )
    assert type(bakeoff.create("classifier", "svm")).__module__.startswith("bakeoff_plugins.")
    assert type(bakeoff.create("classifier", "bakeoff-rival/svm")).__name__ == "Bayes"
    assert Registry().find(["separator", "reducer"], "covpca").origin.built_in
    assert Registry().preset("faces")["task"] == "classify"


def test_two_strangers_with_one_name_must_be_told_apart(site):
    install_classifier(site, "first", "twin", classifier("twin", "First."))
    install_classifier(site, "second", "twin", classifier("twin", "Second."))
    with pytest.raises(bakeoff.InputError, match="first/twin or second/twin"):
        bakeoff.create("classifier", "twin")
    assert bakeoff.create("classifier", "second/twin:var_smoothing=1").__doc__ == "Second."


def test_a_file_is_never_taken_for_a_package_of_its_name(site, tmp_path):
    install_classifier(site, "mine", "twin", classifier("twin", "Installed."))
    (file := tmp_path / "mine.py").write_text(classifier("twin", "In a file."))
    with pytest.raises(bakeoff.InputError, match="mine/twin or mine-2/twin"):
        bakeoff.create("classifier", "twin", plugin=file)
    assert bakeoff.create("classifier", "mine-2/twin", plugin=file).__doc__ == "In a file."
    assert bakeoff.create("classifier", "mine/twin", plugin=file).__doc__ == "Installed."


def test_one_name_in_two_kinds_is_two_methods():
    registry = Registry()
    for name in ("som", "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"):
        assert registry.find(["reducer"], name).identity != registry.find(["classifier"], name).identity


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("covpca", "covpca is a reducer, not a classifier"),
        ("svn", r"Did you mean svm.*\?$"),
        ("unheard", "Choose from: .* --plugin FILE.py"),
        ("mine.py", "Write --plugin mine.py"),
        ("nowhere.Model", "Install it"),
        (".Model", "Cannot use"),
        ("sklearn.svm.SCV", "sklearn.svm has no SCV.* SVC"),
        ("sklearn.decomposition.PCA", "has no predict.*looks like a reducer"),
        ("sklearn.ensemble", "not a class"),
        ("sklearn.impute.IterativeImputer", "IterativeImputer"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.create("classifier", name)


@pytest.mark.parametrize(("text", "cause"), [(None, "FileNotFoundError"), ("k = ", "TOMLDecodeError")])
def test_a_broken_preset_names_its_package(site, text, cause):
    install(site, "bakeoff-field", {"bakeoff.preset": {"field": "fields"}})
    (site / "fields").mkdir()
    (site / "fields/__init__.py").touch()
    if text:
        (site / "fields/field.toml").write_text(text)
    with pytest.raises(bakeoff.InputError, match=f"from bakeoff-field, is broken: {cause}"):
        Registry().preset("field")
