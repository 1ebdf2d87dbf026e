"""The separators against scikit-learn's FastICA and python-picard."""

from functools import cache, partial

import numpy as np

from benchmarks.contest import Contest
from benchmarks.inputs import DATA

SAMPLES = 200_000


@cache
def recording(channels, coloured=False):
    """Independent sources and their mixtures. Half are peaked and half flat, each to a different degree.

    `coloured` gives each a spectrum of its own too, by holding its value for a random time.
    """
    from scipy.stats import gennorm

    rng = np.random.default_rng(channels)
    shapes = np.r_[np.linspace(0.7, 1.3, channels // 2), np.geomspace(3, 20, channels // 2)]
    sources = gennorm.rvs(shapes, size=(SAMPLES, channels), random_state=rng)
    if coloured:
        fresh = rng.random(sources.shape) > np.linspace(0, 0.7, channels)
        latest = np.maximum.accumulate(fresh * np.arange(SAMPLES)[:, None])
        sources = np.take_along_axis(sources, latest, axis=0)
    sources /= sources.std(axis=0)
    return sources, sources @ rng.normal(size=(channels, channels))


@cache
def eeg():
    import edfio

    signals = edfio.read_edf(DATA / "recordings" / "Subject00_2.edf").signals
    return np.column_stack([signal.data for signal in signals])


def recovers(sources, slack):
    """A judge: our worst source is recovered as well as the peer's, to within `slack` of correlation."""

    def worst(estimates):
        return np.abs(sources.T @ estimates / (len(sources) * estimates.std(axis=0))).max(axis=1).min()

    def judge(ours, peers):
        ours, peers = worst(ours), worst(peers)
        return ours >= peers - slack, f"worst correlation {ours:.5f} against {peers:.5f}"

    return judge


def as_likely(X):
    """A judge for unknown sources: extended Infomax's own loss, each source at its best scale and side."""
    from scipy.optimize import minimize_scalar

    def cost(log_scale, source, side):
        y = np.exp(log_scale) * source
        grid = np.linspace(-12, 12, 2401)
        area = np.trapezoid(np.exp(-(grid**2) / 2) * np.cosh(grid) ** -side, grid)
        return np.mean(y * y / 2 + side * (np.logaddexp(y, -y) - np.log(2))) - log_scale + np.log(area)

    def loss(estimates):
        unmixing = np.linalg.lstsq(X - X.mean(axis=0), estimates)[0]
        each = [min(minimize_scalar(cost, args=(y, side)).fun for side in (1, -1)) for y in estimates.T]
        return sum(each) - np.linalg.slogdet(unmixing)[1]

    def judge(ours, peers):
        ours, peers = loss(ours), loss(peers)
        return ours <= peers + 1e-4 * X.shape[1], f"negative log-likelihood {ours:.4f} against {peers:.4f}"

    return judge


def contests():
    from picard import picard
    from sklearn import decomposition

    from bakeoff_plugins.separators.fastica import FastICA
    from bakeoff_plugins.separators.fobi import FOBI
    from bakeoff_plugins.separators.hj import HeraultJutten
    from bakeoff_plugins.separators.infomax import Infomax
    from bakeoff_plugins.separators.jade import JADE
    from bakeoff_plugins.separators.sobi import SOBI

    def ours(method, X):
        return partial(method().fit_transform, X)

    def scikit_learn(X, **settings):
        peer = decomposition.FastICA(random_state=0, **settings)
        return {"scikit-learn FastICA": partial(peer.fit_transform, X)}

    def picards(X):
        """The same model to the same tolerance, cold and with its own warm start."""

        def run(warm_up):
            settings = {"ortho": False, "extended": True, "tol": Infomax().tol, "random_state": 0}
            return picard(channels_first, fastica_it=warm_up, **settings)[2].T

        channels_first = np.ascontiguousarray(X.T)
        return {"python-picard": partial(run, None), "python-picard, FastICA start": partial(run, 5)}

    for channels in (8, 32):
        sources, X = recording(channels)
        size, judge = f"{channels} x {SAMPLES:,}", recovers(sources, 1e-5)
        yield Contest("fastica", size, 4, ours(FastICA, X), scikit_learn(X, whiten_solver="eigh"), judge)
        yield Contest("infomax", size, 4, ours(Infomax, X), picards(X), judge)
    yield Contest("infomax", "EEG", 4, ours(Infomax, eeg()), picards(eeg()), as_likely(eeg()))

    # These are other estimators than the peer's, so each is held to its own statistical accuracy.
    others = (("hj", HeraultJutten, 1e-3), ("fobi", FOBI, 0.1), ("jade", JADE, 1e-3), ("sobi", SOBI, 1e-3))
    for name, method, slack in others:
        sources, X = recording(8, coloured=name == "sobi")
        yield Contest(name, f"8 x {SAMPLES:,}", 1, ours(method, X), scikit_learn(X), recovers(sources, slack))
