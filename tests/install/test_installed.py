"""bakeoff and its plugins as users get them: built, installed by pip, and run far from the checkout."""

import json
import os
import re
import subprocess
import zipfile

import pytest

from bakeoff.registry.hooks import KINDS
from tests.install.environments import CHECKOUT, Environment, copy, supplies, with_wheel

# Root may write anywhere, unless it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return supplies(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return with_wheel(tmp_path_factory)


def rows_of(environment, command, **how):
    rows = json.loads(environment.run(f"{command} --format json", **how))
    assert {row["status"] for row in rows} == {"ok"}
    return rows


def runs_all_comparisons(environment, read_only, field=""):
    subprocess.run(["chmod", "-R", "a-w", *read_only], check=True)
    try:
        environment.run(f"touch '{environment.site}/bakeoff/new'", status=1, prefix=AS_A_USER)
        where = environment.run("python -c 'import bakeoff_plugins; print(bakeoff_plugins.__file__)'")
        classified, compressed, separated = (
            rows_of(environment, f"bakeoff {command}", prefix=AS_A_USER)
            for command in (
                f"classify iris {field} --repeats 1",
                "compress digits -r covpca -k 20",
                "separate waves --repeats 1",
            )
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", *read_only], check=True)
    assert where.startswith(str(environment.site))
    assert max(row["accuracy"] for row in classified) > 0.9
    assert compressed[0]["psnr"] > 20
    assert max(row["correlation"] for row in separated) > 0.99


def test_the_wheel_holds_the_two_packages_whole(made):
    packed = {name for name in zipfile.ZipFile(made.wheel).namelist() if ".dist-info/" not in name}
    roots = (made.source / "core", made.source / "plugins")
    assert packed == {
        f.relative_to(root).as_posix() for root in roots for f in root.rglob("*") if f.is_file()
    }
    assert {"bakeoff/py.typed", "bakeoff_plugins/py.typed"} <= packed


def test_from_a_wheel_with_no_place_for_numbas_cache(tmp_path_factory):
    environment = with_wheel(tmp_path_factory)
    runs_all_comparisons(environment, [environment.root, environment.home])


def test_from_a_git_url(made, tmp_path):
    environment = Environment(tmp_path, made)
    repository = copy(made.source, tmp_path / "repository")
    environment.run(f"""
        cd '{repository}'
        git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm test
        python -m pip install -q 'git+{repository.as_uri()}'
        rm -rf '{repository}'
    """)
    runs_all_comparisons(environment, [environment.root], "-r ccipca -c knn --out results")
    assert list(environment.home.rglob("*.nbi")), "numba's cache goes to the home folder"
    assert list((environment.work / "results").glob("*.html"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_package_works_untouched(environment, kind):
    name = f"my-{kind}"
    environment.run(f"bakeoff new {kind} {name} && python -m pip install -q ./bakeoff-{name}")
    readme = (environment.work / f"bakeoff-{name}/README.md").read_text()
    check, compare = re.findall(r"^bakeoff .*", readme, re.MULTILINE)
    assert f"ok    {kind} {name}" in environment.run(check)
    assert "2 passed" in environment.run(f"cd bakeoff-{name} && python -m pytest")
    rows = rows_of(environment, f"{compare} --repeats 1")
    scores = [
        row.get(name) or row.get("accuracy") or row["correlation"]
        for row in rows
        if name in (*row, *row.values())
    ]
    assert max(scores) > 0.75


def test_the_example_package(environment):
    folder = copy(CHECKOUT / "examples/bakeoff-extras", environment.work / "bakeoff-extras")
    (script,) = re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)
    printed = environment.run(f"cd bakeoff-extras\n{script}")
    assert "4 passed, 0 failed" in printed
    assert "8 passed" in printed
    assert re.search(r"Best: \w+ \+ hknn.*kappa 0\.9[89]", printed)
