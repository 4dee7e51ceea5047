"""A confidence interval for prediction error, after Bates, Hastie and Tibshirani (2024).

Each fold in turn plays the part of new data. We cross-validate on the other folds alone, and see
how far that estimate lands from the error on the fold set aside. Part of the distance is there only
because the fold is small. The rest is the uncertainty of cross-validation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit
from sklearn.base import BaseEstimator

from ..checks import check_confidence_level, check_count
from ..display import Axes, describe, draw_interval
from ..parallel import with_progress
from .cross_validate import CVResult, evaluate, row_losses
from .inputs import Data, Features, check_inputs
from .measures import FROM_A_LOSS, LOSSES, LossLike, Scoring, fold_means, loss_label
from .splits import Splits, refuse_dates
from .splitters import KFold, Seed, class_codes, count_classes


@dataclass(frozen=True, repr=False)
class ErrorInterval:
    """An interval for the error or score, on new data, of the model fitted to all the rows.

    It unpacks as ``low, high``.

    Attributes
    ----------
    estimate : float
        The cross-validated error or score, corrected for training on fewer rows.
    low, high : float
        The limits.
    standard_error : float
        The estimated root mean squared distance between `estimate` and the true error.
    naive_standard_error : float
        The standard error if held-out losses were independent.
    loss : str
        The name of the loss or score.
    is_score : bool
        Whether it is a score, so that larger is better.

    Examples
    --------
    >>> import islr_resample as rs
    >>> data = rs.datasets.make_quadratic(100)
    >>> result = rs.error_interval(rs.PolynomialRegression(2), data.X, data.y, n_repeats=5)
    >>> result.standard_error >= result.naive_standard_error
    True
    """

    estimate: float
    low: float
    high: float
    standard_error: float
    naive_standard_error: float
    confidence_level: float
    loss: str
    is_score: bool

    @property
    def interval(self) -> tuple[float, float]:
        """The limits, as a pair."""
        return self.low, self.high

    def __iter__(self) -> Iterator[float]:
        return iter(self.interval)

    def to_frame(self) -> pd.DataFrame:
        """Return a table of one row."""
        return pd.DataFrame([vars(self)]).set_index("loss").drop(columns="is_score")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the estimate and its interval, and return the axes."""
        ax = draw_interval(ax, f"{self.confidence_level:.0%}", self.estimate, self.interval)
        ax.set(xlabel=self.loss if self.is_score else loss_label(self.loss), ylabel="Confidence")
        return ax

    def __repr__(self) -> str:
        return describe(self, "loss", "estimate", "low", "high", "confidence_level")


class Repeat(NamedTuple):
    """What one random partition into folds shows. The interval comes from their average."""

    outer: float  # The estimate of ordinary cross-validation.
    inner: float  # The estimate from all folds but one, averaged over the one set aside.
    squared_distance: float  # Between that inner estimate and the result on the fold set aside.
    fold_noise: float  # The part of that distance which comes from the fold's being small.
    naive_variance: float  # The variance of `outer`, if held-out rows were independent.
    second_moment: float  # With the fourth, it gives the kurtosis.
    fourth_moment: float
    floor: float  # The range of the loss or score, judged from its values.
    ceiling: float
    size_bias: float = 0  # How much higher a score comes out on a fold than on plenty of rows.
    class_variance: float = 0  # The variance that stratifying hides, by fixing the classes' shares.


def error_interval(
    estimator: BaseEstimator,
    X: Features,
    y: ArrayLike,
    *,
    confidence_level: float = 0.95,
    cv: int = 10,
    n_repeats: int | None = None,
    groups: ArrayLike | None = None,
    times: None = None,
    sample_weight: ArrayLike | None = None,
    loss: LossLike = None,
    scoring: Scoring = None,
    method: str = "auto",
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> ErrorInterval:
    """Give a confidence interval for the error, or a score, of the model fitted to all your rows.

    The rows, or the groups, must be independent.

    Parameters
    ----------
    estimator, X, y
        As in `cross_validate`. A search, such as ``GridSearchCV``, is tuned afresh in every fit.
    confidence_level : float, default 0.95
        The level of the interval.
    cv : int, default 10
        The number of folds, k, at least 3. They are stratified only for a classifier's score
        that needs whole folds, such as AUC.
    n_repeats : int, optional
        The number of random partitions: by default 50, or 10 with `scoring`. Each costs
        k(k + 1)/2 fits.
    groups, sample_weight, loss, method, n_jobs
        As in `cross_validate`.
    times : None
        Refused, since the folds are random. So are a time index and a column of dates, unless you
        pass `groups`.
    scoring : str or scorer, optional
        One score to use in place of a loss: a name such as ``"roc_auc"``, or from ``make_scorer``.
    rng : int, Generator or None, default 0
        The seed of the partitions.

    Returns
    -------
    ErrorInterval

    Notes
    -----
    The estimate and standard error are those of Bates, Hastie and Tibshirani, "Cross-validation:
    what does it estimate and how well does it do it?" (2024), extended to groups, weights and
    scores. The limits use Student's t, on fewer degrees of freedom where the losses have heavy
    tails. They are Wilson's for a rate or a score from 0 to 1, and otherwise on the log scale,
    unless the loss can be negative.

    Examples
    --------
    >>> import islr_resample as rs
    >>> auto = rs.datasets.load_auto()
    >>> low, high = rs.error_interval(rs.PolynomialRegression(2), auto["horsepower"], auto["mpg"])
    >>> round(low), round(high)
    (15, 24)
    """
    check_confidence_level(confidence_level)
    check_count("cv, the number of folds that error_interval draws,", cv, 3, 500)
    refuse_dates("error_interval", X, y, groups, times)
    data = check_inputs([estimator], X, y, groups, None, sample_weight, loss, scoring)
    k, name = int(cv), data.by if data.scores else data.loss_name
    # A unit is what is independent of the rest: a group, or else a single row.
    units = np.arange(len(data.y)) if data.groups is None else data.groups
    n = units.max() + 1
    _check_supported(data, n, k)
    best_score = None
    if data.scores and data.scores[name].known_as in FROM_A_LOSS:
        # Accuracy, for one, is 1 minus the error rate. Work with the loss, and convert at the end.
        best_score, loss_name = FROM_A_LOSS[data.scores[name].known_as]
        data = replace(data, loss=LOSSES[loss_name], scores={})
    stratify = bool(data.scores) and data.classes is not None
    if stratify:  # The rarest class then limits what can be known.
        n = np.count_nonzero(count_classes(units, class_codes(data.y)), axis=0).min()

    n_repeats = (50 if scoring is None else 10) if n_repeats is None else n_repeats
    splitter = KFold(k, stratify=stratify, n_repeats=n_repeats, rng=rng)
    tests = splitter._iter_test_indices(data.y, data.y, data.groups)

    def one_repeat(_: int) -> Repeat:
        """Hold out each of k new folds, and then each pair of them.

        A fit without folds i and j serves twice: as an inner fit of outer fold i, tested on j, and
        the other way round. So `pieces` cuts the rows that the splits test into single folds.
        """
        folds = list(islice(tests, k))
        pieces = Splits.from_tests(len(data.y), [*folds, *chain(*combinations(folds, 2))])
        bounds = np.r_[pieces.bounds[:k], pieces.bounds[k::2]]
        splits = replace(pieces, bounds=bounds, n_repeats=len(bounds) - 1)
        for score in data.scores.values():
            score.check_folds(data.y, pieces.tested, pieces.bounds[: k + 1])
        (result,) = evaluate([estimator], data, splits, method, n_jobs)
        summarise = _summarise_scores if data.scores else _summarise_losses
        return summarise(result, data, pieces.bounds, units[splits.tested], k)

    repeats = map(one_repeat, range(n_repeats))
    # If any repeat finds no floor or no ceiling, the mean of that is infinite too.
    mean = Repeat(*np.mean(list(with_progress(repeats, total=n_repeats, unit="repeat")), axis=0))

    # The inner fits have one fold less to learn from, which shows what one fold more would bring.
    estimate = mean.outer - (k - 2) / k * (mean.inner - mean.outer) - mean.size_bias
    variance = (mean.squared_distance - mean.fold_noise) * (k - 1) / k
    variance = np.clip(variance, mean.naive_variance, k * mean.naive_variance)
    error, naive = np.sqrt(np.add([variance, mean.naive_variance], mean.class_variance)).tolist()

    excess = mean.fourth_moment / mean.second_moment**2 - 3 if mean.second_moment else 0
    # A score's kurtosis is that of folds, in which n/k units have averaged most of it away.
    df = _degrees_of_freedom(n, excess * (n / k if data.scores else 1))
    t = stdtrit(df, (1 + confidence_level) / 2)
    estimate, low, high = _limits(mean, estimate, error, t, n).tolist()
    if best_score is not None:
        estimate, low, high = best_score - estimate, best_score - high, best_score - low
    is_score = scoring is not None
    return ErrorInterval(estimate, low, high, error, naive, confidence_level, name, is_score)


def _check_supported(data: Data, n_units: int, k: int) -> None:
    if len(data.scores) > (data.by != "error"):
        raise ValueError("error_interval takes one measure: pass either loss or a single scoring.")
    if any(score.needs_model for score in data.scores.values()):
        raise ValueError(
            "error_interval scores stored predictions, so scoring must be a name or come from "
            "make_scorer, and read predict or predict_proba if there are more than two classes."
        )
    if data.weights is not None and not data.weights.all():
        raise ValueError("error_interval needs a sample_weight above 0. Drop the rows of weight 0.")
    if n_units < 2 * k:
        raise ValueError(
            f"{k} folds need {2 * k} {'rows' if data.groups is None else 'groups'}, two for "
            f"each fold's variance, not {n_units}. Lower cv."
        )


def _inner_results(values: np.ndarray, weights: Any, bounds: np.ndarray, k: int) -> tuple[Any, Any]:
    """Return a `Repeat`'s `inner` and `squared_distance`, from the value on each tested fold.

    The first k values are from the outer fits. For each fold set aside, the inner estimate is the
    mean of the inner fits' values on the other folds.
    """
    set_aside = [fold for i, j in combinations(range(k), 2) for fold in (j, i)]
    totals = np.add.reduceat(weights, bounds[:-1])[k:]
    inner = np.bincount(set_aside, values[k:] * totals) / np.bincount(set_aside, totals)
    return inner.mean(), np.mean((inner - values[:k]) ** 2)


def _summarise_losses(result: CVResult, data: Data, bounds: Any, units: Any, k: int) -> Repeat:
    """Take a fold's noise from the spread of its losses. Arrays line up with the tested rows."""
    losses, n = row_losses(result), len(data.y)  # The first n are from the outer fits.
    weights = np.ones(len(losses)) if result.weights is None else result.weights
    spans = [*map(result.splits.span, range(k)), slice(n)]
    *by_fold, overall = (_influence(losses[span], units[span], weights[span]) for span in spans)
    is_rate = data.classes is not None and ((losses == 0) | (losses == 1)).all()
    return Repeat(
        np.average(losses[:n], weights=weights[:n]),
        *_inner_results(fold_means(losses, weights, bounds), weights, bounds, k),
        np.mean([fold @ fold for fold in by_fold]),
        overall @ overall,
        second_moment=0 if is_rate else np.mean(overall**2),  # Wilson's limits need no kurtosis.
        fourth_moment=np.mean((overall**2) ** 2),
        floor=0 if losses.min() >= 0 else -np.inf,
        ceiling=1 if is_rate else np.inf,
    )


def _summarise_scores(result: CVResult, data: Data, bounds: Any, units: Any, k: int) -> Repeat:
    """Take a fold's noise from how far the same fit's scores on two folds differ."""
    ((name, score),), y, n = data.scores.items(), result.truth, len(data.y)
    weights = np.ones(len(y)) if result.weights is None else result.weights

    def score_each(parts: list[np.ndarray]) -> np.ndarray:
        at, ends = np.concatenate(parts), np.cumsum([0, *map(len, parts)])
        given = None if data.weights is None else weights[at]
        values = score.by_fold(y[at], result.outputs.take(at), given, ends)
        if not np.isfinite(values).all():
            raise ValueError(f"scoring={name!r} is undefined in some folds. Lower cv.")
        return values

    folds = np.split(np.arange(len(y)), bounds[1:-1])
    scores = score_each(folds)
    outer, pairs = scores[:k], scores[k:].reshape(-1, 2)
    noise = pairs.var(axis=1, ddof=1).mean()
    # Doubling a class's rows in the test fold shows how the score depends on that class's share.
    effects = np.zeros(n)
    for label in [] if data.classes is None else data.classes:
        doubled = score_each([np.r_[fold, fold[y[fold] == label]] for fold in folds[:k]])
        share = np.average(y[:n] == label, weights=weights[:n])
        effects[y[:n] == label] = np.mean(doubled - outer) * (1 + share) / share
    lowest, highest = scores.min(), scores.max().round(12)
    return Repeat(
        outer.mean(),
        *_inner_results(scores, weights, bounds, k),
        noise,
        noise / k,
        second_moment=outer.var(),
        fourth_moment=np.mean((outer - outer.mean()) ** 4),
        floor=0 if lowest >= 0 else -np.inf,
        ceiling=0 if lowest < 0 and highest <= 0 else 1 if highest <= 1 else np.inf,
        # Such a bias halves as the rows double, as they do from one fold to a pair of folds.
        size_bias=2 * (pairs.mean() - result.scores[name][k:].mean()),
        class_variance=np.sum(_influence(effects, units[:n], weights[:n]) ** 2),
    )


def _influence(values: np.ndarray, units: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return how far each unit moves the mean. The squares add up to the variance of that mean."""
    shares = weights / weights.sum()
    sums = np.bincount(units, shares * (values - shares @ values))[np.bincount(units) > 0]
    return sums * np.sqrt(len(sums) / (len(sums) - 1))


def _degrees_of_freedom(n: int, excess_kurtosis: float) -> float:
    """Return how well n values fix their own variance: n - 1 if normal, less if heavy-tailed.

    This is Satterthwaite's rule, with two constants set by simulation. Excess kurtosis counts
    1.5 times, since samples understate it, and it takes the result no lower than 4.
    """
    if_normal = max(n - 1, 1)
    return max(1 / (1 / if_normal + 1.5 * max(excess_kurtosis, 0) / (2 * n)), min(if_normal, 4))


def _limits(mean: Repeat, estimate: float, error: float, t: float, n: int) -> np.ndarray:
    """Return the estimate and its limits, which reach further on the side away from a bound.

    Near a bound, such as an error of 0, the standard error shrinks too, so t of them each way
    would fall short. `n` counts the independent units.
    """
    floor, ceiling = mean.floor, np.ceil(mean.ceiling)
    observed, sides = np.clip(mean.outer, floor, ceiling), np.array([0, -1, 1])
    # The correction for bias extrapolates, so it may go only half way to a bound.
    estimate = np.clip(estimate, (observed + floor) / 2, (observed + ceiling) / 2)
    if (floor, ceiling) == (0, 1):
        # Wilson's interval, for the number of trials that would give this standard error.
        c = t**2 * (error**2 / (observed * (1 - observed)) if 0 < observed < 1 else 1 / n)
        margin = np.sqrt(c * estimate * (1 - estimate) + c**2 / 4)
        return np.where(sides, (estimate + c / 2 + sides * margin) / (1 + c), estimate).clip(0, 1)
    bound = floor if np.isfinite(floor) else ceiling
    if np.isinf(bound) or observed == bound:
        return (estimate + sides * t * error).clip(floor, ceiling)
    # The log scale. A relative error above 1 comes from a few wild fits, and is not compounded.
    relative = error / abs(observed - bound)
    factor = np.exp(t * min(relative, 1)) * max(relative, 1)
    return bound + (estimate - bound) * factor ** (sides * np.sign(observed - bound))
