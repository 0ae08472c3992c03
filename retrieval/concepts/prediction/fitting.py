"""The most probable weights of a small model under a Gaussian prior, in plain NumPy."""

from collections.abc import Callable

import numpy as np

from retrieval.concepts.prediction.candidates import Floats

_NUDGE = 1e-5
_MAX_STEPS = 60
_NEGLIGIBLE_GAIN = 0.02


def sigmoid(logit: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logit / 2)


def logit(probability: Floats) -> Floats:
    clipped = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))


def most_probable_weights(
    features: Floats,
    log_likelihood: Callable[[Floats], Floats],
    importance: Floats,
    prior: Floats,
    spread: Floats,
) -> Floats:
    """Weights (heads, features) for a model whose heads are `weights @ features`.

    `features` is (features, n); `log_likelihood` maps heads (heads, n) to (n,), and each of the n
    counts as much as its `importance`. The prior has mean `prior` and standard deviation `spread`.
    The steps are those of Berndt, Hall, Hall and Hausman, which need first derivatives only.
    """

    def objective(weights: Floats) -> float:
        penalty = np.sum(((weights - prior) / spread) ** 2) / 2
        return float(importance @ log_likelihood(weights @ features) - penalty)

    precision = np.broadcast_to(spread**-2.0, prior.shape).ravel()
    weights, value = prior, objective(prior)
    for _ in range(_MAX_STEPS):
        heads = weights @ features
        here = log_likelihood(heads)
        nudges = _NUDGE * np.eye(len(heads))[:, :, None]
        slopes = np.array([log_likelihood(heads + nudge) - here for nudge in nudges]) / _NUDGE
        scores = (slopes[:, None] * features).reshape(prior.size, -1)
        gradient = scores @ importance - precision * (weights - prior).ravel()
        information = (scores * importance) @ scores.T + np.diag(precision)
        step = np.linalg.solve(information, gradient).reshape(prior.shape)
        for length in 0.5 ** np.arange(8):
            if (gain := objective(weights + length * step) - value) > 0:
                weights, value = weights + length * step, value + gain
                break
        if gain < _NEGLIGIBLE_GAIN:
            break
    return weights


def logistic_weights(
    features: Floats, offset: Floats, photos: Floats, rate: Floats, prior: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """Logistic regression on groups of `photos` with a `rate` of ones: weights and covariance."""
    (weights,) = most_probable_weights(
        features,
        lambda heads: rate * (heads[0] + offset) - np.logaddexp(0, heads[0] + offset),
        photos,
        prior[None],
        spread[None],
    )
    chance = sigmoid(weights @ features + offset)
    information = (features * photos * chance * (1 - chance)) @ features.T + np.diag(spread**-2.0)
    return weights, np.linalg.inv(information).astype(np.float64)
