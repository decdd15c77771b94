"""Platt scaling. Balanced batches and bin weights leave the probabilities too high."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

_LEAST_SLOPE = 0.01
"""A network that does no better than chance is flattened, and never turned round."""
_NEAREST = 1e-6


class Scaling(NamedTuple):
    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def fitted(cls, held_out: pd.DataFrame) -> "Scaling":
        log_odds, impaired = _log_odds(held_out), held_out["target"]
        weights = np.full(len(held_out), 1 / held_out["repeat"].nunique())
        line = LogisticRegression().fit(log_odds[:, None], impaired, weights)
        if line.coef_.item() < _LEAST_SLOPE:
            return cls(_LEAST_SLOPE, float(logit(impaired.mean()) - _LEAST_SLOPE * log_odds.mean()))
        return cls(line.coef_.item(), line.intercept_.item())

    def applied(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        return expit(self.slope * _log_odds(rows) + self.shift)


def scaled_without_them(held_out: pd.DataFrame) -> pd.DataFrame:
    """The predictions, each fold's scaled by the other folds of its repeat."""
    folds = [
        rows.assign(prediction=Scaling.fitted(repeat.drop(rows.index)).applied(rows))
        for _, repeat in held_out.groupby("repeat")
        for _, rows in repeat.groupby("fold")
    ]
    return pd.concat(folds)


def _log_odds(rows: pd.DataFrame) -> NDArray[np.float64]:
    return logit(rows["prediction"].to_numpy().clip(_NEAREST, 1 - _NEAREST))
