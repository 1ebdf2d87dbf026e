import runpy
import sys
import tomllib

import pytest
from click.testing import CliRunner

from bakeoff.cli import bakeoff
from bakeoff.registry.hooks import KINDS
from tests.core.registry.packages import classifier, install, install_classifier

DANGERS = """
import os, time, bakeoff
from sklearn.naive_bayes import GaussianNB

class Hangs(GaussianNB):
    def fit(self, X, y):
        time.sleep(600)

class Crashes(GaussianNB):
    def predict(self, X):
        os.kill(os.getpid(), 11)

class Writes(GaussianNB):
    def fit(self, X, y):
        print("NOISE")
        X *= 1.01
        return super().fit(X, y)

@bakeoff.hookimpl
def classifier():
    return {"hangs": Hangs, "crashes": Crashes, "writes": Writes, "fine": GaussianNB}
"""


def test_check_reports_each_fault_and_goes_on(cli, tmp_path):
    (tmp_path / "dangers.py").write_text(DANGERS.replace('"hangs": Hangs, ', ""))
    (tmp_path / "broken.py").write_text("def (")
    ran = cli("check", "--plugin", "broken.py", "--plugin", "dangers.py", cwd=tmp_path, status=1)
    text = " ".join(ran.out.split())
    assert "FAIL broken.py load: importing broken.py raised SyntaxError" in text
    assert "FAIL classifier crashes shapes: It crashed: Segmentation fault" in text
    assert "FAIL classifier writes input: fit wrote into its input X" in text
    assert "ok classifier fine: fit, shapes" in text
    assert text.endswith("1 passed, 3 failed.")
    assert "NOISE" not in text


def test_check_stops_a_hang(cli, tmp_path):
    (tmp_path / "dangers.py").write_text(DANGERS)
    ran = cli("check", "hangs", "accuracy", "--plugin", "dangers.py", "--timeout", 4, cwd=tmp_path, status=1)
    assert "fit: It took over 4 s" in ran.out
    assert "ok    metric accuracy" in ran.out


def test_check_with_no_name_takes_all_that_is_installed(cli, tmp_path):
    install(
        tmp_path,
        "bakeoff-bad",
        {"bakeoff.metric": {"a": "exits", "b": "raises"}},
        exits="import os; os._exit(0)",
        raises="1 / 0",
    )
    lines = cli("check", "--kind", "metric", env={"PYTHONPATH": tmp_path}, status=1).out.splitlines()
    assert [line for line in lines if line.startswith("FAIL")] == ["FAIL  metric a", "FAIL  metric b"]
    assert any(line.startswith("ok    metric psnr") for line in lines)


def test_check_takes_specs_and_dotted_names(cli):
    lines = cli(
        "check", "sklearn.decomposition.FastICA", "fastica:max_iter=99,100", "--kind", "separator"
    ).out
    assert "separates" in lines
    assert lines.endswith("3 passed, 0 failed.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("knn knnn", "Did you mean knn"),
        ("knn:neighbours=3", "n_neighbors"),
        ("twin", "one/twin or two/twin"),
        ("--timeout 0", "--timeout takes"),
    ],
)
def test_check_refuses_bad_usage_before_any_work(cli, tmp_path, arguments, message):
    for package in ("one", "two"):
        install_classifier(tmp_path, package, "twin", classifier("twin"))
    ran = cli("check", *arguments.split(), env={"PYTHONPATH": tmp_path}, status=2)
    assert message in ran.err
    assert not ran.out


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(bakeoff, ["new", "--", *arguments])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["my-method", "class", "None", "metric", "Big_2", "svm", "fastica", "f1"])
def test_new_writes_a_package_whose_own_tests_pass(new, tmp_path, monkeypatch, kind, name):
    made = new(kind, name)
    assert made.exit_code == 0, made.output
    folder = tmp_path / f"bakeoff-{name}"
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    assert not any("bakeoff" in need for need in project["dependencies"])
    install(folder / "src", project["name"], project["entry-points"])
    monkeypatch.syspath_prepend(folder / "src")
    (module,) = project["entry-points"][f"bakeoff.{kind}"].values()
    try:
        (file,) = folder.glob("tests/*.py")
        tests = [test for called, test in runpy.run_path(str(file)).items() if called.startswith("test_")]
        assert len(tests) == 2
        for test in tests:
            test()
    finally:
        sys.modules.pop(module, None)
    hidden = (kind, name) in {
        ("classifier", "svm"),
        ("reducer", "fastica"),
        ("separator", "fastica"),
        ("metric", "f1"),
    }
    assert f"bakeoff check {f'bakeoff-{name}/' * hidden}{name}\n" in made.output


@pytest.mark.parametrize("name", ["", "2nd", "-a", "a-", "a b", "a.b", "../up", "a+b", "é", "a\n", "x" * 300])
def test_new_refuses_a_bad_name(new, tmp_path, name):
    made = new("reducer", name)
    assert made.exit_code == 2
    assert "letters, digits" in made.output
    assert not list(tmp_path.iterdir())


def test_new_refuses_a_bad_kind_and_a_name_whose_package_would_replace_the_built_ins(new, tmp_path):
    assert "Did you mean classifier" in new("clasifier", "mine").output
    assert "would replace bakeoff_plugins" in new("classifier", "Plugins").output
    assert not list(tmp_path.iterdir())


def test_new_never_overwrites(new, tmp_path):
    new("metric", "mine")
    (readme := tmp_path / "bakeoff-mine/README.md").write_text("my work")
    (tmp_path / "bakeoff-file").write_text("my work")
    (tmp_path / "bakeoff-link").symlink_to("nowhere")
    for name in ("mine", "file", "link"):
        made = new("reducer", name)
        assert made.exit_code == 2
        assert "already exists" in made.output
    assert readme.read_text() == (tmp_path / "bakeoff-file").read_text() == "my work"
