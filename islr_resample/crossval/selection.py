"""Cross-validate several candidates on the same splits, to choose among them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from ..checks import check_choice
from .comparison import Comparison
from .cross_validate import evaluate
from .inputs import Features, check_estimators, check_inputs
from .measures import LossLike, Scoring
from .splits import CV, make_outer_splits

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
) -> Comparison:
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
) -> Comparison:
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
