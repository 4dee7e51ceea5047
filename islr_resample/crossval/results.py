"""The result of cross-validating one estimator."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..display import Axes, describe, get_axes
from .losses import Outputs, fold_means, loss_label, squared_error
from .splits import Splits


@dataclass(frozen=True, repr=False, eq=False)
class CVResult:
    """The cross-validated error of one estimator.

    Attributes
    ----------
    error : float
        The mean loss over all held-out predictions. Smaller is better.
    loss : str
        The name of the loss.
    scores : dict of str to ndarray
        For each scorer in `scoring`, one value per fold. Larger is better.
    method : str
        ``"plain"`` if every fold was refitted; otherwise the shortcut taken: ``"leverage"``,
        ``"gram"``, ``"kernel"``, ``"neighbors"``, ``"stages"`` or ``"shared"``.

    Examples
    --------
    >>> import islr_resample as rs
    >>> x, y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]
    >>> result = rs.cross_validate(rs.PolynomialRegression(), x, y, cv=rs.LeaveOneOut())
    >>> result.predictions.round(3)
    array([4.   , 3.143, 3.75 , 4.857, 5.5  ])
    """

    error: float
    loss: str
    scores: dict[str, np.ndarray]
    method: str
    splits: Splits
    # These four have an entry for each held-out prediction, in the order of `splits.tested`.
    outputs: Outputs
    truth: np.ndarray
    weights: np.ndarray | None
    stored_losses: np.ndarray | None  # May be None, so read it through `row_losses`.

    @cached_property
    def fold_errors(self) -> np.ndarray:
        """The mean loss in each fold. With unequal folds, their mean differs from `error`."""
        return fold_means(row_losses(self), self.weights, self.splits.bounds)

    @property
    def standard_error(self) -> float | None:
        """The SD of the fold errors over √k, averaged over repeats; None without several folds.

        It serves the one-standard-error rule. For a confidence interval, use `error_interval`,
        which allows for the training rows that the folds share.
        """
        return standard_error_of(self, "error")

    @cached_property
    def predictions(self) -> np.ndarray:
        """Each row's held-out prediction, with a column for each repeat; masked NaN if untested."""
        return self._by_row(self.outputs.predictions)

    @cached_property
    def probabilities(self) -> np.ndarray | None:
        """Like `predictions`, with a last axis of sorted classes; None unless a measure read them.

        Log loss, the Brier score and scorers such as ``"roc_auc"`` do.
        """
        values = self.outputs.probabilities
        return None if values is None else self._by_row(values)

    def _by_row(self, values: np.ndarray) -> np.ndarray:
        """Rearrange held-out values from the order of the splits into that of the rows."""
        splits = self.splits
        repeat_of_split = np.arange(len(splits)) // (len(splits) // splits.n_repeats)
        cells = splits.tested, np.repeat(repeat_of_split, splits.test_sizes)
        shape = (splits.n_rows, splits.n_repeats, *values.shape[1:])
        if len(values) == splits.n_rows * splits.n_repeats:
            table = np.empty(shape, values.dtype)
        else:
            # Untested rows are masked and also NaN. A metric that ignores the mask then raises an
            # error, where it would otherwise score those rows as if they had been predicted.
            gaps = np.full(shape, np.nan, float if values.dtype.kind in "biuf" else object)
            table = np.ma.array(gaps, mask=True, fill_value=np.nan)
        table[cells] = values
        return table[:, 0] if splits.n_repeats == 1 else table

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each fold: its sizes, error and scores."""
        splits = self.splits
        sizes = {"n_train": splits.train_sizes, "n_test": splits.test_sizes}
        folds = pd.RangeIndex(1, len(splits) + 1, name="fold")
        return pd.DataFrame(sizes | {"error": self.fold_errors} | self.scores, index=folds)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each fold's error and the overall error, and return the axes."""
        ax = get_axes(ax)
        ax.plot(np.arange(1, len(self.splits) + 1), self.fold_errors, "o", label="Fold")
        ax.axhline(self.error, color="C1", label="All held-out rows")
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel="Fold", ylabel=loss_label(self.loss))
        ax.legend()
        return ax

    def __repr__(self) -> str:
        scores = {name: fold_values(self, name).mean() for name in self.scores}
        how = {"loss": self.loss, "splits": len(self.splits), "method": self.method}
        return describe(self, "error", **scores | how)


def row_losses(result: CVResult) -> np.ndarray:
    """Return the loss of each held-out prediction, lined up with `splits.tested`."""
    stored = result.stored_losses
    return squared_error(result.truth, result.outputs) if stored is None else stored


def fold_values(result: CVResult, by: str) -> np.ndarray:
    """Return each fold's error or score, as values whose plain mean and spread can be used."""
    if by != "error" and by not in result.scores:
        raise ValueError(f"by={by!r} was not computed. Pass scoring={by!r} when cross-validating.")
    values = result.fold_errors if by == "error" else result.scores[by]
    if result.weights is None or len(result.weights) > len(values):
        return values
    # Under leave-one-out, a row's weight cancels in the mean of its fold. So scale each fold's
    # distance from the weighted mean by that weight, and the plain mean is the weighted one.
    mean = np.average(values, weights=result.weights)
    return mean + (values - mean) * result.weights / result.weights.mean()


def standard_error_of(result: CVResult, by: str) -> float | None:
    """Return the SD of the folds over √k, averaged over repeats; None if k is 1."""
    by_repeat = fold_values(result, by).reshape(result.splits.n_repeats, -1)
    k = by_repeat.shape[1]
    return None if k == 1 else float(by_repeat.std(axis=1, ddof=1).mean() / np.sqrt(k))
