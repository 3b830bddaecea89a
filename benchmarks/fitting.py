"""The little statistics that the calibrations need."""

from typing import Any

import numpy as np


def fit_logistic(x: Any, y: Any, ridge: float = 0.3, balanced: bool = True) -> list[float]:
    """Newton's method. The first column of `x` is the constant, and is not shrunk."""
    share = np.where(y, 0.5 / y.mean(), 0.5 / (1 - y.mean())) if balanced else np.ones(len(y))
    shrink = np.diag([0.0] + [ridge] * (x.shape[1] - 1))
    weights = np.zeros(x.shape[1])
    for _ in range(50):
        p = 1 / (1 + np.exp(-x @ weights))
        gradient = x.T @ (share * (p - y)) + shrink @ weights
        weights -= np.linalg.solve((x.T * share * p * (1 - p)) @ x + shrink, gradient)
    return [round(float(weight), 2) for weight in weights]


def balanced_accuracy(truth: Any, guess: Any) -> float:
    return float((guess[truth].mean() + (~guess[~truth]).mean()) / 2)
