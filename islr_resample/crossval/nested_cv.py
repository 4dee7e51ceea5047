"""Nested cross-validation: an outer loop assesses a choice that an inner loop makes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.model_selection import ParameterGrid

from ..checks import check_choice
from .cross_validate import CVResult, Job, evaluate, run_jobs, summarise
from .estimators import fit_context, fit_copy
from .inputs import Data, Features, check_inputs
from .measures import LossLike, Scoring, make_scores
from .selection import RULES, Comparison, Simpler, list_grid, order_by_complexity, with_settings
from .splits import CV, Splits, make_inner_splits, make_outer_splits, with_times_if_forward


@dataclass(frozen=True, repr=False, eq=False)
class NestedCVResult(CVResult):
    """The cross-validated error of a whole procedure: tune, then fit. Extends `CVResult`.

    Attributes
    ----------
    chosen : list of dict
        The parameters that the inner loop chose, for each outer fold.

    Examples
    --------
    >>> import islr_resample as rs
    >>> data, grid = rs.datasets.make_quadratic(200), {"degree": [1, 2]}
    >>> result = rs.nested_cv(rs.PolynomialRegression(), data.X, data.y, param_grid=grid, cv=2)
    >>> result.chosen, result.estimator
    ([{'degree': 2}, {'degree': 2}], PolynomialRegression(degree=2))
    """

    chosen: list[dict[str, object]]
    _choose: Callable[[Data], tuple[int, BaseEstimator]]  # The inner loop.
    _final_data: Data

    @cached_property
    def estimator(self) -> BaseEstimator:
        """The model to use: tuned the same way on all the rows, and fitted to them on first use.

        If the outer splits train on a sliding window of times, it too uses the latest such window.
        """
        data = self._final_data
        rows = np.arange(len(data.y)) if data.times is None else data.times.argsort(kind="stable")
        with fit_context("the final fit", get_config()):
            return fit_copy(self._choose(data)[1], data.take(rows, rows), data.y[rows], data, rows)

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each outer fold: its error, scores and parameters."""
        folds = super().to_frame()
        return pd.concat([folds, pd.DataFrame(self.chosen, index=folds.index)], axis=1)


def nested_cv(
    estimator: BaseEstimator,
    X: Features,
    y: ArrayLike,
    *,
    param_grid: Mapping[str, Iterable] | Sequence[Mapping[str, Iterable]],
    cv: CV = 5,
    inner_cv: CV = 5,
    rule: str = "min",
    by: str | None = None,
    simpler: Simpler = None,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    loss: LossLike = None,
    scoring: Scoring = None,
    method: str = "auto",
    n_jobs: int | None = None,
) -> NestedCVResult:
    """Estimate the error of tuning and then fitting, by tuning afresh inside every training set.

    Parameters
    ----------
    estimator, X, y
        As in `cross_validate`.
    param_grid : dict of str to list, or list of such dicts
        The candidates, as for ``GridSearchCV``: names in alphabetical order, the last varying
        fastest.
    cv : int, splitter or iterable of index pairs, default 5
        The outer splits, which assess.
    inner_cv : int or splitter, default 5
        The splits of each training set, which choose. A number keeps groups whole, and chains
        forward, with the same gap, if the outer splits do. It is lowered for a training set
        with too few groups or times.
    rule, by
        How to choose, as in `Comparison.best`.
    simpler : str or dict, optional
        As in `validation_curve`; or a dict of that for each parameter, with None for one that has
        no order. Parameters count in alphabetical order, and the better candidate wins a tie.
    groups, times, sample_weight, loss, scoring, method, n_jobs
        As in `cross_validate`.

    Returns
    -------
    NestedCVResult

    Examples
    --------
    >>> import islr_resample as rs
    >>> data, grid = rs.datasets.make_quadratic(200), {"degree": range(1, 9)}
    >>> model = rs.PolynomialRegression()
    >>> result = rs.nested_cv(model, data.X, data.y, param_grid=grid, rule="one_se")
    >>> [settings["degree"] for settings in result.chosen]
    [2, 2, 2, 2, 2]
    """
    check_choice("rule", rule, RULES)
    grid = list_grid(ParameterGrid(param_grid))
    models = with_settings(estimator, grid)
    complexity = order_by_complexity(models, grid, simpler)
    if rule == "one_se":
        complexity()  # Refuse an unknown order before the long work.
    data = check_inputs(models, X, y, groups, times, sample_weight, loss, scoring)
    if by not in (None, "error", *data.scores):
        is_weighted = data.weights is not None
        data = replace(data, scores=data.scores | make_scores(by, data.classes, is_weighted))
    data, splits = make_outer_splits(cv, replace(data, by=by or data.by), X, y)
    if data.times is None:
        # Without dates, the outer splits may still go forward through the rows, or the groups.
        order = np.arange(len(data.y)) if data.groups is None else pd.factorize(data.groups)[0]
        data = with_times_if_forward(replace(data, times_were_found=True), order, splits)
    inner_cv = list(inner_cv) if isinstance(inner_cv, Iterator) else inner_cv
    # The final fit comes later, so it needs copies that the user cannot change in the meantime.
    choose = partial(_inner_loop, deepcopy(models), complexity, inner_cv, rule, method, n_jobs)
    final_data, chosen = data.subset(_final_rows(cv, data, splits)), []

    def tune(split: int) -> Job:
        """Choose a candidate without the test rows of an outer split. The usual loop fits it."""
        (train, test), place = splits.pair(split), f"outer {splits.name(split)}"
        with fit_context(place, get_config()):
            best, model = choose(data.subset(train))
        chosen.append(dict(grid[best]))
        return Job(model, train, test, place)

    # The workers are busy with the inner loop, so the outer fits are made here.
    fits = run_jobs(map(tune, range(len(splits))), len(splits), data, n_jobs=1)
    result = summarise(dict(enumerate(fits)), data.y[splits.tested], data, splits)
    return NestedCVResult(**vars(result), chosen=chosen, _choose=choose, _final_data=final_data)


def _inner_loop(
    models: list, complexity: Callable, cv: CV, rule: str, method: str, n_jobs: Any, data: Data
) -> tuple[int, BaseEstimator]:
    """Cross-validate every candidate on these rows, and return the best, after its position."""
    data = replace(data, scores={name: s for name, s in data.scores.items() if name == data.by})
    results = evaluate(models, data, make_inner_splits(cv, data), method, n_jobs)
    return Comparison([*enumerate(models)], results, "candidate", data.by, complexity).best(rule)


def _final_rows(cv: CV, data: Data, splits: Splits) -> np.ndarray:
    """Return the rows for the final model: all, or as many of the latest times as a split gets."""
    if data.times is None:
        return np.arange(len(data.y))
    first, last = (data.times[splits.pair(split)[0]] for split in (0, len(splits) - 1))
    has_slid = last.min() > first.min()
    window = len(np.unique(last)) if has_slid else getattr(cv, "max_train_size", None)
    return np.flatnonzero(data.times > data.times.max() - (window or np.inf))
