"""Input checks that cross-validation and the bootstrap share."""

import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_PACKAGE_FOLDER = Path(__file__).parent
_TIMES = ("date", "datetime", "datetime64", "period", "timedelta64")
# Dates as read_csv leaves them, such as 2024-03 or 2024-03-31 12:00. They sort by time.
_ISO_DATE = re.compile(r"[12]\d{3}-(0[1-9]|1[0-2])(-[0-3]\d([T ]\d\d:[\d:.+Z-]+)?)?")


def check_count(name: str, value: object, minimum: int, maximum: int | None = None) -> None:
    """Refuse anything but a whole number from `minimum` to `maximum`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {value}.")
    if maximum is not None and int(value) > maximum:
        raise ValueError(f"{name} is limited to {maximum:,}, not {value:,}.")


def check_choice(name: str, value: object, choices: Collection[str], advice: str = "") -> None:
    """Refuse anything but one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, not {value!r}.{advice}")


def check_confidence_level(level: object) -> None:
    """Refuse a level outside (0, 1), such as a percentage."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"confidence_level must be between 0 and 1 (0.95 for 95%), not {level!r}.")


def is_pandas(data: object) -> bool:
    """Tell whether `data` is a Series or DataFrame, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.Series | pandas.DataFrame)


def count_rows(data: Any) -> int:
    """Return the number of rows in an array, table, sparse matrix or list."""
    return data.shape[0] if hasattr(data, "shape") else len(data)


class Dates(NamedTuple):
    """Dates that came with the data, and suggest that the rows are not independent."""

    source: str  # Where they are, for a message.
    values: Any  # A pandas Index, with a date for each row.
    are_times: bool  # False if they may be something else, such as dates of birth.


def find_dates(*tables: Any, y: Any = None) -> Dates | None:
    """Look for a time index on the tables or on y, and then for a column of dates in the tables.

    Of several columns, one in rising order is the likeliest to say when each row was observed.
    """
    for data in filter(is_pandas, [*tables, y]):
        for level in map(data.index.get_level_values, range(data.index.nlevels)):
            if _holds_times(level):
                return Dates("a time index", level, are_times=True)
    columns = [column for table in tables for column in _date_columns(table)]
    return max(columns, key=lambda column: column.are_times, default=None)


def _date_columns(table: Any) -> Iterator[Dates]:
    """Yield each column of dates that vary."""
    is_all_dates = getattr(getattr(table, "dtype", None), "kind", "") == "M"  # An array or Series.
    if not (is_all_dates or hasattr(table, "columns")):
        return  # Plain arrays must not need pandas.
    import pandas as pd

    table = pd.DataFrame(table) if is_all_dates else table
    for j, dtype in enumerate(getattr(table, "dtypes", [])):
        if getattr(dtype, "kind", "O") in "MOU":  # Dates, objects or text. Polars has no kinds.
            values = pd.Index(table.iloc[:, j] if is_pandas(table) else table[:, j].to_numpy())
            if values.dtype.kind != "m" and _holds_times(values) and values.nunique() > 1:
                source = f"a column of dates, {table.columns[j]!r}"
                yield Dates(source, values, are_times=values.is_monotonic_increasing)


def _holds_times(index: Any) -> bool:
    values = getattr(index, "categories", index)
    if values.dtype == object:
        values = values.dropna()  # Pandas calls text with gaps in it "mixed".
    if values.inferred_type == "string":
        return all(map(_ISO_DATE.fullmatch, values.dropna()))
    return values.inferred_type in _TIMES


def missing_dates(data: Any) -> np.ndarray:
    """Mark the gaps in data that is all dates or durations. In other data, nothing is marked."""
    is_table = hasattr(data, "columns") and hasattr(data, "dtypes")
    for dtype in data.dtypes if is_table else [getattr(data, "dtype", None)]:
        # Only polars has this method. For any other dtype, calling bool() gives False.
        is_polars_date = getattr(dtype, "is_temporal", bool)()
        if getattr(dtype, "kind", "") not in ("m", "M") and not is_polars_date:
            return np.zeros(0, bool)
    values = data if is_pandas(data) else np.asarray(data)
    return np.asarray(values != values)


def gaps_as_nan(data: Any) -> Any:
    """Return data in which masked values and missing dates are NaN, to be refused as such.

    Data without gaps come back unchanged. If a date is missing the others become 0, since the
    caller will only name the gaps.
    """
    if np.ma.is_masked(data):
        return data.astype(float).filled(np.nan)
    is_missing = missing_dates(data)
    return np.where(is_missing, np.nan, 0.0) if is_missing.any() else data


def check_same_index(named: dict[str, Any]) -> None:
    """Refuse pandas objects that would be paired by position although their indexes differ."""
    indexes = [(name, data.index) for name, data in named.items() if is_pandas(data)]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise ValueError(
                f"{indexes[0][0]} and {name} have different indexes, so their rows may not belong "
                "together. Align them, or pass .to_numpy() to pair them by position."
            )


def check_weights(sample_weight: Any) -> np.ndarray:
    """Return a finite weight of 0 or more for each row."""
    weights = np.asarray(gaps_as_nan(sample_weight))
    if weights.dtype.kind not in "biufO" or weights.shape[:1] != (weights.size,):
        raise ValueError("sample_weight must hold one number for each row.")
    weights = weights.astype(float).ravel()
    is_bad = ~np.isfinite(weights) | (weights < 0)
    refuse_rows(is_bad, "sample_weight is negative, NaN or infinite", "Drop or mend them.")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row. Give some rows a weight.")
    return weights


def label_codes(name: str, labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct labels, and each row's position among them."""
    values = np.asarray(labels)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must hold one label per row, not have shape {values.shape}.")
    if values.dtype.kind in "biu":
        return np.unique(values, return_inverse=True)
    import pandas as pd

    # Through object, because NumPy turns a NaN in a list of strings into the text "nan".
    is_text = values.dtype.kind in "US"
    codes, _ = pd.factorize(np.asarray(labels, object).ravel() if is_text else values, sort=True)
    refuse_rows(codes < 0, f"{name} has no label", "Fill in the labels or drop those rows.")
    return values[np.unique(codes, return_index=True)[1]], codes


def refuse_rows(is_bad: np.ndarray, problem: str, advice: str) -> None:
    """Raise an error that names the bad rows, if there are any. In a table, one cell is enough."""
    if is_bad.any():
        raise ValueError(f"{problem} in {name_rows(np.unique(is_bad.nonzero()[0]))}. {advice}")


def name_rows(rows: Iterable[int], most: int = 200) -> str:
    """Name row positions for a message, such as ``2 rows (3, 17; counting from 0)``."""
    positions = [str(row) for row in rows]
    if len(positions) == 1:
        return f"row {positions[0]} (counting from 0)"
    shown = ", ".join(positions[:most]) + (", ..." if len(positions) > most else "")
    return f"{len(positions)} rows ({shown}; counting from 0)"


def warn(message: str) -> None:
    """Give a warning that points at the user's line, however deep in the package it arises."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).is_relative_to(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UserWarning, stacklevel=level)
