"""The loop of cross-validation: for each split, fit and predict; then average the losses.

The validation set, leave-one-out, k-fold and forward chaining all run this loop, and differ only in
their splits. A call goes through this file from top to bottom. On the way, inputs.py checks the
arguments, splits.py draws the splits, and measures.py judges the predictions.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import starmap
from typing import NamedTuple

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ..checks import check_choice, warn
from ..display import Axes, describe, get_axes
from ..parallel import run_tasks
from . import measures
from .estimators import Fit, fit_context, fit_copy, predict_outputs, rank_warning
from .inputs import Data, Features, check_inputs
from .measures import LossLike, Outputs, Scoring
from .splits import CV, Splits, make_outer_splits

# The folder shortcuts/ only saves time. Without it, the loop below gives the same answers.
if HAS_SHORTCUTS := find_spec(f"{__package__}.shortcuts") is not None:
    from .shortcuts import take_shortcuts


class Job(NamedTuple):
    """One fit to make: which estimator, on which training rows, and for which test rows."""

    estimator: BaseEstimator
    train: np.ndarray
    test: np.ndarray
    place: str  # Names the fit in an error message, as in "fold 3 of 10".
    # Checking an estimator's parameters and rank is slow, so we do it only in its first fit.
    is_first_fit: bool = True


def cross_validate(
    estimator: BaseEstimator,
    X: Features,
    y: ArrayLike,
    *,
    cv: CV = 10,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    loss: LossLike = None,
    scoring: Scoring = None,
    method: str = "auto",
    n_jobs: int | None = None,
) -> "CVResult":
    """Estimate an estimator's error on new data, by testing it on rows that it was not fitted to.

    Parameters
    ----------
    estimator : scikit-learn estimator or Pipeline
        It is copied for each fit and left unchanged.
    X : array-like, DataFrame or sparse matrix of shape (n, p) or (n,)
        The predictors, or a precomputed kernel of shape (n, n).
    y : array-like of shape (n,) or (n, 1)
        The response, or the class labels.
    cv : int, splitter or iterable of (train, test) index pairs, default 10
        A number gives that many shuffled folds, the same on every call: stratified for a
        classifier, and with groups kept whole. With `times` it gives that many forward splits.
    groups : array-like of shape (n,), optional
        Rows with the same label never fall on both sides of a split.
    times : array-like of shape (n,), optional
        A date or number for each row, in any order. Training rows then always precede test rows,
        and rows of one time stay together.
    sample_weight : array-like of shape (n,), optional
        Weights of 0 or more, for the fit (a Pipeline's last step), the error and the scores.
    loss : str or callable, optional
        ``"squared_error"`` (the default for a regressor), ``"absolute_error"``,
        ``"misclassification"`` (the default for a classifier), ``"log_loss"``, ``"brier"``, or
        ``loss(y_true, y_pred)`` returning one loss per row. For a classifier, that function gets
        predicted labels. To judge probabilities in a way of your own, use `scoring`.
    scoring : str, scorer, or list or dict of them, optional
        Scikit-learn's scorers, to compute on each fold: names such as ``"roc_auc"``, or results
        of ``make_scorer``. Unless `loss` is given, the first one ranks candidates.
    method : {"auto", "plain"}, default "auto"
        ``"plain"`` refits for every split. ``"auto"`` takes a shortcut where one gives the same
        answer: for least squares, ridge, nearest neighbours, ensembles and Pipelines.
    n_jobs : int, optional
        The number of joblib workers. It changes no result, provided that a random estimator has
        its own ``random_state``.

    Returns
    -------
    CVResult

    Raises
    ------
    ValueError
        If the splits leak, a score is undefined on some fold, y has missing values, or an integer
        `cv` would shuffle rows that have a time index or a column of dates.

    Examples
    --------
    >>> import islr_resample as rs
    >>> auto = rs.datasets.load_auto()
    >>> model = rs.PolynomialRegression(degree=2)
    >>> rs.cross_validate(model, auto["horsepower"], auto["mpg"], cv=rs.LeaveOneOut())
    CVResult(error=19.2482, loss='squared_error', splits=392, method='leverage')
    """
    data = check_inputs([estimator], X, y, groups, times, sample_weight, loss, scoring)
    data, splits = make_outer_splits(cv, data, X, y)
    return evaluate([estimator], data, splits, method, n_jobs)[0]


def evaluate(
    estimators: Sequence[BaseEstimator], data: Data, splits: Splits, method: str, n_jobs: int | None
) -> list["CVResult"]:
    """Cross-validate each estimator on the same splits."""
    check_choice("method", method, ("auto", "plain"))
    # fits[i][split] will hold what estimator i predicted for the test rows of that split. A
    # shortcut may solve a range of splits together. Their predictions are then stored end to end,
    # under the first of them.
    fits: list[dict[int, Fit]] = [{} for _ in estimators]
    needs_fit = np.ones((len(estimators), len(splits)), dtype=bool)

    if method == "auto" and HAS_SHORTCUTS:
        for i, solved, fit in take_shortcuts(estimators, data, splits, n_jobs):
            fits[i][solved.start] = fit
            needs_fit[i, solved.start : solved.stop] = False

    def make_job(split: int, i: int) -> Job:
        place = splits.name(split) + (f", candidate {i + 1}" if len(estimators) > 1 else "")
        # argmax finds the first split that this estimator needs, which sets `is_first_fit`.
        return Job(estimators[i], *splits.pair(split), place, split == needs_fit[i].argmax())

    if needs_fit.any():  # Whatever no shortcut has solved is fitted in the ordinary way.
        remaining = np.argwhere(needs_fit.T).tolist()  # Pairs (split, i), one split after another.
        done = run_jobs(starmap(make_job, remaining), len(remaining), data, n_jobs)
        for (split, i), fit in zip(remaining, done, strict=True):
            fits[i][split] = fit
    truth = data.y[splits.tested]
    return [summarise(by_split, truth, data, splits) for by_split in fits]


def run_jobs(jobs: Iterable[Job], total: int, data: Data, n_jobs: int | None) -> Iterator[Fit]:
    """Yield the result of each job in turn, computed here or by joblib's workers."""
    work = partial(fit_and_predict, data, sklearn.get_config())
    for fit in run_tasks(work, jobs, total=total, n_jobs=n_jobs, unit="fit"):
        if fit.warning:
            warn(fit.warning)
        yield fit


def fit_and_predict(data: Data, config: dict[str, object], job: Job) -> Fit:
    """Fit the estimator to the training rows of one split, and predict the test rows."""
    train, test = job.train, job.test
    # A model may overwrite what it is given, so each use of the rows gets a new copy of them.
    copy_X_train, copy_X_test = partial(data.take, train, train), partial(data.take, test, train)
    with fit_context(job.place, config, check_parameters=job.is_first_fit):
        model = fit_copy(job.estimator, copy_X_train(), data.y[train], data, train)
        outputs = predict_outputs(model, copy_X_test, data)
        scores = {
            name: score.call(model, copy_X_test(), data.y[test], data.weights_of(test))
            for name, score in data.scores.items()
            if score.needs_model
        }
        warning = rank_warning(model, copy_X_train) if job.is_first_fit else ""
        return Fit(outputs, scores=scores, warning=warning)


def summarise(fits: dict[int, Fit], truth: np.ndarray, data: Data, splits: Splits) -> "CVResult":
    """Compare one estimator's held-out predictions with the `truth`: y at the tested rows."""
    in_order, weights = sorted(fits), data.weights_of(splits.tested)
    outputs = measures.join_outputs([fits[j].outputs for j in in_order])
    error, losses = data.mean_loss(splits.tested, truth, outputs)
    scores = {}
    for name, score in data.scores.items():
        if score.needs_model:
            scores[name] = np.array([fits[j].scores[name] for j in in_order], dtype=float)
        else:
            scores[name] = score.by_fold(truth, outputs, weights, splits.bounds)
        if not np.isfinite(scores[name]).all():
            fold = splits.name(int(np.isfinite(scores[name]).argmin()))
            raise ValueError(f"scoring={name!r} is undefined in {fold}. Try fewer folds.")
    # The splits may have been solved in different ways. Report a named shortcut if any split used
    # one. Failing that, report "shared", which means that a Pipeline's earlier steps were fitted
    # once for all the candidates and the last step as usual. Otherwise report "plain".
    method = max((fit.method for fit in fits.values()), key=lambda m: (m != "plain", m != "shared"))
    return CVResult(error, data.loss_name, scores, method, splits, outputs, truth, weights, losses)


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
        return measures.fold_means(row_losses(self), self.weights, self.splits.bounds)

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
        ax.set(xlabel="Fold", ylabel=measures.loss_label(self.loss))
        ax.legend()
        return ax

    def __repr__(self) -> str:
        scores = {name: fold_values(self, name).mean() for name in self.scores}
        how = {"loss": self.loss, "splits": len(self.splits), "method": self.method}
        return describe(self, "error", **scores | how)


def row_losses(result: CVResult) -> np.ndarray:
    """Return the loss of each held-out prediction, lined up with `splits.tested`."""
    stored = result.stored_losses
    return measures.squared_error(result.truth, result.outputs) if stored is None else stored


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
