import numpy as np
import pytest
from scipy.special import log_softmax

from bakeoff_plugins.numerics.network import Network, forward


@pytest.mark.parametrize("activations", [[], ["tanh"], ["relu"], ["linear"], ["tanh", "linear", "relu"]])
def test_the_gradient_equals_finite_differences(activations):
    random = np.random.default_rng(0)
    network = Network([4, *[5] * len(activations), 3], activations, float)
    network.weights[:] = random.normal(0, 0.5, network.weights.shape)
    inputs = np.vstack([random.normal(size=(4, 9)), np.ones(9)])
    targets = random.dirichlet(np.ones(3), 9).T

    def entropy(index, change):
        network.weights[index] += change
        outputs = forward(network.layers, activations, inputs)[-1]
        network.weights[index] -= change
        return -np.sum(targets * log_softmax(outputs, axis=0))

    assert network.backpropagate(inputs, targets) == pytest.approx(entropy(0, 0))
    slopes = [(entropy(index, 1e-6) - entropy(index, -1e-6)) / 2e-6 for index in range(len(network.weights))]
    np.testing.assert_allclose(network.gradient, slopes, atol=1e-6)
