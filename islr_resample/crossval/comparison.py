"""Candidates on the same splits: which is best, and whether two of them really differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ..checks import check_choice, check_confidence_level
from ..display import Axes, describe, draw_interval, get_axes
from .cross_validate import CVResult, fold_values, standard_error_of
from .measures import loss_label
from .splits import Splits

RULES = ("min", "one_se")
SMALLEST_PVALUE = 1e-300  # In place of 0, which would claim certainty.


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
            raise ValueError(
                "A single split gives one difference and no standard error. Use k-fold or repeats."
            )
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
