"""The most probable weights of a small model under a Gaussian prior, in plain NumPy."""

from collections.abc import Callable

import numpy as np

from retrieval.concepts.prediction.candidates import Floats

# From heads (heads, n): the log likelihood of each of the n, and its slope along each head.
LogLikelihood = Callable[[Floats], tuple[Floats, Floats]]

_MAX_STEPS = 200
_MAX_HALVINGS = 8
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
    mean `prior` and standard deviation `spread`. The steps are BFGS's, but start from the curvature
    that the slopes suggest (Berndt, Hall, Hall and Hausman), so that about six are enough.
    """

    def objective(weights: Floats) -> tuple[float, Floats]:
        values, slopes = log_likelihood(weights @ features)
        penalty = np.sum(((weights - prior) / spread) ** 2) / 2
        return float(importance @ values - penalty), slopes

    def gradient_at(weights: Floats, slopes: Floats) -> Floats:
        return ((slopes * importance) @ features.T - (weights - prior) / spread**2).ravel()

    weights, (value, slopes) = prior, objective(prior)
    gradient = gradient_at(weights, slopes)
    scores = ((slopes * np.sqrt(importance))[:, None] * features).reshape(prior.size, -1)
    curvature = scores @ scores.T + np.diag(spread.ravel() ** -2.0)
    inverse = np.linalg.inv(curvature).astype(np.float64)
    for _ in range(_MAX_STEPS):
        step = (inverse @ gradient).reshape(prior.shape)
        if gradient @ step.ravel() / 2 < _NEGLIGIBLE_GAIN:
            return weights + step
        for _ in range(_MAX_HALVINGS):
            reached, slopes = objective(weights + step)
            if reached > value:
                break
            step /= 2
        else:
            break
        weights, value, before = weights + step, reached, gradient
        gradient = gradient_at(weights, slopes)
        inverse = _learned(inverse, step.ravel(), before - gradient)
    return weights


def _learned(inverse: Floats, step: Floats, fall: Floats) -> Floats:
    """BFGS's update of the inverse curvature, after a step along which the gradient fell."""
    if (bend := step @ fall) <= 0:
        return inverse
    expected = inverse @ fall
    change = np.outer(step, (1 + fall @ expected / bend) / 2 * step - expected) / bend
    return inverse + change + change.T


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
