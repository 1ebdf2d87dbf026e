import pickle
import sys

import pytest

import bakeoff
from bakeoff.registry.discovery import Registry
from bakeoff.registry.fingerprint import Fingerprints
from tests.core.registry.packages import classifier, install_classifier

WITH_NEIGHBOUR = "from neighbour import TEXT\n" + classifier("mine") + "Bayes.__doc__ = TEXT"


def write(folder, **sources):
    folder.mkdir(exist_ok=True)
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
    return folder / f"{next(iter(sources))}.py"


def summary(*files, name="mine"):
    return Registry(files).find(["classifier"], name).summary


def test_an_edit_to_a_file_or_its_neighbour_takes_effect(tmp_path):
    file = write(tmp_path, my_file=WITH_NEIGHBOUR, neighbour="TEXT = 'one'")
    assert summary(file) == "one"
    write(tmp_path, neighbour="TEXT = 'two'")
    assert summary(file) == "two"
    write(tmp_path, my_file=WITH_NEIGHBOUR + ".upper()")
    assert summary(file) == "TWO"
    assert not list(tmp_path.glob("__pycache__"))


def test_an_edit_to_a_neighbour_that_is_imported_late_takes_effect(tmp_path):
    source = classifier("mine") + "Bayes.late = lambda self: __import__('neighbour').TEXT"
    for text in ("one", "three"):
        file = write(tmp_path, my_file=source, neighbour=f"TEXT = '{text}'")
        assert bakeoff.create("classifier", "mine", plugin=file).late() == text


def test_a_mended_file_is_run_again(tmp_path):
    file = write(tmp_path, my_file=WITH_NEIGHBOUR)
    with pytest.raises(bakeoff.InputError, match="neighbour"):
        summary(file)
    write(tmp_path, neighbour="TEXT = 'found'")
    assert summary(file) == "found"


def test_an_estimator_still_pickles_after_its_file_is_used_again(tmp_path):
    file = write(tmp_path, my_file=classifier("mine"))
    first = bakeoff.create("classifier", "mine", plugin=file)
    bakeoff.create("classifier", "mine", plugin=file)
    assert type(pickle.loads(pickle.dumps(first))).__module__ == "my_file"


def test_files_of_one_name_in_different_folders_stay_apart(tmp_path):
    files = [write(tmp_path / text, my_file=classifier("mine", text)) for text in "abc"]
    assert [summary(*files, name=f"my_file{copy}/mine") for copy in ("", "-2", "-3")] == ["a", "b", "c"]


def test_a_later_folder_does_not_get_the_neighbours_of_an_earlier_one(tmp_path):
    for text in "ab":
        file = write(tmp_path / text, my_file=WITH_NEIGHBOUR, neighbour=f"TEXT = '{text}'")
        assert summary(file) == text
        assert type(bakeoff.create("classifier", "mine", plugin=file)).__module__ == "my_file"


@pytest.mark.parametrize("stem", ["sklearn", "bakeoff", "colorsys", "my method", "1st.try", "class"])
def test_a_file_may_have_any_name(tmp_path, stem, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    file = write(tmp_path, **{stem: "from colorsys import rgb_to_hsv\n" + classifier("mine", "Found.")})
    assert summary(file) == "Found."
    assert Registry([file]).find(["classifier"], "knn").origin.built_in


def test_a_class_in_a_file_without_hooks_has_a_dotted_name(tmp_path):
    file = write(tmp_path, my_file=classifier("mine", "Dotted.").replace("@bakeoff.hookimpl", ""))
    assert summary(file, name="my_file.Bayes") == "Dotted."


def test_the_fingerprint_follows_the_code(tmp_path, site):
    file = write(tmp_path / "work", my_file=WITH_NEIGHBOUR, neighbour="TEXT = 'one'")
    install_classifier(site, "bakeoff-theirs", "theirs")

    def states():
        registry = Registry([file])
        return [Fingerprints().of(registry.find(["classifier"], name)) for name in ("mine", "theirs")]

    before = states()
    assert states() == before
    write(file.parent, neighbour="TEXT = 'two'")
    assert [a == b for a, b in zip(states(), before, strict=True)] == [False, True]
    write(site, bakeoff_theirs=classifier("theirs", "Edited."))
    assert states()[1] != before[1]
