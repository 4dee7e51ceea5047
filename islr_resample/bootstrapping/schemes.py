"""Resampling schemes: which rows make up a resample.

A scheme cuts the rows into *units*: single rows, clusters or blocks. The bootstrap draws units,
the jackknife leaves them out, and a permutation test shuffles their labels. A scheme may also sort
the units into *strata*, which they never leave.
"""

import copy
import math
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..checks import check_choice, check_count, find_dates, label_codes
from .data import Batch, Sample, Table

# With fewer blocks than this, every resample is nearly the series itself.
FEWEST_BLOCKS = 4
# The most calls of the statistic that are spent on choosing a block length.
MOST_CALLS_FOR_LENGTH = 1000


class FastGenerator(np.random.Generator):
    """A generator, seeded from the user's, whose `integers` is faster than NumPy's own.

    Drawing row numbers is much of a bootstrap's time. So this uses SFC64, NumPy's fastest source of
    random bits, and spends only 16 of them on a row number if there are few enough rows.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__(np.random.SFC64(rng.integers(2**63, size=2)))

    def integers(self, high: int, size: tuple[int, ...]) -> np.ndarray:  # type: ignore[override]
        # Each integer below `high` gets an equal share of the possible 16-bit or 32-bit words. The
        # few words that are left over are drawn again, so the result is exactly uniform.
        # Sixteen bits will do if fewer than 1 word in 32 is left over.
        bits = 16 if 2**16 % high < 2**11 else 32
        draws = self.words(math.prod(size), bits)
        if high < 2**bits:  # If they are equal, every word is already a row number.
            # A `high` of 1 would need the divisor 2**bits, which does not fit in a word.
            draws //= min(2**bits // high, 2**bits - 1)
            left_over = (draws >= high).nonzero()[0]
            if len(left_over):
                draws[left_over] = super().integers(high, size=len(left_over))
        return draws.astype(np.intp).reshape(size)

    def words(self, count: int, bits: int) -> np.ndarray:
        """Return `count` random unsigned integers of 16 or 32 bits."""
        return self.bit_generator.random_raw(count * bits // 64 + 1).view(f"u{bits // 8}")[:count]


class Groups:
    """Items sorted into groups. Item i is in group ``codes[i]``, and codes run 0, 1, 2, ..."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes, self.sizes = codes, np.bincount(codes)
        # The items of group g are members[starts[g] : starts[g] + sizes[g]].
        self.members = np.argsort(codes, kind="stable")
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.firsts = self.members[self.starts]

    def __len__(self) -> int:
        return len(self.sizes)

    def agree_on(self, values: np.ndarray) -> bool:
        """Tell whether, within every group, all the items have the same value."""
        return bool((values == values[self.firsts][self.codes]).all())

    def totals(self, table: np.ndarray) -> np.ndarray:
        """Add up each variable, a row of `table`, within each group."""
        return np.array([np.bincount(self.codes, variable) for variable in table])

    def join(self, chosen: np.ndarray) -> Batch:
        """For each row of group numbers in `chosen`, return those groups' items, end to end."""
        if self.sizes.min() == self.sizes.max():
            return self.members.reshape(len(self), -1).take(chosen, axis=0).reshape(len(chosen), -1)
        sizes = self.sizes[chosen]
        members = self.members.take(_join_runs(self.starts[chosen].ravel(), sizes.ravel()))
        return np.split(members, sizes.sum(axis=1).cumsum()[:-1])

    def number_copies(self, joined: np.ndarray) -> np.ndarray:
        """Label the items of the first group in `joined` 0, those of the next 1, and so on."""
        starts_a_group = self.firsts[self.codes[joined]] == joined
        return np.cumsum(starts_a_group) - 1


class Scheme:
    """Draw as many units as there are, with replacement, each from its own stratum.

    The user makes a scheme before it has seen the data. As with a scikit-learn estimator, `fit`
    then sets it up for them.
    """

    labels: dict[str, Table] = {}  # Any labels that the user gave it, as in {"Clusters": patient}.
    is_serial = False  # Whether neighbouring units depend on each other, as in a time series.
    # `fit` sets the rest.
    n: int  # The number of rows.
    parts: list[Any]  # The scheme of each independent sample. Usually there is only this one.
    units: Groups | None = None  # The rows of each unit; None if every row is a unit.
    strata: Groups | None = None  # The units of each stratum; None if there is only one.
    clusters: Groups | None = None  # Rows that stay together: a cluster, or one date of a panel.

    def fit(self, samples: list[Sample]) -> Self:
        """Return a copy that is set up for these paired samples, or refuse them."""
        fitted = copy.copy(self)
        fitted.n, fitted.parts = samples[0].n, [fitted]
        return fitted

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        """Return the row numbers of `count` resamples."""
        n, strata = self.n_units, self.strata
        if strata is None:
            return self.rows_of(rng.integers(n, size=(count, n)).astype(np.intp, copy=False))
        # For each unit, pick a random place among the members of its own stratum.
        offsets = (rng.random((count, n)) * strata.sizes[strata.codes]).astype(np.intp)
        return self.rows_of(strata.members.take(offsets + strata.starts[strata.codes]))

    def shuffle(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return `count` random orders of the units, in which each stays within its stratum."""
        if (strata := self.strata) is None:
            return rng.permuted(np.tile(np.arange(self.n_units), (count, 1)), axis=1)
        by_stratum = np.argsort(strata.codes + rng.random((count, self.n_units)), axis=1)
        return by_stratum[:, np.argsort(strata.members)]

    @property
    def n_units(self) -> int:
        """The number of units."""
        return self.n if self.units is None else len(self.units)

    def rows_of(self, chosen: np.ndarray) -> Batch:
        """Turn each row of unit numbers into the row numbers of a resample."""
        return chosen if self.units is None else self.units.join(chosen)

    def rows_in(self, units: np.ndarray) -> np.ndarray:
        """Return the row numbers of one resample, given its units."""
        return self.rows_of(units[None])[0]

    def units_by_stratum(self) -> list[np.ndarray]:
        """Return the units of each stratum."""
        if self.strata is None:
            return [np.arange(self.n_units)]
        return np.split(self.strata.members, self.strata.starts[1:])

    def _codes(self, argument: str, samples: list[Sample]) -> np.ndarray:
        """Number the labels that the user passed as `argument`, looking a column's name up."""
        labels = self.labels[argument]
        if isinstance(labels, str):
            columns = [c for sample in samples for c in sample.columns() + sample.index_levels()]
            if not (found := [column for column in columns if column.name == labels]):
                raise ValueError(f"The data have no column or index level named {labels!r}.")
            labels = found[0].values
        if len(labels) != samples[0].n:
            raise ValueError(f"{argument} needs one label for each of the {samples[0].n} rows.")
        return label_codes(argument, labels)[1]

    def __repr__(self) -> str:
        counts = {"clusters": self.units, "strata": self.strata}
        shown = [f"{len(groups)} {name}" for name, groups in counts.items() if groups]
        return f"{type(self).__name__}({', '.join(shown)})"


class Rows(Scheme):
    """Independent rows, drawn with replacement: the default scheme.

    Pass it to say that rows with dates are independent all the same.

    Examples
    --------
    >>> import numpy as np, pandas as pd, islr_resample as rs
    >>> draws = pd.Series([3, 41, 17, 8], pd.date_range("2024-01-06", periods=4, freq="W"))
    >>> rs.bootstrap(draws, np.mean, scheme=rs.Rows()).estimate
    17.25
    """


class Strata(Scheme):
    """Redraw each row from its own stratum, so that every stratum keeps its size and positions.

    Parameters
    ----------
    labels : array-like of shape (n,), or str
        Each row's stratum, or the name of the data's column or index level that holds it.

    Examples
    --------
    >>> import numpy as np, islr_resample as rs
    >>> scheme = rs.Strata(["a", "b", "a", "b"])
    >>> rs.bootstrap([1, 9, 1, 9], np.mean, scheme=scheme).standard_error
    0.0
    """

    def __init__(self, labels: Table) -> None:
        self.labels = {"Strata": labels}

    def fit(self, samples: list[Sample]) -> Self:
        fitted = super().fit(samples)
        fitted.strata = Groups(self._codes("Strata", samples))
        return fitted


class Clusters(Scheme):
    """Draw whole clusters with replacement, as many as there are, and pool their rows.

    A cluster that is drawn twice counts as two. So that a ``groupby`` keeps the copies apart, a
    column that holds the labels reaches the statistic as 0, 1, 2, ... in the order drawn.

    Parameters
    ----------
    labels : array-like of shape (n,), or str
        Each row's cluster, such as the patient or the firm, or the name of the data's column or
        index level that holds it.
    strata : array-like of shape (n,), or str, optional
        Each row's stratum, such as the arm of a trial. Clusters are drawn within each.

    Examples
    --------
    >>> import numpy as np, pandas as pd, islr_resample as rs
    >>> table = pd.DataFrame({"user": ["a", "a", "b", "b"], "y": [1, 3, 5, 7]})
    >>> result = rs.bootstrap(table, lambda t: t.y.mean(), scheme=rs.Clusters("user"), rng=0)
    >>> np.unique(result.bootstrap_distribution)
    array([2., 4., 6.])
    """

    def __init__(self, labels: Table, *, strata: Table = None) -> None:
        self.labels = {"Clusters": labels} | ({} if strata is None else {"strata": strata})

    def fit(self, samples: list[Sample]) -> Self:
        fitted = super().fit(samples)
        fitted.units = fitted.clusters = clusters = Groups(self._codes("Clusters", samples))
        if len(clusters) < 2:
            raise ValueError(
                "All rows are in one cluster, so every resample would be the data. "
                "Resampling clusters needs at least 2, and works well from about 30."
            )
        if "strata" in self.labels:
            if not clusters.agree_on(codes := self._codes("strata", samples)):
                raise ValueError(
                    "strata must be the same throughout each cluster. If clusters span the strata, "
                    "drop it. If the strata reuse cluster labels, give each cluster its own."
                )
            fitted.strata = Groups(codes[clusters.firsts])
        return fitted


class Blocks(Scheme):
    """Join blocks of consecutive times into a series as long as the data: for a time series.

    Each row is one time, unless the data have dates that repeat. They are then a panel, and each
    date is drawn with all its rows.

    Parameters
    ----------
    length : int, optional
        Times in a block: enough to span the dependence, and at most a quarter of the series. For
        stationary blocks it is their mean length, and may be a fraction. By default it is chosen
        for the data and the statistic, and the result's `scheme` shows it.
    kind : {"circular", "moving", "stationary"}
        Circular blocks start anywhere and wrap from the last time to the first. Moving blocks do
        not wrap, so they draw the two ends less often. Stationary blocks wrap, and have
        geometrically distributed lengths.

    Examples
    --------
    >>> import numpy as np, islr_resample as rs
    >>> result = rs.bootstrap([0, 1] * 10, np.mean, scheme=rs.Blocks(2))
    >>> result.standard_error
    0.0
    """

    is_serial = True
    n_times: int  # The length of the series, which `fit` sets.

    def __init__(self, length: float | None = None, kind: str = "circular") -> None:
        check_choice("kind", kind, ("circular", "moving", "stationary"))
        is_mean = kind == "stationary" and isinstance(length, Real) and float(length) >= 1
        if length is not None and not is_mean:
            check_count("length", length, 1)
        self.length: Any = length
        self.kind = kind

    def __repr__(self) -> str:
        return f"Blocks({self.length}, kind={self.kind!r})"

    def fit(self, samples: list[Sample]) -> Self:
        fitted, found = super().fit(samples), find_dates(*(sample.values for sample in samples))
        fitted.clusters, dates = None, found.values if found else None
        if dates is not None and not dates.is_unique:
            fitted.clusters = Groups(label_codes("The column or index of dates", dates)[1])
        elif not (dates is None or dates.is_monotonic_increasing or dates.is_monotonic_decreasing):
            raise ValueError("Blocks needs the rows in time order. Sort them by their dates.")
        fitted.n_times = len(fitted.clusters) if fitted.clusters else fitted.n
        # Until a length is chosen, the units are as short as the jackknife can afford.
        fitted._cut_units(self.length or math.ceil(fitted.n_times / MOST_CALLS_FOR_LENGTH))
        return fitted

    def choose_length(self, samples: list[Sample], influence: np.ndarray) -> None:
        """Take the longest length that a numeric column, or the statistic's influence, needs.

        The influence values show dependence that the columns hide. Daily returns are nearly
        uncorrelated, but their influence on the standard deviation, their square, is not.
        """
        columns = [c.values for s in samples for c in s.columns() if c.values.dtype.kind in "biuf"]
        if self.clusters and columns:
            columns = list(self.clusters.totals(np.array(columns)) / self.clusters.sizes)
        columns = [column[np.isfinite(column)].astype(float) for column in columns]
        # A column that only rises or only falls is a row number or a year, and shows no dependence.
        series = [c for c in columns if (np.diff(c) < 0).any() and (np.diff(c) > 0).any()]
        lengths = [politis_white(column, self.kind) for column in series or columns]
        lengths += [politis_white(u, self.kind) * self.n_times / len(u) for u in influence.T]
        length = min(max([1.0, *lengths]), self.n_times // FEWEST_BLOCKS)
        self.length = length if self.kind == "stationary" else math.ceil(length)
        self._cut_units(self.length)

    def _cut_units(self, length: float) -> None:
        """Cut the series into blocks that do not overlap, for the jackknife to leave out."""
        n, panel = self.n_times, self.clusters
        if length * FEWEST_BLOCKS > n:
            raise ValueError(
                f"Fewer than {FEWEST_BLOCKS} blocks of length {length} fit in the whole series of "
                f"{n} times, so resamples would hardly differ. Use shorter blocks, or more data."
            )
        block_of_time = np.arange(n) * float(n // length) // n
        self.units = Groups(block_of_time.astype(np.intp)[panel.codes if panel else slice(None)])
        # How many blocks fit. Random lengths add noise, as if blocks were half as long again.
        self.n_blocks = n / length / (1.5 if self.kind == "stationary" else 1)
        # Every time, and then those that the last circular block wraps round to.
        self.wrapped_times = np.arange(n + (int(length) - 1) * (self.kind == "circular")) % n
        if panel:
            # Within a block too, keep each date's rows together.
            self.units.members = panel.members

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        times = self.draw_times(count, rng)
        return self.clusters.join(times) if self.clusters else times

    def draw_times(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return the times in each of `count` resamples."""
        n, length = self.n_times, self.length
        if self.kind == "stationary":
            return _draw_stationary(n, length, count, rng)
        blocks = sliding_window_view(self.wrapped_times, length)  # Row i starts at time i.
        starts = rng.integers(len(blocks), size=(count, math.ceil(n / length)))
        return blocks[starts].reshape(count, -1)[:, :n]


class IndependentSamples(Scheme):
    """Several samples, each drawn by a scheme of its own. Each counts as a stratum."""

    def __init__(self, parts: list[Scheme]) -> None:
        self.parts, self.is_serial = parts, parts[0].is_serial
        *self._starts, self.n = np.cumsum([0, *(part.n for part in parts)]).tolist()
        self.strata = Groups(np.repeat(range(len(parts)), [part.n_units for part in parts]))
        if units := [part.units.codes for part in parts if part.units]:
            self.units = Groups(np.concatenate(list(map(np.add, units, self.strata.starts))))

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        parts = zip(self.parts, self._starts, strict=True)
        return np.hstack([np.add(part.draw(count, rng), start) for part, start in parts])

    def fit(self, samples: list[Sample]) -> Any:
        return self.parts[0].fit(samples)  # So that a result's scheme can be passed again.

    def __repr__(self) -> str:
        return " and ".join(map(repr, self.parts))


def politis_white(series: np.ndarray, kind: str) -> float:
    """Return the block length that best estimates the variance of the mean of `series`.

    This is the rule of Politis and White (2004), as corrected by Patton, Politis and White (2009).
    """
    if len(series) < 3 or np.ptp(series) == 0:
        return 0
    n, x = len(series), series - series.mean()
    x /= np.abs(x).max()
    run = max(5, int(math.log10(n)))
    lags = np.arange(min(math.ceil(math.sqrt(n)) + run, n - 2) + 1)
    products = np.fft.irfft(np.abs(np.fft.rfft(x, 2 * n)) ** 2)[lags]  # n times the autocovariance.
    head, tail = (np.cumsum(squares)[n - 2 - lags] for squares in (x**2, x[::-1] ** 2))

    # Find the first lag that begins a run of negligible autocorrelations, and look twice as far.
    is_negligible = np.abs(products) < 2 * np.sqrt(math.log10(n) / n * head * tail)
    run_starts = (lag for lag in lags[:-run] if is_negligible[lag : lag + run].all())
    reach = max(1, min(2 * next(run_starts, n), lags[-1]))
    weighted = np.clip(2 - 2 * lags / reach, 0, 1) * products  # The paper's flat-top window.
    long_run_variance, slope = 2 * weighted.sum() - products[0], 2 * lags @ weighted
    ratio = (slope / long_run_variance) ** 2 if long_run_variance else math.inf
    length = ((1 if kind == "stationary" else 1.5) * ratio * n) ** (1 / 3)
    return float(min(length, math.ceil(min(3 * math.sqrt(n), n / 3))))


def _draw_stationary(n: int, length: float, count: int, rng: np.random.Generator) -> np.ndarray:
    # Lay all the resamples end to end. Cut where each one ends, and after random geometric waits.
    total, scale = count * n, -1 / math.log1p(-1 / length) if length > 1 else 0
    # These waits are too few with a chance below 1e-20, and the last blocks are then only longer.
    n_waits = int(total / length + 10 * math.sqrt(total / length)) + 50
    cuts = ((scale * rng.standard_exponential(n_waits)).astype(np.intp) + 1).cumsum()
    lengths = np.diff(np.sort(np.r_[0 : total + 1 : n, cuts[cuts < total]], kind="stable"))
    times = _join_runs(rng.integers(n, size=(len(lengths),)), lengths)
    times[(times >= n).nonzero()] -= n
    return times.reshape(count, n)


def _join_runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return ``start, start + 1, ...`` for each run, end to end."""
    ends = np.cumsum(lengths)
    rows = np.repeat((starts - (ends - lengths)).astype(np.intp, copy=False), lengths)
    rows += np.arange(ends[-1])
    return rows
