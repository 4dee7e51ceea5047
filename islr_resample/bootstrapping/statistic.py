"""Call the user's function on resamples, and collect what it returns as rows of floats."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..parallel import run_tasks
from .data import ROWS_PER_BATCH, Batch, Data, Table, batch_size, split_range

Function = Callable[..., Any]
# A float, an array or a Series: whatever the statistic returns.
Value = Any

MOST_RESAMPLES = 10**7
MOST_VALUES = 2 * 10**8  # Resamples times the statistic's components: 1.6 GB.


class Shortcut(NamedTuple):
    """A faster way to draw replicates, which have the same distribution as those of the loop."""

    name: str
    replicates: Callable[[int, Any], np.ndarray]  # Takes their number, and a FastGenerator.
    # Returns how far leaving out each unit moves the estimate. None if that needs the loop.
    jackknife: Callable[[], np.ndarray] | None = None


class Statistic:
    """The user's function, with its `data` and its `estimate` on them.

    Whatever the function returns is held as a flat array, whose entries are called *components*.
    `restore` gives such arrays their `shape` back, and the `names` of a Series.
    """

    n_jobs: int | None = None
    # How the replicates are computed. "plain" and "batched" both call the function once for each
    # resample, in `on_batch`; "batched" only draws the rows of many resamples together.
    # "vectorized" calls it once for a whole batch, in `along_axis`. Any other name is a shortcut's.
    method = "batched"

    def __init__(self, function: Function, data: Data, name: str = "statistic") -> None:
        if not callable(function):
            raise TypeError(f"{name} must be a function, such as np.mean, not {function!r}.")
        self.function, self.data, self.name = function, data, name
        _reuse_memory()
        # The estimate comes from a batch of one resample, which has every row once, in order.
        value = function(*(resamples[0] for resamples in data.take(np.arange(data.n)[None])))
        self.shape = self._checked_shape(value)
        self.names = value.index.copy() if checks.is_pandas(value) else None
        self.estimate = self._flatten(value)
        self.check_finite(self.estimate[None], "the data")

    def on_batch(self, batch: Batch, labels: np.ndarray | None = None) -> np.ndarray:
        """Return the statistic of each resample in a batch.

        This is the loop of the bootstrap, the jackknife and the permutation test alike. A check may
        pass `labels`, to choose what the rows' clusters are called.
        """
        _reuse_memory()  # Again, in case this is a worker process.
        values = []
        for resample in zip(*self.data.take(batch, labels), strict=True):
            value = self.function(*resample)
            values.append(self._flatten(value) if self.shape else value)
        return np.array(values, dtype=float).reshape(len(batch), len(self.estimate))

    def along_axis(self, batch: Batch) -> np.ndarray:
        """Do what `on_batch` does in one call, on matrices that have one resample in each row."""
        if isinstance(batch, list):  # Resamples of different lengths make no matrix.
            return self.on_batch(batch)
        matrices = (np.asarray(s.values).take(rows) for s, rows in self.data.rows_by_sample(batch))
        values = np.array(self.function(*matrices, axis=-1), dtype=float)
        return values.reshape(len(self.estimate), len(batch)).T

    def on_resamples(self, choose_rows: Callable[[range], Batch], count: int) -> np.ndarray:
        """Return the statistic of `count` resamples, with one resample in each row.

        ``choose_rows(range(10, 20))`` gives the rows of resamples 10 to 19. It is called in this
        process, on batches whose size ignores `n_jobs`, so workers cannot change the result.
        """
        # The loop gets about 16 batches or more, of at most 64 resamples, so that workers can share
        # them and a progress bar can move.
        size = min(math.ceil(count / 16), 64, batch_size(self.data.n))
        if self.method == "vectorized":
            # Each call has a fixed cost, so make the batches large. Leave two for workers to share.
            size = min(math.ceil(count / 2), 2 * batch_size(self.data.n))
        compute = self.along_axis if self.method == "vectorized" else self.on_batch
        pieces = split_range(count, size)
        batches = map(choose_rows, pieces)
        try:
            done = run_tasks(compute, batches, total=len(pieces), n_jobs=self.n_jobs, unit="batch")
            return np.concatenate(list(done))
        except Exception as error:
            error.add_note(f"The {self.name} worked on the data, but failed on a resample of them.")
            raise

    def attempt(self, rows: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
        """Return the statistic of rows that a check has chosen, quietly: NaN if it fails."""
        with warnings.catch_warnings(action="ignore"):
            try:
                return self.on_batch([rows], labels)[0]
            except Exception:
                return np.full_like(self.estimate, np.nan)

    def is_changed_by(self, rows: np.ndarray, labels: np.ndarray | None = None) -> bool:
        """Tell whether reordering or relabelling the rows moves the estimate beyond rounding."""
        if not (change := np.abs(self.attempt(rows, labels) - self.estimate)).any():
            return False
        # Leaving a row out shows how large a real change is, in this statistic's units.
        real_change = np.nan_to_num(np.abs(self.attempt(rows[1:]) - self.estimate), posinf=0)
        rounding = 1e-3 * real_change + 1e-12 * np.abs(self.estimate).max()
        return not (change <= rounding).all()

    def is_unrepeatable(self) -> bool:
        """Tell whether the data no longer give the estimate, in a few tries.

        The function may draw random numbers, or read a variable that has changed since then.
        """
        labels = self.data.clusters.codes if self.data.clusters else None
        # A random statistic may repeat a value by luck. A vectorized one has already given the
        # same values twice, in the trial of its `axis`.
        n_tries = 1 if self.method == "vectorized" else 4
        return any(self.is_changed_by(np.arange(self.data.n), labels) for _ in range(n_tries))

    def restore(self, values: np.ndarray) -> Value:
        """Turn flat components back into what the function returns: a float, array or Series.

        Given a row of components for each resample, it returns an array or a DataFrame.
        """
        if self.names is None:
            shaped = values.reshape(values.shape[:-1] + self.shape).copy()
            return shaped if shaped.ndim else float(shaped)
        import pandas as pd

        if values.ndim == 1:
            return pd.Series(values, index=self.names, copy=True)
        return pd.DataFrame(values, columns=self.names, copy=True)

    def check_count(self, n_resamples: int) -> None:
        """Refuse too few resamples, or more than memory should be asked to hold."""
        most = min(MOST_RESAMPLES, MOST_VALUES // len(self.estimate))
        checks.check_count("n_resamples", n_resamples, 2, most)

    def check_finite(self, values: np.ndarray, where: str, advice: str = "") -> None:
        """Refuse NaN and infinity, saying how often they arose and where the data hold any."""
        if np.isfinite(values).all():
            return
        bad = np.flatnonzero(~np.isfinite(values).all(axis=1))
        if len(values) > 1:
            where = f"{len(bad)} of {len(values)} {where}, first on number {bad[0]} (from 0)"
        problem = f"The {self.name} is not finite (NaN or infinite) on {where}."
        self._refuse_gaps(problem)
        raise ValueError(f"{problem} Look for a division by zero.{advice}")

    def describe_contrast(self) -> str | None:
        """Say which group `mean_difference` subtracts from which; None for any other statistic."""
        if self.function is not mean_difference:
            return None
        names, group = two_groups(self.data.samples[0].values)
        return f"{names[1]} (n={group.sum()}) minus {names[0]} (n={len(group) - group.sum()})"

    def _flatten(self, value: Value) -> np.ndarray:
        if self.names is not None:
            # Match by label, because value_counts and the like reorder them on each resample.
            if not value.index.equals(self.names) and value.index.isin(self.names).all():
                value = value.reindex(self.names)
            if not value.index.equals(self.names):
                raise ValueError(f"The {self.name} must return the same labels every time.")
            value = value.to_numpy(float, na_value=np.nan)
        flat = np.array(value, dtype=float)
        if flat.shape != self.shape:
            raise ValueError(
                f"The {self.name} must return the same shape every time, but gave {self.shape} "
                f"and then {flat.shape}."
            )
        return flat.ravel()

    def _checked_shape(self, value: Value) -> tuple[int, ...]:
        """Return the shape of `value`, or refuse it if it is not made of real numbers."""
        if checks.is_pandas(value) and value.ndim == 2:
            raise TypeError(f"The {self.name} returned a DataFrame. Return its .stack() instead.")
        with suppress(TypeError, ValueError):
            if value is not None and np.size(value) and np.asarray(value).dtype.kind not in "cmMSU":
                # A Series can turn pandas' missing value into NaN, which an array cannot.
                return (value if checks.is_pandas(value) else np.array(value)).astype(float).shape
        problem = f"The {self.name} must return a real number, or an array or Series of them"
        self._refuse_gaps(f"{problem}, not {value!r}.")
        raise TypeError(f"{problem}, not {value!r}.")

    def _refuse_gaps(self, problem: str) -> None:
        """If the data hold NaN or infinity, raise an error that gives them as the cause."""
        for i, sample in enumerate(self.data.samples):
            texts = np.frompyfunc(str, 1, 1)(np.asarray(sample.values, dtype=object))
            is_gap = np.isin(texts, ["nan", "inf", "-inf", "None", "<NA>"])
            name = f"data[{i}]" if len(self.data.samples) > 1 else "data"
            checks.refuse_rows(is_gap, f"{problem} {name} is NaN or infinite", "Drop or fill them.")


def mean_difference(labels: Table, y: Table) -> float:
    """Return the mean of y under the second label, in sorted order, minus that under the first.

    This is the statistic of an A/B test. `permutation_test` and `bootstrap` have a shortcut for
    it, and their results name the two groups in `contrast`.

    Parameters
    ----------
    labels : array-like of shape (n,)
        Each row's group, of which there are two: 0 and 1, or "control" and "treatment". A pandas
        categorical sorts in the order of its categories.
    y : array-like of shape (n,)
        The outcome.

    Returns
    -------
    float

    Examples
    --------
    >>> import islr_resample as rs
    >>> data = ["old", "new", "old", "new", "old"], [5, 1, 7, 3, 6]
    >>> rs.mean_difference(*data)
    4.0
    >>> rs.permutation_test(data, rs.mean_difference).contrast
    'old (n=3) minus new (n=2)'
    """
    checks.check_same_index({"labels": labels, "y": y})
    group, values = two_groups(labels)[1], np.asarray(checks.gaps_as_nan(y), dtype=float)
    if values.shape != group.shape:
        raise ValueError(f"y needs one number for each of {len(group)} labels, not {values.shape}.")
    values = values - values[np.abs(values).argmin()]  # So that a large offset costs no digits.
    return float(values[group == 1].mean() - values[group == 0].mean())


def two_groups(labels: Table) -> tuple[np.ndarray, np.ndarray]:
    """Return the two labels in order, and for each row 0 if it has the first, and otherwise 1."""
    names, group = checks.label_codes("labels", labels)
    if len(names) != 2:
        raise ValueError(
            f"mean_difference needs two different labels, not {len(names)}. The labels come first, "
            "then y. In a bootstrap, Strata(labels) keeps both in every resample."
        )
    categories = getattr(getattr(labels, "dtype", None), "categories", None)
    is_reversed = categories is not None and np.diff(categories.get_indexer(names)) < 0
    return (names[::-1], 1 - group) if is_reversed else (names, group)


def unwrap(function: Function) -> tuple[Function, dict[str, Any]]:
    """Return the function inside a ``functools.partial``, and the options that it fixes."""
    if type(function) is partial and not function.args:
        return function.func, function.keywords
    return function, {}


@cache
def _reuse_memory() -> None:
    """Allocate and free one large array, once, so that batches reuse their memory.

    On Linux, the allocator hands freed memory back to the system until it has seen a block this
    large. Fetching it again for every batch can take three times as long as the arithmetic.
    """
    np.empty(32 * ROWS_PER_BATCH)
