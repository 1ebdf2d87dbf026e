import json
import os
import signal

from tests.cluster import wait_for
from tests.command import repeated, scores, start

STUDY = ("classify", "wine", "-r", "covpca", "-k", "2,5", "--repeats", 4, "--format", "json")


def test_scores_equal_the_local_ones_when_a_worker_is_killed_midway(cli, faulty, dask_address, tmp_path):
    log = tmp_path / "trace.txt"
    faulty.write_text(faulty.read_text().replace('os.environ.get("TRACE")', repr(str(log))))
    study = (*STUDY, "--plugin", faulty, "-c", "bp", "-c", "centroid:pause=0.15")
    process = start(*study, "--scheduler", dask_address)
    wait_for(lambda: log.exists() and log.read_text().count("\n") >= 3)
    os.kill(int(log.read_text().split()[2]), signal.SIGKILL)
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    assert len({line.split()[-1] for line in log.read_text().splitlines()}) > 1
    assert scores(json.loads(out)) == scores(cli(*study).rows)


def test_failing_methods_cost_only_their_rows(cli, faulty, dask_address):
    field = repeated("-c", ["knn", "centroid:fault=exit,segfault", "centroid"])
    study = ("classify", "wine", "-r", "none", "--repeats", 1, "--plugin", faulty, "--format", "json")
    rows = cli(*study, *field, "--scheduler", dask_address, status=1).rows
    assert [row["status"] for row in rows] == ["ok", "failed", "failed", "ok"]
    assert "centroid:fault=segfault in fit killed its worker" in rows[2]["message"]
    assert scores([rows[0], rows[3]]) == scores(cli(*study, "-c", "knn", "-c", "centroid").rows)


def test_a_time_limit_is_refused(cli):
    ran = cli(*STUDY, "--scheduler", "tcp://127.0.0.1:1", "--timeout", 5, status=2)
    assert "Dask cannot kill a fit" in ran.err
