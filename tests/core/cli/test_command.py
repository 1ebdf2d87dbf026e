import os
import pty
import subprocess
import sys
import termios

import pytest

from tests.command import BAKEOFF


@pytest.mark.parametrize("arguments", [["--help"], ["classify", "--help"]])
def test_help_imports_neither_numpy_nor_a_plugin(cli, arguments):
    ran = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert "Usage: bakeoff" in ran.out
    assert "bakeoff.cli" in ran.err
    assert "numpy" not in ran.err
    assert "bakeoff_plugins" not in ran.err


def test_a_run_imports_only_the_plugins_that_it_names():
    script = "import bakeoff, sys; bakeoff.classify('iris', reducer='covpca', classifier='knn', debug=True);"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script + "print(*sys.modules)"], text=True
    ).split()
    assert "bakeoff_plugins.classifiers.knn" in loaded
    assert not {"bakeoff_plugins.classifiers.som", "matplotlib", "distributed"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["classify", "no-such-folder"], "no-such-folder"),
        (["classify", "iris", "-c", "svn"], "Did you mean svm"),
        (["classify", "iris", "-c", "svm:c=1"], "Did you mean C?"),
        (["classify", "iris", "-k", "many"], "-k takes"),
        (["report", "."], "holds no stored run"),
        (["run", "absent.toml"], "Cannot read absent.toml"),
    ],
)
def test_bad_input_is_one_message_and_status_2(cli, tmp_path, arguments, cause):
    ran = cli(*arguments, status=2, cwd=tmp_path)
    assert (ran.out, ran.err.count("\n")) == ("", 1)
    assert cause in ran.err


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import bakeoff\nfrom sklearn.svm import SVC\nclass Mine(SVC): pass\n"
        "print(bakeoff.classify('iris', reducer='none', classifier=Mine()).rows[0]['status'])"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "ok\n"


def test_a_module_that_compares_on_import_fails_rather_than_starting_workers_for_ever(tmp_path):
    (tmp_path / "eager.py").write_text(
        "import bakeoff\nfrom sklearn.svm import SVC\nclass Mine(SVC): pass\n"
        "print(bakeoff.classify('iris', reducer='none', classifier=Mine(), repeats=1).rows[0]['message'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", "import eager"], cwd=tmp_path, timeout=120)
    assert b"runs a comparison when it is imported" in printed


def test_progress_shows_on_a_terminal_and_nowhere_else(cli):
    study = [
        "classify",
        "digits",
        "-r",
        "none",
        "-c",
        "sklearn.ensemble.RandomForestClassifier",
        "--repeats",
        "8",
    ]
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([BAKEOFF, *study], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    os.set_blocking(ours, False)
    assert b"/8 [" in os.read(ours, 10_000)
    assert cli(*study[:-1], 2).err == ""


IRIS = ("classify", "iris", "-r", "none", "-c", "knn", "--split", "first", "--format", "json")


@pytest.mark.parametrize("closed", [0, 1, 2])
def test_a_closed_stream_costs_only_its_own_text(cli, closed):
    ran = cli(*IRIS, preexec_fn=lambda: os.close(closed))
    assert ('"status": "ok"' in ran.out, "150 rows" in ran.err) == (closed != 1, closed != 2)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_results_sent_to_a_full_disk_give_a_message(cli):
    ran = cli(*IRIS, status=2, preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert ran.err.endswith("Error: Cannot write the results: No space left on device.\n")


def test_a_plugin_that_changes_folder_on_import_does_not_move_the_data(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("x,label\n" + "1,a\n2,a\n8,b\n9,b\n")
    (tmp_path / "wanderer.py").write_text("import os\nos.chdir(os.sep)\n")
    ran = cli("classify", "rows.csv", "--plugin", "wanderer.py", "-r", "none", "-c", "knn", cwd=tmp_path)
    assert "rows.csv: 4 rows" in ran.out
