import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import bakeoff
from tests.cluster import wait_for
from tests.command import BAKEOFF, is_gone, scores, start

SMALL = ("classify", "wine", "-r", "none", "-c", "knn", "--repeats", 2, "--format", "json")
FORMAT_1 = Path(__file__).with_name("format-1")


def query(folder, sql):
    with closing(sqlite3.connect(folder / "bakeoff.sqlite", timeout=30)) as connection:
        return connection.execute(sql).fetchall()


def test_without_out_nothing_is_written(cli, faulty, tmp_path):
    before = sorted(tmp_path.rglob("*"))
    cli(*SMALL, "--plugin", faulty, "-c", "centroid", cwd=tmp_path, env={"TMPDIR": tmp_path})
    assert sorted(tmp_path.rglob("*")) == before


def test_a_run_opens_without_its_data_or_plugins_and_repeats_from_its_study(cli, faulty, tmp_path):
    table = tmp_path / "my data.csv"
    table.write_text("a,b,kind\n" + "".join(f"{i % 7},{i * i % 11},{'xy'[i % 2]}\n" for i in range(40)))
    study = (
        "-r",
        "leading",
        "-k",
        "1,2",
        "-c",
        "centroid",
        "-c",
        "knn",
        "--split",
        "kfold",
        "--noise",
        "none,3",
    )
    rows = cli(
        "classify", table, "--plugin", faulty, *study, "--out", tmp_path / "run", "--format", "json"
    ).rows
    assert scores(cli("run", tmp_path / "run" / "study.toml", "--format", "json").rows) == scores(rows)

    table.unlink()
    shutil.rmtree(faulty.parent)
    assert cli("report", tmp_path / "run", "--format", "json").rows == rows
    loaded = bakeoff.load(tmp_path / "run")
    assert loaded.rows == rows
    assert {"Python", "numpy", "scikit-learn"} <= loaded.provenance["versions"].keys()
    assert loaded.provenance["plugins"]["classifier centroid"]["from"] == "faulty.py"
    assert list(loaded.provenance["data"]) == ["my data.csv"]
    assert query(tmp_path / "run", "PRAGMA user_version") == [(1,)]
    with pytest.raises(bakeoff.InputError, match="stored run"):
        loaded.fit_best()


def test_kill_9_at_random_moments_loses_nothing(cli, faulty, trace, tmp_path):
    study = ("classify", "wine", "--plugin", faulty, "-r", "leading", "-k", "2,4,6", "--repeats", 30)
    study += ("-c", "centroid:pause=0.02:tag=1,2,3,4", "--format", "json")
    rng, kept = random.Random(0), []
    for _ in range(20):
        trace.clear()
        process = start(*study, "--out", tmp_path / "run", env=trace.env)
        # Most moments are among the trials; some are while the store is being opened.
        began = trace.lines if rng.random() < 0.8 else (tmp_path / "run").exists
        wait_for(lambda began=began, process=process: began() or process.poll() is not None)
        time.sleep(rng.uniform(0, 0.25))
        process.kill()
        process.communicate(timeout=30)
        wait_for(lambda: all(map(is_gone, trace.pids("fit centroid"))), 5)
        with suppress(sqlite3.OperationalError):  # killed before the tables were made
            kept += query(tmp_path / "run", "SELECT count(*) FROM trials")[0]
    assert kept == sorted(kept)
    assert len(set(kept)) > 5
    resumed = cli(*study, "--out", tmp_path / "run")
    assert f"Reused {kept[-1]} trials" in resumed.err
    assert scores(resumed.rows) == scores(cli(*study).rows)


def test_a_full_disk_is_a_clear_error_and_earlier_trials_still_open(cli, tmp_path):
    cli(*SMALL, "--out", tmp_path)
    room = (tmp_path / "bakeoff.sqlite").stat().st_size + 20_000

    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    ran = cli(*SMALL, "--repeats", 600, "--out", tmp_path, status=2, preexec_fn=fill_up)
    assert f"Cannot use the folder {tmp_path}" in ran.err
    assert query(tmp_path, "PRAGMA integrity_check") == [("ok",)]
    assert "Reused 2 trials, computed 0" in cli(*SMALL, "--out", tmp_path).err


def test_an_unwritable_folder_is_a_clear_error_and_can_still_be_read(cli, tmp_path):
    # Root ignores file permissions, unless it gives up that power.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if unprivileged and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    rows = cli(*SMALL, "--out", tmp_path).rows
    (tmp_path / "report.html").unlink()
    (tmp_path / "bakeoff.sqlite").chmod(0o444)
    tmp_path.chmod(0o555)

    def attempt(*arguments):
        return subprocess.run([*unprivileged, BAKEOFF, *map(str, arguments)], capture_output=True, text=True)

    for folder in (tmp_path, tmp_path / "new"):
        ran = attempt(*SMALL, "--out", folder)
        assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
        assert f"Cannot use the folder {folder}" in ran.stderr
    assert json.loads(attempt("report", tmp_path, "--format", "json").stdout) == rows


def test_two_runs_into_one_folder_do_not_corrupt_it(cli, faulty, tmp_path):
    studies = [
        (*SMALL, "--plugin", faulty, "-c", f"centroid:pause=0.01:tag={tag}", "--repeats", 60)
        for tag in (1, 2)
    ]
    processes = [start(*study, "--out", tmp_path / "run") for study in studies]
    printed = [json.loads(process.communicate(timeout=200)[0]) for process in processes]
    assert query(tmp_path / "run", "PRAGMA integrity_check") == [("ok",)]
    assert query(tmp_path / "run", "SELECT count(*) FROM trials") == [(180,)]
    assert bakeoff.load(tmp_path / "run").rows in printed
    assert not list((tmp_path / "run").glob("*-2.*"))


def test_files_that_are_not_bakeoffs_are_never_replaced(tmp_path):
    (tmp_path / "study.toml").write_text("mine")
    options = {"reducer": "none", "classifier": "knn", "out": tmp_path, "debug": True}
    bakeoff.classify("iris", repeats=1, **options)
    (tmp_path / "report.html").write_text("edited")
    for repeats in (2, 3):
        bakeoff.classify("iris", repeats=repeats, **options)
    assert [(tmp_path / name).read_text() for name in ("study.toml", "report.html")] == ["mine", "edited"]
    assert "repeats = 3" in (tmp_path / "study-2.toml").read_text()
    assert sorted(path.name for path in tmp_path.glob("*.html")) == ["report-2.html", "report.html"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE mine (x)", "is not bakeoff's"),
        (
            f"CREATE TABLE t (x); PRAGMA application_id = {int.from_bytes(b'bake')}; PRAGMA user_version = 99",
            "newer",
        ),
        (None, "not a database"),
    ],
)
def test_a_strange_store_is_refused_and_left_alone(tmp_path, script, cause):
    file = tmp_path / "bakeoff.sqlite"
    if script:
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(script)
    else:
        file.write_text("some notes of mine, long enough to be taken for a header" * 9)
    before = file.read_bytes()
    for attempt in (
        bakeoff.load,
        lambda out: bakeoff.classify("iris", classifier="knn", out=out, debug=True),
    ):
        with pytest.raises(bakeoff.InputError, match=cause):
            attempt(tmp_path)
    assert file.read_bytes() == before


def test_a_stored_run_of_format_1_opens_whole(cli, tmp_path):
    with closing(sqlite3.connect(tmp_path / "bakeoff.sqlite")) as connection:
        connection.executescript((FORMAT_1 / "bakeoff.sql").read_text(encoding="utf-8"))
    expected = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))
    assert cli("report", tmp_path, "--format", "json", status=1).rows == [
        pytest.approx(r) for r in expected["rows"]
    ]
    pictures = [
        picture for comparison in bakeoff.load(tmp_path).comparisons for picture in comparison.pictures
    ]
    assert [[p.title, p.kind, list(p.values.shape)] for p in pictures] == expected["pictures"]
    assert "<table" in (tmp_path / "report.html").read_text(encoding="utf-8")
