"""The most probable weights of a small model under a Gaussian prior, in plain NumPy."""

from collections.abc import Callable

import numpy as np

from retrieval.concepts.prediction.candidates import Floats

# From heads (heads, n): the log likelihood of each of the n, and its slope along each head.
LogLikelihood = Callable[[Floats], tuple[Floats, Floats]]

_MAX_STEPS = 60
_NEGLIGIBLE_GAIN = 0.02


def sigmoid(logit: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logit / 2)


def logit(probability: Floats) -> Floats:
    clipped = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))


def most_probable_weights(
    features: Floats,
    log_likelihood: LogLikelihood,
    importance: Floats,
    prior: Floats,
    spread: Floats,
) -> Floats:
    """Weights (heads, features) for a model whose heads are `weights @ features`.

    `features` is (features, n), and each of the n counts as much as its `importance`. The prior has
    mean `prior` and standard deviation `spread`. The steps are those of Berndt, Hall, Hall and
    Hausman, which need first derivatives only.
    """

    def objective(weights: Floats) -> tuple[float, Floats]:
        values, slopes = log_likelihood(weights @ features)
        penalty = np.sum(((weights - prior) / spread) ** 2) / 2
        return float(importance @ values - penalty), slopes

    precision, root = np.broadcast_to(spread**-2.0, prior.shape).ravel(), np.sqrt(importance)
    weights, (value, slopes) = prior, objective(prior)
    for _ in range(_MAX_STEPS):
        scores = ((slopes * root)[:, None] * features).reshape(prior.size, -1)
        gradient = scores @ root - precision * (weights - prior).ravel()
        information = scores @ scores.T + np.diag(precision)
        step = np.linalg.solve(information, gradient).reshape(prior.shape)
        for length in 0.5 ** np.arange(8):
            reached, slopes = objective(weights + length * step)
            if (gain := reached - value) > 0:
                weights, value = weights + length * step, reached
                break
        if gain < _NEGLIGIBLE_GAIN:
            break
    return weights


def logistic_weights(
    features: Floats, offset: Floats, photos: Floats, rate: Floats, prior: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """Logistic regression on groups of `photos` with a `rate` of ones: weights and covariance."""

    def log_likelihood(heads: Floats) -> tuple[Floats, Floats]:
        odds = heads + offset
        return rate * odds[0] - np.logaddexp(0, odds[0]), rate - sigmoid(odds)

    (weights,) = most_probable_weights(features, log_likelihood, photos, prior[None], spread[None])
    chance = sigmoid(weights @ features + offset)
    information = (features * photos * chance * (1 - chance)) @ features.T + np.diag(spread**-2.0)
    return weights, np.linalg.inv(information).astype(np.float64)
