"""Turn any `cv` into `Splits`, and refuse splits that leak, cannot be scored or would never end."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn import model_selection
from sklearn.model_selection import BaseCrossValidator, TimeSeriesSplit

from ..checks import find_dates
from .inputs import Data, dates_as_times
from .splitters import MAX_SPLITS, ForwardChain, KFold, LeaveOneOut, ValidationSet

CV: TypeAlias = int | BaseCrossValidator | Iterable[tuple[ArrayLike, ArrayLike]]

MAX_STORED_ROWS = 500_000_000  # The row numbers of all the splits together: 4 GB.


@dataclass(frozen=True, eq=False)
class Splits:
    """All the splits of one cross-validation, drawn once so that every candidate gets the same.

    "Split" and "fold" mean the same here: one pair of a training set and a test set.
    """

    n_rows: int
    tested: np.ndarray  # The test rows of the first split, then those of the second, and so on.
    bounds: np.ndarray  # Split j tests the rows tested[bounds[j] : bounds[j + 1]].
    # Three repeats of 10-fold are 30 splits. Within one repeat, no row is tested twice.
    n_repeats: int = 1
    # Training rows by the number of the split, but only if they are not simply all the other rows.
    # So leave-one-out stores n rows, not n².
    trains: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_tests(cls, n_rows: int, tests: list[np.ndarray], n_repeats: int = 1) -> Self:
        """Make splits that each train on all the rows that they do not test."""
        return cls(n_rows, np.concatenate(tests), np.cumsum([0, *map(len, tests)]), n_repeats)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def span(self, split: int) -> slice:
        """Return where a split's values lie in any array that lines up with `tested`."""
        return slice(self.bounds[split], self.bounds[split + 1])

    def pair(self, split: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a split's training rows and test rows."""
        test = self.tested[self.span(split)]
        return self.trains[split] if split in self.trains else _other_rows(test, self.n_rows), test

    def name(self, split: int) -> str:
        """Name a split for a message."""
        return f"fold {split + 1} of {len(self)}"

    def gap_in(self, times: np.ndarray) -> int | None:
        """Count the times left unused between training and test rows, in the tightest split.

        Return None unless the splits go forward: every training row is earlier than its test rows.
        """
        if not self.trains and len(self) > 1:
            return None  # Of two splits that train on all other rows, one trains on the future.
        pairs = map(self.pair, range(len(self)))
        step = min(times[test].min() - times[train].max() for train, test in pairs)
        return int(step) - 1 if step > 0 else None

    @property
    def test_sizes(self) -> np.ndarray:
        """The number of rows that each split tests."""
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def train_sizes(self) -> np.ndarray:
        """The number of rows that each split trains on."""
        sizes = self.n_rows - self.test_sizes
        sizes[list(self.trains)] = [len(train) for train in self.trains.values()]
        return sizes

    @property
    def is_leave_one_out(self) -> bool:
        """Whether each split tests one row and trains on all the others."""
        return len(self.tested) == len(self) and not self.trains


def make_outer_splits(cv: CV, data: Data, X: object, y: object) -> tuple[Data, Splits]:
    """Draw the splits that the user asked for, which are "outer" to any that tuning makes inside.

    X and y are the user's own objects, which may carry dates. If the splits go forward in time, the
    data come back with `times`, so that the inner splits will go forward too.
    """
    if data.times is None and (dates := find_dates(X, y=y)):
        if isinstance(cv, Integral):
            raise ValueError(
                f"The rows have {dates.source}, and cv={cv} would shuffle the future into "
                "training. Pass cv=rs.ForwardChain(), or times=. If you mean to shuffle, pass "
                "cv=rs.KFold()."
            )
        is_listed = isinstance(cv, Iterable)
        if isinstance(cv, ForwardChain | TimeSeriesSplit) or (is_listed and dates.are_times):
            data = replace(data, times=dates_as_times(dates), times_were_found=True)
    splits = make_splits(cv, data)
    return (data if data.times is None else with_times_if_forward(data, data.times, splits)), splits


def with_times_if_forward(data: Data, times: np.ndarray, splits: Splits) -> Data:
    """Return the data with these times and the splits' gap, or with none unless they go forward."""
    gap = splits.gap_in(times)
    return replace(data, times=None if gap is None else times, gap=gap or 0)


def refuse_dates(function: str, X: object, y: object, groups: object, times: object = None) -> None:
    """Refuse rows in time order, for a function that needs independent rows or groups."""
    dates = find_dates(X, y=y) if groups is None else None
    if times is not None or dates:
        raise ValueError(
            f"The rows have {dates.source if dates else 'times'}, but {function} mixes them at "
            "random. Use cross_validate with rs.ForwardChain. Or else say what is independent: "
            "pass groups= for whole series, or groups=range(len(y)) for single rows, and no times."
        )


def make_inner_splits(cv: CV, data: Data) -> Splits:
    """Split a training set. A number of folds is lowered to what its times or groups allow."""
    if isinstance(cv, Integral) and data.times is not None:
        cv = min(int(cv), max(1, np.count_nonzero(np.bincount(data.times)) - 1 - data.gap))
    elif isinstance(cv, Integral) and data.groups is not None:
        cv = min(int(cv), max(2, np.count_nonzero(np.bincount(data.groups))))
    return make_splits(cv, data)


def make_splits(cv: CV, data: Data) -> Splits:
    """Draw the splits, and check them against the times, the weights and the scorers."""
    splits = _draw(cv, data)
    # Passing times= asks that training come before testing. Dates that we only found in X do not:
    # a list of splits may ignore them, though TimeSeriesSplit may not.
    must_go_forward = not data.times_were_found or isinstance(cv, TimeSeriesSplit)
    if data.times is not None and must_go_forward and splits.gap_in(data.times) is None:
        raise ValueError(
            f"By the rows' times, cv={cv!r:.60} trains on rows no earlier than those it tests. "
            "Use rs.ForwardChain, which splits by time; or drop times, if you mean to shuffle."
        )
    if data.weights is not None:
        # Count each fold's test rows of weight above 0. If it has them all, none is left to train.
        n_weighted = np.add.reduceat(data.weights[splits.tested] > 0, splits.bounds[:-1], dtype=int)
        if not n_weighted.all() or n_weighted.max() == np.count_nonzero(data.weights):
            raise ValueError("A fold's test or training rows all have sample_weight 0. Drop them.")
    for score in data.scores.values():
        score.check_folds(data.y, splits.tested, splits.bounds)
    return splits


def _draw(cv: CV, data: Data) -> Splits:
    """Turn a number of folds into a splitter, and then any kind of `cv` into `Splits`."""
    n_rows, y, groups, times = len(data.y), data.y, data.groups, data.times
    if isinstance(cv, Integral) and times is not None:
        cv = ForwardChain(int(cv), gap=data.gap)
    elif isinstance(cv, Integral):
        cv = KFold(int(cv), stratify=data.classes is not None)
    # LeaveOneOut, KFold and ValidationSet cannot leak, so we ask them only for their test rows,
    # which is quicker. They use X only to count its rows, so y stands in for it.
    if type(cv) in (LeaveOneOut, model_selection.LeaveOneOut):
        LeaveOneOut()._iter_test_indices(y, y, groups)  # This refuses to cut a group.
        return Splits(n_rows, np.arange(n_rows), np.arange(n_rows + 1))
    if type(cv) is KFold or type(cv) is ValidationSet:
        _check_size(cv.get_n_splits(), n_rows * cv.n_repeats, n_rows)
        return Splits.from_tests(n_rows, list(cv._iter_test_indices(y, y, groups)), cv.n_repeats)
    if type(cv) is ForwardChain:
        return _from_pairs(cv.split_times(np.arange(n_rows) if times is None else times), data)
    if hasattr(cv, "get_n_splits") and hasattr(cv, "split") and not isinstance(cv, type):
        return _from_pairs(cv.split(data.X, y, groups), data, cv.get_n_splits(data.X, y, groups))
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        return _from_pairs(cv, data)
    raise TypeError(
        "cv must be a number of folds, a splitter such as rs.LeaveOneOut(), or a list of "
        f"(train, test) index pairs, not {cv!r}."
    )


def _from_pairs(pairs: Iterable, data: Data, n_expected: int = 0) -> Splits:
    """Make splits from (train, test) pairs, checking each for leaks."""
    n_rows, groups = len(data.y), data.groups
    tests, trains, n_stored = [], {}, 0
    for split, pair in enumerate(pairs):
        fold = f"fold {split + 1}"
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise TypeError(f"cv must give (train, test) index pairs, but {fold} is {pair!r:.60}.")
        train, test = (_as_rows(rows, n_rows, fold) for rows in pair)
        others = _other_rows(test, n_rows)
        if len(others) + len(test) > n_rows:
            raise ValueError(f"The test set of {fold} lists a row twice. List each row once.")
        if not np.array_equal(train, others):
            trains[split] = train
            if (is_shared := np.isin(test, train, kind="table")).any():
                raise ValueError(
                    f"The training and test sets of {fold} overlap in "
                    f"{data.name_rows(test[is_shared])}, which leaks. Keep each row on one side."
                )
        if groups is not None and (is_cut := np.isin(groups[test], groups[train])).any():
            raise ValueError(
                f"cv cuts a group: {fold} tests {data.name_rows(test[is_cut][:1])} and trains "
                "on others of its group, which leaks. To predict new groups, use an integer cv or "
                "a group splitter. To forecast a panel, pass times= in place of groups=."
            )
        tests.append(test)
        n_stored += len(test) + len(trains.get(split, ()))
        # Once more row numbers are stored than the data have rows, expect the remaining splits
        # to be as large as those so far. That refuses too many now, not after minutes of drawing.
        n_splits = max(n_expected, len(tests))
        _check_size(n_splits, n_stored * n_splits // len(tests) if n_stored > n_rows else 0, n_rows)
    if not tests:
        raise ValueError("cv gave no splits. If it is a generator, it has been used up.")
    return replace(Splits.from_tests(n_rows, tests, _count_repeats(tests)), trains=trains)


def _check_size(n_splits: int, n_stored: int, n_rows: int) -> None:
    """Refuse more splits, or more stored row numbers, than time and memory allow."""
    if n_splits > max(MAX_SPLITS, n_rows) or n_stored > max(MAX_STORED_ROWS, n_rows):
        raise ValueError(
            f"cv is limited to {MAX_SPLITS:,} splits (or one for each row), which together list "
            f"{MAX_STORED_ROWS:,} rows. Use k-fold, or fewer repeats."
        )


def _as_rows(rows: ArrayLike, n_rows: int, fold: str) -> np.ndarray:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n_rows,):
        rows = np.flatnonzero(rows)
    if rows.size == 0:
        raise ValueError(f"The training or test set of {fold} is empty. Give each at least a row.")
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows:
        raise ValueError(f"{fold} must list positions from 0 to {n_rows - 1}, not index labels.")
    return rows.astype(np.intp, copy=False)


def _other_rows(rows: np.ndarray, n_rows: int) -> np.ndarray:
    is_other = np.ones(n_rows, dtype=bool)
    is_other[rows] = False
    return is_other.nonzero()[0]


def _count_repeats(tests: list[np.ndarray]) -> int:
    """Recognise repeated k-fold. Any other splits that share test rows each count as a repeat."""
    n_repeats = int(np.bincount(np.concatenate(tests)).max())
    k, left_over = divmod(len(tests), n_repeats)
    # In repeated k-fold, every run of k splits tests the same rows.
    runs = (np.sort(np.concatenate(tests[i : i + k])).tobytes() for i in range(0, len(tests), k))
    return n_repeats if not left_over and len(set(runs)) == 1 else len(tests)
