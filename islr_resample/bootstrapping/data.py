"""The statistic's arguments: private copies of the user's samples, which hand out their rows."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..checks import is_pandas

# An array, list, Series or DataFrame, from any library.
Table = Any
# The row numbers of several resamples: a matrix with one resample in each row, or a list of
# arrays if the resamples differ in length.
Batch = np.ndarray | list[np.ndarray]
# The rows drawn at once: enough to spread NumPy's cost per call, few enough to stay in cache.
ROWS_PER_BATCH = 2**16


def batch_size(n_rows: int) -> int:
    """Return how many resamples of `n_rows` rows make one batch."""
    return max(1, ROWS_PER_BATCH // max(1, n_rows))


def split_range(total: int, size: int) -> list[range]:
    """Cut ``range(total)`` into consecutive pieces of at most `size`."""
    return [range(start, min(start + size, total)) for start in range(0, total, size)]


class Column(NamedTuple):
    """One variable of a sample, or one level of its pandas index."""

    position: int
    name: Any
    values: np.ndarray
    is_index_level: bool = False


class Sample:
    """One argument of the statistic. It is copied, so neither we nor the user can spoil it."""

    # The columns that name clusters or dates. They are renumbered in each resample.
    label_columns: Sequence[Column] = ()

    def __init__(self, data: Table, as_array: bool = False) -> None:
        self.is_list, self.is_pandas = isinstance(data, list), is_pandas(data)
        if self.is_pandas:
            self.values = _widen_pandas(data.copy())
        elif getattr(data, "shape", ()) and not (as_array or isinstance(data, np.ndarray)):
            self.values = data[np.arange(data.shape[0])]  # Such as a polars table.
        else:
            values = _list_to_array(data) if self.is_list else np.asanyarray(data)
            if values.ndim == 0:
                raise TypeError(
                    "data must be an array, list, Series or DataFrame, or a tuple of them; got "
                    f"{type(data).__name__} as a sample. Put a single sample in a list or an array."
                )
            self.values = values.astype(_wide_dtype(values) or values.dtype, order="C")
        self.n, self.is_vector = self.values.shape[0], len(self.values.shape) == 1

    def take(self, batch: Batch, labels: np.ndarray | None, index: str) -> Sequence[Table]:
        """Return each resample in the user's own type, with `labels` in its label columns.

        `index` says what becomes of a pandas index: see `Data.index`.
        """
        # Selecting rows is slow and slicing is quick, so select the whole batch and then slice it.
        rows = batch.ravel() if isinstance(batch, np.ndarray) else np.concatenate(batch)
        is_numpy = isinstance(self.values, np.ndarray)
        taken = self.values.take(rows, axis=0) if is_numpy or self.is_pandas else self.values[rows]
        if is_numpy and taken.dtype == object:  # Copy the cells too: a list could be changed.
            taken = np.frompyfunc(copy.copy, 1, 1)(taken)
        if labels is not None:
            for column in self.label_columns:
                taken = _overwrite(taken, column, labels)
        if is_numpy and isinstance(batch, np.ndarray):
            resamples = taken.reshape(batch.shape + taken.shape[1:])
        else:
            by_position = taken.iloc if self.is_pandas else taken
            resamples = [by_position[a:b] for a, b in pairwise([0, *accumulate(map(len, batch))])]
        is_index_renumbered = any(column.is_index_level for column in self.label_columns)
        if self.is_pandas and index != "carried" and not is_index_renumbered:
            import pandas as pd

            whole = self.values.index if index == "fixed" else pd.RangeIndex(self.n)
            for each in resamples:
                each.index = whole if len(each) == self.n else pd.RangeIndex(len(each))
        return [each.tolist() for each in resamples] if self.is_list else resamples

    def numbers(self) -> np.ndarray | None:
        """Return the sample as floats if it is one column of finite numbers, and otherwise None."""
        values = self.values
        # A subclass, such as a masked array or one with units, has its own arithmetic.
        is_plain = self.is_pandas or type(values) is np.ndarray
        if not (is_plain and self.is_vector and values.dtype.kind in "biuf"):
            return None
        column = values.to_numpy(float, na_value=np.nan) if self.is_pandas else values
        return column.astype(float, copy=False) if np.isfinite(column).all() else None

    def columns(self) -> list[Column]:
        """Return every variable of a table, a matrix, a record array or a list of rows."""
        return [Column(j, name, np.asarray(c)) for j, (name, c) in enumerate(self._named_columns())]

    def _named_columns(self) -> Iterable[tuple[Any, Table]]:
        values = self.values
        if self.is_pandas:
            return (values.to_frame() if self.is_vector else values).items()
        if hasattr(values, "with_columns"):  # A polars table.
            return values.to_dict().items()
        if names := getattr(values.dtype, "names", None):
            return [(name, values[name]) for name in names]
        if self.is_vector and isinstance(first := values[0], dict | list | tuple | np.ndarray):
            with suppress(LookupError, TypeError):  # Ragged rows have no columns, and stay whole.
                keys = list(first) if isinstance(first, dict) else range(max(map(len, values)))
                return [(key, _list_to_array([row[key] for row in values])) for key in keys]
        return enumerate(np.asarray(values).reshape(self.n, -1).T)

    def index_levels(self) -> list[Column]:
        """Return the levels of a pandas index, as if they were columns."""
        levels = self.values.index.to_frame().items() if self.is_pandas else []
        return [Column(j, name, np.asarray(level), True) for j, (name, level) in enumerate(levels)]


class Data:
    """All the samples. One array of row numbers always describes one resample of them.

    Paired samples share their row numbers. Independent ones are numbered one after another, so
    with sizes 3 and 2, the rows 3 and 4 are those of the second sample.
    """

    # What a resample's pandas index is: "carried" along with the rows, "fresh" (0, 1, 2, ...),
    # or "fixed" in its original order while the values move.
    index = "carried"
    clusters: Any = None  # The `Groups` of rows that the label columns name, if there are any.

    def __init__(self, samples: list[Sample], sizes: list[int]) -> None:
        self.samples, self.sizes, self.n = samples, sizes, sum(sizes)
        self.spans = list(pairwise([0, *accumulate(sizes)]))
        self.are_independent = len(sizes) > 1

    def take(self, batch: Batch, labels: np.ndarray | None = None) -> list[Sequence[Table]]:
        """Return, for each argument of the statistic, its value in every resample."""
        if labels is None and self.clusters:
            labels = np.concatenate([self.clusters.number_copies(rows) for rows in batch])
        return [s.take(rows, labels, self.index) for s, rows in self.rows_by_sample(batch)]

    def rows_by_sample(self, batch: Batch) -> list[tuple[Sample, Batch]]:
        """Match each sample with its own row numbers, counted from its own first row."""
        if not self.are_independent:
            return [(sample, batch) for sample in self.samples]
        parts: list[Batch] = []
        for start, end in self.spans:
            if isinstance(batch, np.ndarray):  # Every resample has its samples in the same places.
                parts.append(batch[:, np.sum(batch[0] < start) : np.sum(batch[0] < end)] - start)
            else:
                parts.append([rows[(start <= rows) & (rows < end)] - start for rows in batch])
        return list(zip(self.samples, parts, strict=True))

    def lower_and_upper_halves(self) -> list[np.ndarray]:
        """Return resamples that hold the smaller half of a sample's values twice, or the larger."""
        orders = [np.argpartition(np.asarray(s.values), s.n // 2) for s in self.samples]
        halves = [np.repeat(o[::step], 2)[: len(o)] for step in (1, -1) for o in orders]
        if not self.are_independent:
            return halves
        starts = np.repeat([start for start, _ in self.spans], self.sizes)
        return list(np.concatenate(halves).reshape(2, -1) + starts)

    def shuffled_rows(self) -> np.ndarray:
        """Return every row once, in a fixed order that has nothing to do with their own."""
        rng = np.random.default_rng(0)
        return np.concatenate([start + rng.permutation(end - start) for start, end in self.spans])


def value_codes(values: np.ndarray) -> np.ndarray:
    """Number the distinct values of a column, whatever their type. A missing value is one too."""
    keys = np.array([repr(cell) for cell in values]) if values.dtype == object else values
    return np.unique(keys, return_inverse=True, axis=None if keys.ndim == 1 else 0)[1].ravel()


def _overwrite(table: Table, column: Column, labels: np.ndarray) -> Table:
    """Return a resample, of whatever type, with `labels` in one of its columns."""
    j, name = column.position, column.name
    if column.is_index_level:
        levels = list(map(table.index.get_level_values, range(table.index.nlevels)))
        levels[j] = labels
        return table.set_axis(levels if len(levels) > 1 else labels).rename_axis(table.index.names)
    if is_pandas(table) and table.ndim == 1:
        return type(table)(labels, index=table.index, name=table.name)
    if is_pandas(table):
        table.isetitem(j, labels)
    elif hasattr(table, "with_columns"):  # A polars table.
        table = table.with_columns(**{name: labels})
    elif fields := table.dtype.names:  # A record array.
        table[name] = 0  # Text must become something that converts to a number.
        table = table.astype([(f, labels.dtype if f == name else table.dtype[f]) for f in fields])
        table[name] = labels
    elif table.ndim > 1:
        table = table.astype(np.result_type(table, labels))
        table.reshape(len(table), -1)[:, j] = labels
    elif isinstance(table[0], dict | list | tuple | np.ndarray):  # A list of rows.
        for i, (row, label) in enumerate(zip(table, labels.tolist(), strict=True)):
            cells = list(row) if isinstance(row, tuple) else row
            cells[name] = label
            table[i] = getattr(row, "_make", tuple)(cells) if isinstance(row, tuple) else cells
    else:
        table = labels.copy()
    return table


def _list_to_array(rows: list) -> np.ndarray:
    """Hold numbers in a numeric array, and any other rows as the objects they are."""
    if all(issubclass(kind, int | float | np.number) for kind in set(map(type, rows))):
        return np.array(rows)
    return np.fromiter(rows, dtype=object, count=len(rows))


def _wide_dtype(values: Table) -> Any:
    """Return the dtype to convert to, so that sums and squares neither overflow nor lose digits.

    Return None if the values need no conversion. Integers stay integers while they are small enough
    to be counts, labels or row numbers.
    """
    if fields := getattr(values.dtype, "names", None):
        return [(f, _wide_dtype(values[f]) or values[f].dtype, values[f].shape[1:]) for f in fields]
    kind, is_narrow = values.dtype.kind, getattr(values.dtype, "itemsize", 8) < 8
    if kind == "f":
        return "float64" if is_narrow else None
    if kind not in "iu" or values.size == 0:
        return None
    ends = values.min(), values.max()
    largest = max((abs(int(end)) for end in ends if isinstance(end, int | np.integer)), default=0)
    # Wide integers become floats if their sum of squares could overflow. Narrow ones are judged
    # more strictly: up to 2¹⁵, even a fourth power fits in 64 bits.
    is_large = largest > max(len(values), 2**15) if is_narrow else largest**2 * len(values) >= 2**63
    if largest > 2**53:
        return None  # A float would merge distinct values, such as identifiers.
    if is_large and largest > len(values):
        return "float64"
    return "int64" if is_narrow or kind == "u" else None


def _widen_pandas(data: Table) -> Table:
    if data.ndim == 1:
        if (dtype := _wide_dtype(data)) is None:
            return data
        # pandas capitalises the names of the dtypes that can hold its missing value.
        return data.astype(dtype if isinstance(data.dtype, np.dtype) else dtype.capitalize())
    for position, dtype in enumerate(data.dtypes):
        if dtype.kind in "iuf" and dtype != np.float64:
            data.isetitem(position, _widen_pandas(data.iloc[:, position]))
    return data
