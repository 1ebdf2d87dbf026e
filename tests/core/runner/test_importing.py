import subprocess
import sys

import pytest

FIT = """
from bakeoff_plugins.classifiers.svm import SVM
assert SVM().fit([[0], [1]], [0, 1]).predict([[1]]) == [1]
"""
FIT_SVC = """
from sklearn.svm import SVC
assert SVC().fit([[0], [1]], [0, 1]).predict([[1]]) == [1]
"""


def printed(*parts):
    start = "import sys; from bakeoff.runner.importing import import_libraries; import_libraries()\n"
    return subprocess.check_output([sys.executable, "-c", start + "\n".join(parts)], text=True).split()


def test_the_heavy_modules_stay_out_until_they_are_asked_for():
    loaded = "print(*(name in sys.modules for name in ('pandas', 'scipy.stats', 'sklearn.svm')))"
    later = "import pandas, scipy; print(scipy.stats.rankdata([5, 3])[0])"
    assert printed(FIT, loaded, later) == ["False", "False", "False", "2.0"]


@pytest.mark.parametrize("fits", [(FIT, FIT_SVC, FIT), (FIT_SVC, FIT, FIT_SVC)])
def test_svm_and_svc_share_libsvm_in_either_order(fits):
    assert printed(*fits) == []


def test_a_deferred_module_gives_way_to_the_real_one():
    script = """
from bakeoff.runner.importing import _Deferred
sys.modules["colorsys"] = _Deferred("colorsys")
from colorsys import rgb_to_hsv
print(rgb_to_hsv(0, 0, 1)[2], type(sys.modules["colorsys"]).__name__)
"""
    assert printed(script) == ["1", "module"]
