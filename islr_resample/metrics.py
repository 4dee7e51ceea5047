"""Scikit-learn's common metrics in plain NumPy, since its checks can outlast a fit or a resample.

Most metrics are a formula on a few totals: of a loss, or of the confusion table's margins. Both
families use that. Cross-validation adds the totals up by fold, and the bootstrap by resample.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

# Takes the number of rows and each variable's total, for several samples, and gives their values.
Formula = Callable[[np.ndarray, np.ndarray], np.ndarray]
# What to add up, with one variable in each row and a column for each row of data; and the formula.
Totals = tuple[np.ndarray, Formula]

LARGEST_TABLE = 2**25  # Numbers: 256 MB.
_EPS = np.finfo(float).eps

# Each row's loss, from the true value and the prediction.
LOSSES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "mean_squared_error": lambda y, p: (y - p) ** 2,
    "root_mean_squared_error": lambda y, p: (y - p) ** 2,
    "brier_score_loss": lambda y, p: ((y == y.max()) - p) ** 2,
    "mean_absolute_error": lambda y, p: np.abs(y - p),
    "mean_absolute_percentage_error": lambda y, p: np.abs(y - p) / np.abs(y).clip(_EPS),
    "log_loss": lambda y, p: -np.log(np.where(y == y.max(), p, 1 - p).clip(_EPS, 1 - _EPS)),
}
# Each class's score is its hits over a mix of its true and predicted counts. This is F's beta.
BETAS = {"precision_score": 0.0, "f1_score": 1.0, "recall_score": np.inf, "fbeta_score": np.nan}
CONFUSION = {*BETAS, "accuracy_score", "zero_one_loss", "balanced_accuracy_score"}


def metric_name(function: Callable) -> str:
    """Name the function if it is one of scikit-learn's metrics, without importing those."""
    name = getattr(function, "__name__", "")
    return name if getattr(sys.modules.get("sklearn.metrics"), name, None) is function else ""


def as_totals(name: str, y: Any, predicted: Any, options: dict, undefined: float) -> Totals | None:
    """Write a metric as a formula on totals. Return None if we do not know it, or its `options`.

    `undefined` is the score of a class that is never predicted, where scikit-learn would warn.
    """
    if name in CONFUSION:
        return _confusion(name, y, predicted, undefined, **options)
    if options or predicted.ndim > 1 or not {y.dtype.kind, predicted.dtype.kind} <= set("biuf"):
        return None
    y = y.astype(float, copy=False)
    if name in LOSSES:
        power = 0.5 if name.startswith("root") else 1
        return LOSSES[name](y, predicted)[None], lambda n, totals: (totals[0] / n) ** power
    if name != "r2_score":
        return None
    centred = y - np.median(y[:: 1 + len(y) // 256])  # A few hundred rows show where the middle is.
    return np.array([(y - predicted) ** 2, centred**2, centred]), _r2


def _r2(n: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Return R², or NaN where y varies so little that its spread is lost in rounding."""
    errors, squares, sums = totals
    spread = squares - sums**2 / n
    return 1 - errors / np.where(spread > 1e-6 * squares, spread, np.nan)


def _confusion(name: str, y: Any, predicted: Any, fill: float, **options: Any) -> Totals | None:
    if name in ("accuracy_score", "zero_one_loss"):
        counted = (y == predicted) == (name == "accuracy_score")
        return None if options else (counted[None].astype(float), lambda n, totals: totals[0] / n)
    classes, codes = np.unique(np.concatenate([y, predicted]), return_inverse=True)
    beta = options.pop("beta", BETAS.get(name, np.inf))
    average = options.pop("average", "binary" if name in BETAS else "balanced")
    positive, given = options.pop("pos_label", 1), options.pop("zero_division", "warn")
    wanted = np.flatnonzero((classes == positive) | (average != "binary"))
    if options or given not in ("warn", 0, 1) or not 0 < 3 * len(wanted) * len(y) <= LARGEST_TABLE:
        return None
    is_true, is_predicted = (each == wanted[:, None] for each in np.split(codes, 2))
    table = np.vstack([is_true & is_predicted, is_true, is_predicted]).astype(float)
    fill = fill if given == "warn" else given
    return table, partial(_class_scores, 1 / (1 + beta**2), average, fill)


def _class_scores(mix: float, average: Any, fill: float, n: Any, totals: np.ndarray) -> np.ndarray:
    hits, true, predicted = np.split(totals, 3)
    if average == "micro":
        return hits.sum(axis=0) / n
    counts = mix * predicted + (1 - mix) * true
    scores = np.divide(hits, counts, out=np.full_like(hits, fill), where=counts > 0)
    if average == "binary":
        return scores[0]
    if average is None:  # scikit-learn would return fewer scores where a class is absent.
        return np.where(true + predicted > 0, scores, np.nan)
    weights = {"macro": true + predicted > 0, "balanced": true > 0, "weighted": true}[average]
    return (scores * weights).sum(axis=0) / weights.sum(axis=0)


def area_under_roc(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Return the chance that a positive row outranks a negative one. A tie counts half.

    The last axis holds how many rows of each class have each score, from the lowest score up.
    """
    below = negatives.cumsum(axis=-1)
    pairs = np.vecdot(positives, below) - np.vecdot(positives, negatives) / 2
    with np.errstate(invalid="ignore"):
        return pairs / (below[..., -1] * positives.sum(axis=-1))
