"""Cross-validate several candidates on the same splits, and choose among them.

The two calls come first, with the grid of candidates and their order of complexity. Their result,
`Comparison`, follows with its two rules: the one-standard-error rule and the corrected t test.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from ..checks import check_choice, check_confidence_level
from ..display import Axes, describe, draw_interval, get_axes
from .cross_validate import CVResult, evaluate, fold_values, standard_error_of
from .inputs import Features, check_estimators, check_inputs
from .measures import LossLike, Scoring, loss_label
from .splits import CV, Splits, make_outer_splits

RULES = ("min", "one_se")
SMALLEST_PVALUE = 1e-300  # In place of 0, which would claim certainty.
MAX_CANDIDATES = 100_000

# The one-standard-error rule must know which candidates are simpler. For each package of
# estimators, here are the parameters whose smaller values are simpler, and then those whose larger
# values are. One name can point opposite ways in two packages. "" is any package.
DIRECTIONS = {
    "": (
        "degree max_depth max_leaf_nodes num_leaves n_estimators n_components n_knots n_bins "
        "max_features n_features_to_select n_nonzero_coefs n_clusters hidden_layer_sizes",
        "min_samples_leaf min_samples_split min_impurity_decrease min_weight_fraction_leaf "
        "ccp_alpha l2_regularization reg_alpha reg_lambda min_child_weight min_child_samples "
        "n_neighbors min_df min_split_gain var_smoothing shrink_threshold reg_param",
    ),
    "sklearn.linear_model": ("C", "alpha"),
    "sklearn.svm": ("C gamma", "epsilon"),
    "sklearn.kernel_": ("gamma", "alpha"),
    "sklearn.gaussian_process": ("", "alpha"),
    "sklearn.neighbors": ("", "radius"),
    "sklearn.ensemble": ("max_iter learning_rate", ""),
    "sklearn.neural_network": ("", "alpha"),
    "sklearn.naive_bayes": ("", "alpha"),
    "sklearn.discriminant_analysis": ("", "shrinkage"),
    "sklearn.feature_selection": ("k percentile alpha", "threshold"),
    "xgboost": ("learning_rate", "gamma"),
    "lightgbm": ("learning_rate", ""),
}
# For these, None, "all" and -1 mean no limit, which is the most complex value.
LIMITS = {"max_depth", "max_leaf_nodes", "max_features", "n_components", "k"}
# For these, a whole number is a count and a float is a share, so the two cannot be compared.
COUNT_OR_SHARE = {"min_samples_leaf", "min_samples_split", "max_features", "n_components", "min_df"}

Simpler = str | Mapping[str, str | None] | None


def compare(
    estimators: Mapping[object, BaseEstimator],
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
) -> "Comparison":
    """Cross-validate several models on the same splits.

    Parameters
    ----------
    estimators : dict of name to estimator
        All regressors or all classifiers. The one-standard-error rule takes the first as simplest.
    X, y, cv, groups, times, sample_weight, loss, scoring, method, n_jobs
        As in `cross_validate`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import islr_resample as rs
    >>> auto = rs.datasets.load_auto()
    >>> models = {"line": rs.PolynomialRegression(1), "curve": rs.PolynomialRegression(2)}
    >>> rs.compare(models, auto["horsepower"], auto["mpg"]).best()
    'curve'
    """
    if not isinstance(estimators, Mapping):
        raise TypeError("compare takes a dict of names and estimators: {'name': estimator, ...}.")
    models = [each["model"] for each in list_grid({"model": m} for m in estimators.values())]
    data = check_inputs(models, X, y, groups, times, sample_weight, loss, scoring)
    results = evaluate(models, *make_outer_splits(cv, data, X, y), method, n_jobs)
    return Comparison(list(estimators), results, "model", data.by, partial(range, len(models)))


def validation_curve(
    estimator: BaseEstimator,
    X: Features,
    y: ArrayLike,
    *,
    param_name: str,
    param_range: Iterable[object],
    simpler: str | None = None,
    cv: CV = 10,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    loss: LossLike = None,
    scoring: Scoring = None,
    method: str = "auto",
    n_jobs: int | None = None,
) -> "Comparison":
    """Cross-validate one estimator at each value of a parameter, on the same splits.

    Parameters
    ----------
    estimator, X, y
        As in `cross_validate`.
    param_name : str
        The parameter to vary; ``"step__parameter"`` in a Pipeline.
    param_range : iterable
        Its values, in any order.
    simpler : {"smaller", "larger"}, optional
        Which values give the simpler model, for the one-standard-error rule. It is known for
        common parameters, such as ``degree``, ``alpha``, ``C``, ``n_neighbors`` and ``max_depth``.
    cv, groups, times, sample_weight, loss, scoring, method, n_jobs
        As in `cross_validate`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import islr_resample as rs
    >>> auto = rs.datasets.load_auto()
    >>> rs.validation_curve(
    ...     rs.PolynomialRegression(), auto["horsepower"], auto["mpg"],
    ...     param_name="degree", param_range=[1, 2, 3], cv=rs.LeaveOneOut(),
    ... ).errors.round(4)
    array([24.2315, 19.2482, 19.335 ])
    """
    if isinstance(param_range, str) or not isinstance(param_range, Iterable):
        raise TypeError(f"param_range must be a list of values, not {param_range!r}.")
    grid = list_grid({param_name: value} for value in param_range)
    models = with_settings(estimator, grid)
    complexity = order_by_complexity(models, grid, simpler)
    data = check_inputs(models, X, y, groups, times, sample_weight, loss, scoring)
    results = evaluate(models, *make_outer_splits(cv, data, X, y), method, n_jobs)
    return Comparison([each[param_name] for each in grid], results, param_name, data.by, complexity)


def list_grid(grid: Iterable[Mapping[str, object]]) -> list[dict[str, object]]:
    """List a grid's settings, refusing too many. NumPy's numbers become Python's own."""
    listed = list(islice(grid, MAX_CANDIDATES + 1))
    if not listed:
        raise ValueError("There are no candidates to compare. Give at least one.")
    if len(listed) > MAX_CANDIDATES:
        raise ValueError(f"A grid is limited to {MAX_CANDIDATES:,} candidates. Use a coarser one.")
    return [{k: v.item() if isinstance(v, np.generic) else v for k, v in s.items()} for s in listed]


def with_settings(estimator: BaseEstimator, grid: list[dict[str, object]]) -> list[BaseEstimator]:
    """Return a version of the estimator for each of the settings.

    To clone it for each can take longer than a shortcut's whole cross-validation. So where they
    can, the versions share their unchanged parts. That is safe, since every fit is to a clone.
    It also lets the shortcuts see that steps are equal when they hold a lambda, which has no value
    to compare.
    """
    if not hasattr(type(estimator), "get_params"):
        check_estimators([estimator])  # It will say what is wrong.
    kind, own, names = type(estimator), estimator.get_params(deep=False), set().union(*grid)
    if names <= own.keys():
        return [kind(**own | settings) for settings in grid]
    if kind is Pipeline:
        *earlier, (name, last) = estimator.steps
        if all(key.startswith(f"{name}__") for key in names):
            inner = [{key.removeprefix(f"{name}__"): v for key, v in s.items()} for s in grid]
            lasts = with_settings(last, inner)
            return [Pipeline(**own | {"steps": [*earlier, (name, model)]}) for model in lasts]
    return [clone(estimator).set_params(**clone(settings, safe=False)) for settings in grid]


def order_by_complexity(
    models: Sequence[BaseEstimator], grid: Sequence[Mapping[str, object]], simpler: Simpler
) -> Callable[[], list[list[float]]]:
    """Return a function that gives each candidate a key, which is smaller for simpler ones.

    That function refuses a grid whose order is unknown. Only the one-standard-error rule calls it,
    so such a grid can still be used without the rule.
    """
    names = sorted(set().union(*grid))
    if not isinstance(simpler, Mapping):
        simpler = dict.fromkeys(names, simpler) if simpler else {}
    for name, direction in simpler.items():
        check_choice("A key of simpler", name, names)
        if direction is not None:
            check_choice("simpler", direction, ("smaller", "larger"))
    directions: dict = {name: direction for name, direction in simpler.items() if direction}
    for name in set(names) - set(simpler):
        path, _, parameter = name.rpartition("__")
        model = next(m for m, settings in zip(models, grid, strict=True) if name in settings)
        owner: type = type(model.get_params()[path] if path else model)
        directions[name] = _known_direction(owner, parameter)
    if min(map(len, grid)) < len(names):  # With a list of grids, a candidate leaves some unset.
        grid = [{name: model.get_params().get(name) for name in names} for model in models]
    return partial(_complexity, grid, directions)


def _complexity(grid: Sequence[Mapping[str, object]], directions: dict) -> list[list[float]]:
    keys: list[list[float]] = [[] for _ in grid]
    for name in sorted(directions):
        parameter, values = name.rpartition("__")[2], [settings.get(name) for settings in grid]
        if len({repr(value) for value in values}) == 1:
            continue
        sizes = [_size(parameter, value) for value in values]
        is_mixed = parameter in COUNT_OR_SHARE and {int, float} <= {*map(type, values)}
        if is_mixed or any(map(math.isnan, sizes)):
            raise ValueError(
                f"The one-standard-error rule cannot order the values of {name} by size. Give "
                "numbers of one kind, or use compare, with the simplest model first. In "
                f"nested_cv, simpler={{{name!r}: None}} leaves this parameter out of the order."
            )
        if directions[name] is None:
            raise ValueError(
                f"The one-standard-error rule needs to know which values of {name} give the "
                "simpler model. Pass simpler='smaller' or simpler='larger' with the grid."
            )
        for key, size in zip(keys, sizes, strict=True):
            key.append(size if directions[name] == "smaller" else -size)
    return keys


@cache
def _known_direction(owner: type, parameter: str) -> str | None:
    for kind in owner.__mro__:
        for package, (smaller, larger) in DIRECTIONS.items():
            if kind.__module__.startswith(package) and parameter in f"{smaller} {larger}".split():
                return "smaller" if parameter in smaller.split() else "larger"
    return None


def _size(parameter: str, value: object) -> float:
    """Return a value as a number to order by, or NaN. Layers and ranges count by their sum."""
    if parameter in LIMITS and isinstance(value, str | int | None) and value in (None, "all", -1):
        return math.inf
    if isinstance(value, tuple | list):
        return sum(_size(parameter, part) for part in value)
    return float(value) if isinstance(value, Real) else math.nan


def one_standard_error_rule(errors: np.ndarray, standard_errors: list, complexity: Sequence) -> int:
    """Return the simplest candidate whose error is within one standard error of the lowest."""
    candidates = range(len(errors))
    best = min(candidates, key=lambda i: (errors[i], complexity[i]))
    good_enough = [i for i in candidates if errors[i] <= errors[best] + standard_errors[best]]
    return min(good_enough, key=lambda i: (complexity[i], errors[i]))


def corrected_t_test(differences: np.ndarray, splits: Splits) -> tuple[float, float, float]:
    """Return the mean of the folds' differences, its standard error and the two-sided p-value.

    Folds share training rows, so Nadeau and Bengio add n_test / n_train to the usual 1 / k.
    """
    k, mean = len(differences), float(differences.mean())
    overlap = splits.test_sizes.mean() / splits.train_sizes.mean()
    standard_error = float(np.sqrt((1 / k + overlap) * differences.var(ddof=1)))
    if standard_error > 1e-9 * abs(mean):
        pvalue = 2 * stdtr(k - 1, -abs(mean) / standard_error)
        return mean, standard_error, float(max(pvalue, SMALLEST_PVALUE))
    if mean == 0:
        return 0.0, 0.0, 1.0
    # Every fold gave the same difference, so t would be infinite. All that this really shows is the
    # same sign in every fold. Take the sign test's p-value, and a standard error to match it.
    n_folds = k if splits.n_repeats == k else k // splits.n_repeats
    pvalue = max(2.0 ** (1 - n_folds), SMALLEST_PVALUE)
    return mean, abs(mean / stdtrit(k - 1, pvalue / 2)), pvalue


@dataclass(frozen=True, repr=False)
class Difference:
    """Candidate a minus candidate b, by Nadeau and Bengio's corrected t test.

    Attributes
    ----------
    estimate : float
        The mean over folds of a's error (or score) minus b's.
    interval : (float, float)
        A confidence interval for it.
    pvalue : float
        The two-sided p-value for no difference.
    measure : str
        The name of the loss or the scorer.

    Examples
    --------
    >>> import islr_resample as rs
    >>> data = rs.datasets.make_quadratic(200)
    >>> models = {"line": rs.PolynomialRegression(1), "curve": rs.PolynomialRegression(2)}
    >>> rs.compare(models, data.X, data.y).difference("line", "curve").pvalue < 0.05
    True
    """

    label: str
    estimate: float
    interval: tuple[float, float]
    pvalue: float
    confidence_level: float
    measure: str

    def to_frame(self) -> pd.DataFrame:
        """Return a table of one row."""
        values = [[self.estimate, *self.interval, self.pvalue]]
        return pd.DataFrame(values, [self.label], ["estimate", "low", "high", "pvalue"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the estimate and its interval beside zero, and return the axes."""
        ax = draw_interval(ax, self.label, self.estimate, self.interval)
        ax.axvline(0, color="C6")
        level = f"{self.confidence_level:.0%}"
        ax.set_xlabel(f"Difference in {self.measure}, with its {level} interval")
        return ax

    def __repr__(self) -> str:
        return describe(self, "label", "measure", "estimate", "interval", "pvalue")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Candidates cross-validated on the same splits. ``result[candidate]`` is a `CVResult`.

    Attributes
    ----------
    candidates : list
        The parameter values or the models' names, in the order given.
    results : list of CVResult
        One for each candidate.
    param_name : str
        What the candidates are: the parameter's name, or ``"model"``.
    by : str
        What ranks them by default: the first scorer, unless `loss` was given; else ``"error"``.

    Examples
    --------
    >>> import islr_resample as rs
    >>> auto = rs.datasets.load_auto()
    >>> curve = rs.validation_curve(
    ...     rs.PolynomialRegression(), auto["horsepower"], auto["mpg"],
    ...     param_name="degree", param_range=range(1, 11), cv=rs.LeaveOneOut(),
    ... )
    >>> curve.best(), curve.best("one_se"), round(curve[2].error, 4)
    (7, 2, 19.2482)
    """

    candidates: list[Any]
    results: list[CVResult]
    param_name: str
    by: str
    _complexity: Callable[[], Sequence]  # Gives a key for each candidate, smaller if it is simpler.

    @property
    def errors(self) -> np.ndarray:
        """Each candidate's error, in the order given."""
        return np.array([result.error for result in self.results])

    @property
    def method(self) -> str:
        """The methods by which the errors were found; see `CVResult`."""
        return ", ".join(dict.fromkeys(result.method for result in self.results))

    def __getitem__(self, candidate: Any) -> CVResult:
        for known, result in zip(self.candidates, self.results, strict=True):
            is_array = isinstance(known, np.ndarray) or isinstance(candidate, np.ndarray)
            if np.array_equal(known, candidate) if is_array else known == candidate:
                return result
        raise KeyError(f"{candidate!r} is not among the candidates {self.candidates}.")

    def __iter__(self) -> Iterator[Any]:
        return iter(self.candidates)

    def __len__(self) -> int:
        return len(self.candidates)

    def best(self, rule: str = "min", *, by: str | None = None) -> Any:
        """Return the best candidate.

        Parameters
        ----------
        rule : {"min", "one_se"}, default "min"
            ``"min"`` takes the best and, of several that tie, the first. ``"one_se"`` takes the
            simplest candidate within one standard error of the best.
        by : str, optional
            A name from `scoring`, whose mean over folds is to be largest, or ``"error"``, which
            is to be smallest. By default the first scorer, unless `loss` was given.
        """
        check_choice("rule", rule, RULES)
        by = by or self.by
        # Minus a score ranks like an error.
        errors = self._means(by) * (1 if by == "error" else -1)
        if rule == "min":
            return self.candidates[int(errors.argmin())]
        margins = [standard_error_of(result, by) for result in self.results]
        if margins[0] is None:
            raise ValueError(
                "The one-standard-error rule needs several folds: a single split, even if "
                "repeated, has no standard error. Use k-fold, or rule='min'."
            )
        return self.candidates[one_standard_error_rule(errors, margins, self._complexity())]

    def difference(
        self, a: object, b: object, *, by: str | None = None, confidence_level: float = 0.95
    ) -> Difference:
        """Test whether two candidates differ, allowing for the training rows that folds share.

        Parameters
        ----------
        a, b : candidates
            The estimate is a's value minus b's. Smaller errors are better, and larger scores.
        by : str, optional
            The measure, as in `best`.
        confidence_level : float, default 0.95
            The level of the interval.
        """
        check_confidence_level(confidence_level)
        by, splits = by or self.by, self[a].splits
        if len(splits) < 2:
            raise ValueError("A single split gives no standard error. Use k-fold, or repeat it.")
        differences = fold_values(self[a], by) - fold_values(self[b], by)
        estimate, standard_error, pvalue = corrected_t_test(differences, splits)
        margin = float(stdtrit(len(splits) - 1, (1 + confidence_level) / 2) * standard_error)
        interval, measure = (estimate - margin, estimate + margin), self._name(by)
        return Difference(f"{a} - {b}", estimate, interval, pvalue, confidence_level, measure)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each candidate: its error, any standard error, and its mean scores."""
        columns = {"error": self.errors}
        if self.results[0].standard_error is not None:
            columns["standard_error"] = np.array([r.standard_error for r in self.results])
        for name in self.results[0].scores:
            columns[name] = self._means(name)
        index = pd.Index(self.candidates, name=self.param_name, tupleize_cols=False)
        return pd.DataFrame(columns, index=index)

    def plot(self, ax: Axes | None = None, *, by: str | None = None) -> Axes:
        """Draw the measure `by`, as in `best`, with bars of one standard error; return the axes."""
        by = by or self.by
        means, margins = self._means(by), [standard_error_of(r, by) for r in self.results]
        ax, bars = get_axes(ax), None if margins[0] is None else np.array(margins)
        label = loss_label(self._name(by)) if by == "error" else by
        label += "" if bars is None else " ± 1 SE"
        if all(isinstance(c, Real) and not isinstance(c, bool) for c in self.candidates):
            order = np.argsort(self.candidates)
            values, bars = np.array(self.candidates)[order], None if bars is None else bars[order]
            ax.errorbar(values, means[order], bars, fmt="o-", capsize=3, elinewidth=1)
            ax.set(xlabel=self.param_name, ylabel=label)
            if 0 < 100 * values[0] <= values[-1]:
                ax.set_xscale("log")
            elif values.dtype.kind == "i":
                ax.locator_params(axis="x", integer=True)
        else:
            ax.errorbar(means, range(len(self)), xerr=bars, fmt="o", capsize=3)
            ax.set_yticks(range(len(self)), map(str, self.candidates), parse_math=False)
            ax.set(xlabel=label, ylabel=self.param_name, ylim=(len(self) - 0.5, -0.5))
        return ax

    def _means(self, by: str) -> np.ndarray:
        if by == "error":
            return self.errors
        return np.array([fold_values(result, by).mean() for result in self.results])

    def _name(self, by: str) -> str:
        return self.results[0].loss if by == "error" else by

    def __repr__(self) -> str:
        word, pick = ("lowest", min) if self.by == "error" else ("highest", max)
        return (
            f"Comparison({len(self)} candidates, {word} {self._name(self.by)} "
            f"{pick(self._means(self.by)):.6g} at {self.param_name}={self.best()!r})"
        )
