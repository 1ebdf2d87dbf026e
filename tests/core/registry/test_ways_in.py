"""One piece of code, brought in each way, scores the same in forked, spawned and Dask workers."""

import json
import subprocess
import sys

import pytest

from tests.command import repeated
from tests.core.registry.packages import all_kinds, install

METRICS = {"classify": "hits", "separate": "mse"}

# Read from stdin, so that its classes have no file, as in a notebook.
SESSION = """
import json, sys
options = json.loads(sys.argv[1])
ways = lambda name, own: ["pkg_" + name, "file_" + name, "stranger." + own.__name__, own()]
own = {name.removeprefix("own_"): each for name, each in metric().items()}
metrics = lambda name: ["pkg_" + name, "file_" + name, {"own_" + name: own[name]}]
classify = bakeoff.classify(
    "iris", reducer=ways("axes", Axes), classifier=ways("centroid", Centroid), metric=metrics("hits"), **options
)
separate = bakeoff.separate("waves", separator=ways("amuse", Amuse), metric=metrics("mse"), **options)
assert classify.fit_best().predict([[5.0, 3.5, 1.4, 0.2]]).tolist() == ["setosa"]
print(json.dumps({"classify": classify.rows, "separate": separate.rows}))
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("ways")
    names = {
        "reducer": ["axes"],
        "separator": ["amuse"],
        "classifier": ["centroid"],
        "metric": ["hits", "mse"],
    }
    points = {f"bakeoff.{kind}": {f"pkg_{name}": "stranger" for name in names[kind]} for kind in names}
    install(home / "site", "stranger", points, stranger=all_kinds("pkg"))
    (home / "work").mkdir()
    (home / "work/beside.py").write_text(all_kinds("file"))
    (home / "work/my-methods.py").write_text("from beside import classifier, metric, reducer, separator")
    return home


def one_score(rows, task, ways):
    """The score that every row has, by the metric of every way in."""
    rows = [row for row in rows if row.get("separator") != "none"]
    assert [row["status"] for row in rows] == ["ok"] * ways ** (2 if task == "classify" else 1), rows
    (score,) = {round(v, 10) for row in rows for name, v in row.items() if name.endswith(METRICS[task])}
    return score


@pytest.fixture(scope="module")
def forked(cli, home):
    def ways(option, name):
        return repeated(option, [f"pkg_{name}", f"file_{name}", f"stranger.{name.capitalize()}"])

    def score(task, *arguments):
        metrics = f"pkg_{METRICS[task]},file_{METRICS[task]}"
        shared = ["-m", metrics, "--plugin", home / "work/my-methods.py", "--repeats", 2, "--format", "json"]
        return one_score(cli(task, *arguments, *shared, env={"PYTHONPATH": home / "site"}).rows, task, 3)

    return {
        "classify": score("classify", "iris", *ways("-r", "axes"), *ways("-c", "centroid")),
        "separate": score("separate", "waves", *ways("-s", "amuse")),
    }


def session_scores(home, monkeypatch, **options):
    monkeypatch.setenv("PYTHONPATH", str(home / "site"))
    options |= {"plugin": str(home / "work/my-methods.py"), "repeats": 2}
    done = subprocess.run(
        [sys.executable, "-", json.dumps(options)],
        input=all_kinds("own") + SESSION,
        capture_output=True,
        text=True,
        cwd=home,
    )
    assert done.returncode == 0, done.stderr
    return {task: one_score(rows, task, 4) for task, rows in json.loads(done.stdout).items()}


def test_the_command(forked):
    assert forked["classify"] > 0.75
    assert forked["separate"] < 0.01


def test_the_python_api(home, forked, monkeypatch):
    assert session_scores(home, monkeypatch) == forked


def test_dask(home, forked, monkeypatch, dask_address):
    from distributed import Client

    with Client(dask_address, set_as_default=False) as client:
        client.run(exec, f"import sys; sys.path.append({str(home / 'site')!r})", {})  # installs it there too
    assert session_scores(home, monkeypatch, scheduler=dask_address) == forked


def test_well_known_estimators_need_no_adapter(cli):
    reducers = [f"sklearn.decomposition.{name}" for name in ("KernelPCA", "NMF", "FastICA")] + [
        "picard.Picard"
    ]
    classifiers = [
        "sklearn.ensemble.RandomForestClassifier:n_estimators=20",
        "sklearn.linear_model.LogisticRegression",
    ]
    methods = [*repeated("-r", reducers), *repeated("-c", classifiers)]
    rows = cli("classify", "digits", *methods, "-k", 12, "--repeats", 1, "--format", "json").rows
    assert [(row["components"], row["accuracy"] > 0.75) for row in rows] == [(12, True)] * 8
    rows = cli("separate", "waves", *repeated("-s", reducers[2:]), "--repeats", 1, "--format", "json").rows
    assert [row["worst_correlation"] > 0.99 for row in rows if row["separator"] != "none"] == [True] * 2
