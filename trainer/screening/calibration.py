"""From standardised evidence to a probability, for each combination of drawings."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.float64]

_SHARED_SD = 2.0
_OWN_SD = 0.1
"""The weights rise and fall together freely, but each leaves its share only on evidence."""
_INTERCEPT_SD = 10.0
_NEWTON_STEPS = 25


@dataclass(frozen=True, eq=False)
class Calibration:
    """A Bayesian logistic regression on an intercept and (tasks × 2) pieces of evidence."""

    present: tuple[bool, ...]
    weights: Array
    covariance: Array

    def probability(self, evidence: Array, offset: Array) -> Array:
        return expit(_design(evidence) @ self.weights + offset)


def combinations(tasks: int) -> list[tuple[bool, ...]]:
    """Every choice of one or more drawings, the full set first."""
    return list(product((True, False), repeat=tasks))[:-1]


def calibrate(
    evidence: Array, offset: Array, impaired: Array, present: tuple[bool, ...], encoder_share: float
) -> Calibration:
    """`evidence` (people, tasks, 2) must come from models that did not see these people.

    `offset` is each person's log-odds from faults, whose weight is set and not learnt. Evidence
    that the data would count in a person's favour is dropped.
    """
    shares = np.r_[0, np.outer(present, [1 - encoder_share, encoder_share]).ravel()]
    used = np.r_[True, shares[1:] > 0]
    while True:
        weights, covariance = np.zeros(len(used)), np.zeros((len(used), len(used)))
        fitted = _posterior(_design(evidence)[:, used], offset, impaired, shares[used])
        weights[used], covariance[np.ix_(used, used)] = fitted
        if weights[1:].min() >= 0:
            return Calibration(present, weights, covariance)
        used[1 + weights[1:].argmin()] = False


def _posterior(x: Array, offset: Array, impaired: Array, shares: Array) -> tuple[Array, Array]:
    own = np.r_[_INTERCEPT_SD, np.full(len(shares) - 1, _OWN_SD)]
    prior = np.linalg.inv(_SHARED_SD**2 * np.outer(shares, shares) + np.diag(own**2))
    fitted = np.zeros(len(shares))
    for _ in range(_NEWTON_STEPS):
        p = expit(x @ fitted + offset)
        curvature = (x.T * p * (1 - p)) @ x + prior
        step = np.linalg.solve(curvature, x.T @ (impaired - p) - prior @ fitted)
        fitted += step / max(1, np.abs(step).max())
    return fitted, np.linalg.inv(curvature)


def _design(evidence: Array) -> Array:
    return np.column_stack([np.ones(len(evidence)), evidence.reshape(len(evidence), -1)])
