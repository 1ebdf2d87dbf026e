import subprocess
import sys

import pytest

from bakeoff.registry.discovery import Registry
from tests.core.registry.packages import classifier, install, install_classifier


def flat(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    install_classifier(site, "bakeoff-loud", "loud", "import os; os.write(1, b'NOISE')" + classifier("loud"))
    install_classifier(site, "bakeoff-raises", "raises", "import no_such_library")
    install_classifier(site, "bakeoff-exits", "exits", "import sys; sys.exit(0)")
    install_classifier(site, "bakeoff-vanishes", "vanishes", "import os; os._exit(0)")
    install_classifier(site, "bakeoff-crashes", "crashes", "import os; os.kill(os.getpid(), 11)")
    install_classifier(site, "bakeoff-rival", "svm")
    install_classifier(site, "bakeoff-one", "twin")
    install_classifier(site, "bakeoff-two", "twin")
    install(site, "bakeoff-lost", {"bakeoff.clasifier": {"lost": "x"}, "bakeoff.preset": {"gone": "nowhere"}})
    return {"PYTHONPATH": site}


def test_list_shows_every_method_and_each_broken_plugin_with_its_cause(cli, env, tmp_path):
    (tmp_path / "good.py").write_text(classifier("good", "From a file."))
    (tmp_path / "fatal.py").write_text("import os; os._exit(4)")
    listed = flat(cli("list", "--plugin", "fatal.py", "--plugin", "good.py", env=env, cwd=tmp_path).out)
    for line in [
        "loud [bakeoff-loud] A stranger's classifier.",
        "good [good.py] From a file.",
        "raises [bakeoff-raises] BROKEN: importing bakeoff_raises raised ModuleNotFoundError",
        "exits [bakeoff-exits] BROKEN: importing bakeoff_exits called sys.exit(0)",
        "vanishes [bakeoff-vanishes] BROKEN: importing bakeoff_vanishes ended its process",
        "crashes [bakeoff-crashes] BROKEN: importing bakeoff_crashes crashed",
        "fatal.py [fatal.py] BROKEN: importing it ended its process with status 4",
        "lost [bakeoff-lost] BROKEN: bakeoff.clasifier is no entry-point group",
        "gone [bakeoff-lost] BROKEN",
        "bakeoff-rival/svm [bakeoff-rival]",
        "bakeoff-one/twin",
        "bakeoff-two/twin",
        *(f" {entry.name} " for entry in Registry().entries),
    ]:
        assert line in listed
    assert listed.count("BROKEN") == 7
    assert "NOISE" not in listed


def test_list_takes_a_kind(cli):
    listed = cli("list", "metrics").out
    assert listed.startswith("Metrics\n")
    assert "svm" not in listed
    assert "Did you mean reducer" in cli("list", "reduce", status=2).err
    assert "no plugin file" in cli("list", "--plugin", "absent.py", status=2).err


def test_broken_plugins_disturb_no_run_that_does_not_use_them(cli, env):
    ran = cli("classify", "iris", "-r", "none", "-c", "svm", "-c", "loud", "--format", "json", env=env)
    assert [row["status"] for row in ran.rows] == ["ok", "ok"]


def test_show(cli, env):
    assert "var_smoothing=1e-09" in cli("show", "bakeoff-rival/svm", env=env).out
    assert "Scores signals; high is best. Unit: dB. Needs peak." in cli("show", "psnr").out
    assert 'task = "classify"' in cli("show", "faces").out
    assert "a reducer, from sklearn" in cli("show", "sklearn.cluster.KMeans:n_clusters=3").out
    both = cli("show", "som").out
    assert "som: a reducer" in both
    assert "som: a classifier" in both


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("covpcaa", "Did you mean covpca"),
        ("twin", "bakeoff-one/twin or bakeoff-two/twin"),
        ("raises", "from bakeoff-raises, is broken"),
        ("gone", "from bakeoff-lost, is broken"),
        ("crashes", "crashed"),
    ],
)
def test_show_refuses(cli, env, name, message):
    assert message in cli("show", name, env=env, status=2).err


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("classify iris -c lo", ["loud"]),
        ("classify iris -r covpca+fa", ["covpca+fastica"]),
        ("separate waves -m am", ["amari"]),
        ("classify iris --preset fa", ["faces"]),
        ("check svm cra", ["crashes"]),
        ("show bakeoff-r", ["bakeoff-rival/svm"]),
        ("new cl", ["classifier"]),
        ("list p", ["preset"]),
    ],
)
def test_completion_offers_names_and_imports_no_plugin(cli, env, words, offered):
    asked = {
        "_BAKEOFF_COMPLETE": "bash_complete",
        "COMP_WORDS": f"bakeoff {words}",
        "COMP_CWORD": len(words.split()),
    }
    assert cli(env=env | asked).out.split() == [f"plain,{name}" for name in offered]


def test_a_slow_plugin_is_not_imported_by_help_or_by_a_run_that_does_not_name_it(cli, tmp_path):
    mark = tmp_path / "imported"
    install_classifier(tmp_path, "bakeoff-slow", "slow", f"open({str(mark)!r}, 'w')" + classifier("slow"))
    env = {"PYTHONPATH": tmp_path}
    imported = cli("--help", env=env | {"PYTHONPROFILEIMPORTTIME": 1}).err.split()
    assert "click" in imported
    assert {"numpy", "bakeoff_plugins"}.isdisjoint(imported)
    cli("classify", "iris", "-r", "none", "-c", "knn", "--repeats", 1, env=env)
    assert not mark.exists()
    cli("show", "slow", env=env)
    assert mark.exists()


def test_the_public_numerics_import_nothing_until_they_are_used():
    script = """
import sys
from bakeoff_plugins import numerics
assert "numpy" not in sys.modules
numerics.whiten, numerics.Kernel, numerics.nearest_rows
assert "numba" not in sys.modules
assert all(callable(getattr(numerics, name)) for name in numerics.__all__)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
