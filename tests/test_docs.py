"""The plugin pages, followed word for word in a fresh environment."""

import inspect
import re
import tomllib

import pytest

from bakeoff.registry.checks.suite import CHECKS
from bakeoff_plugins import numerics
from tests.install.environments import CHECKOUT, with_wheel

TUTORIAL, REFERENCE = (
    (CHECKOUT / "docs" / name).read_text() for name in ("plugins.md", "plugin-reference.md")
)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return with_wheel(tmp_path_factory)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def follow(page, environment):
    """Save each block that starts with a file's name, run the shell's, then the rest as one Python session."""
    session = []
    for code in blocks(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", code):
            (environment.work / named[1]).write_text(code)
        else:
            session.append(code)
    printed = "".join(environment.run(script) for script in blocks(page, "sh"))
    return printed + environment.run("python - <<'END'\n" + "".join(session) + "END")


def test_the_tutorial(environment):
    printed = follow(TUTORIAL, environment)
    passing, failing = blocks(TUTORIAL, "text")
    assert passing in printed
    assert "['class_0' 'class_0' 'class_0']" in printed
    assert blocks(TUTORIAL, "toml")[0] in (environment.work / "bakeoff-my-method/pyproject.toml").read_text()

    file = environment.work / "shrunk.py"
    file.write_text(re.sub(r"return self.classes_\[(.*)\]", r"return \1", file.read_text()))
    assert failing in environment.run("bakeoff check --plugin shrunk.py", status=1)


def test_a_saved_winner_from_a_plugin_file_loads_in_another_process(environment):
    (environment.work / "saved.py").write_text(blocks(TUTORIAL, "python")[1])
    fit = "bakeoff.classify('iris', plugin='saved.py', reducer='lda', classifier='shrunk', jobs=1).fit_best()"
    environment.run(f"""python -c "import bakeoff, joblib; joblib.dump({fit}, 'saved.joblib')" """)
    load = "import joblib; print(*joblib.load('saved.joblib').predict([[5, 3.5, 1.4, 0.2]]))"
    assert environment.run(f'python -c "{load}"') == "setosa\n"


def test_the_completion_line_for_bash(environment):
    (line,) = re.findall(r"\| bash \|.*\| `(.*)` \|", TUTORIAL)
    press_tab = "COMP_WORDS=(bakeoff classify iris -r covp); COMP_CWORD=4; _bakeoff_completion bakeoff"
    assert environment.run(f'{line}\n{press_tab}\necho "${{COMPREPLY[@]}}"') == "covpca\n"


def test_the_reference(environment):
    assert follow(REFERENCE, environment).count("1 passed, 0 failed") == 2


def test_the_references_preset_is_the_examples():
    preset, manifest = blocks(REFERENCE, "toml")
    example = CHECKOUT / "examples/bakeoff-extras"
    assert preset == (example / "src/bakeoff_extras/extras.toml").read_text()
    shown, real = tomllib.loads(manifest), tomllib.loads((example / "pyproject.toml").read_text())
    assert shown["tool"] == real["tool"]
    assert shown["project"]["entry-points"].items() <= real["project"]["entry-points"].items()


def first_column(heading):
    section = REFERENCE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))


def test_the_reference_lists_every_check():
    assert set(first_column("Checks")) == {check.name for checks in CHECKS.values() for check in checks}


def test_the_reference_gives_the_signature_of_every_public_numeric():
    def call(name):
        parameters = inspect.signature(getattr(numerics, name)).parameters.values()
        listed = ", ".join(str(parameter.replace(annotation=parameter.empty)) for parameter in parameters)
        return f"{name}({listed})".replace("'", '"').replace("(estimator", "(self")

    assert sorted(first_column("Shared numerics")) == [call(name) for name in numerics.__all__]
