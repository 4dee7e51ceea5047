"""The ways in which a permutation test can rearrange the data: at random, or every one in turn."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, product
from operator import length_hint

import numpy as np

from ..checks import check_choice
from .data import Batch, Data, Sample, Table, value_codes
from .inputs import check_data
from .schemes import Rows, Scheme, Strata
from .statistic import Function, mean_difference

ASK_FOR_TYPE = (
    'Say what to shuffle: permutation_type="independent" for separate groups (a, b), "samples" '
    'for pairs (before, after) or for one sample, or "pairings" for an association (x, y) or for '
    "numbers that are labels."
)


def arrange(
    data: Table, statistic: Function, permutation_type: str | None, scheme: Scheme | None
) -> tuple[Data, "Arrangements"]:
    """Check the call, and return the data with their arrangements under the null hypothesis."""
    if not isinstance(data, tuple):
        raise TypeError("data must be a tuple, such as (labels, y), (a, b) or (x,).")
    if permutation_type is not None:
        check_choice("permutation_type", permutation_type, ("independent", "samples", "pairings"))
    elif len(data) < 2 or len(set(map(length_hint, data))) > 1:
        raise ValueError(f"The data are not (labels, y) of one length. {ASK_FOR_TYPE}")
    is_pooled = permutation_type in ("independent", "samples")
    if is_pooled and (statistic is mean_difference or not isinstance(scheme, Rows | None)):
        raise ValueError(
            "mean_difference, Strata and Clusters need the data as (labels, y), with no "
            "permutation_type. For two samples, pass a statistic of both, with no scheme."
        )
    checked, scheme = check_data(data, statistic, permutation_type != "independent", scheme)
    samples = checked.samples
    if is_pooled:
        return _pool(samples, are_pairs=permutation_type == "samples")

    labels = np.zeros(checked.n, np.int64)  # Rows of the first member that are equal get one code.
    for column in samples[0].columns():
        labels = value_codes(labels.astype(np.int64) * checked.n + value_codes(column.values))
    sizes = np.bincount(labels)
    is_labels = statistic is mean_difference or _is_plainly_labels(samples, sizes)
    if permutation_type is None and not is_labels:
        raise ValueError(f"data[0] could be labels or measurements. {ASK_FOR_TYPE}")
    # mean_difference has a clearer message of its own for more than two groups.
    has_groups = statistic is not mean_difference and (is_labels or sizes.min() > 1)
    n_groups = len(sizes) if has_groups else 2
    return Shuffled(samples, checked.sizes), Arrangements(labels, scheme, n_groups)


def _is_plainly_labels(samples: list[Sample], sizes: np.ndarray) -> bool:
    """Labels are text, or two values, or whole numbers that repeat beside a y that is not whole."""
    if not samples[0].is_vector:
        return False
    if len(sizes) <= 2 or samples[0].values.dtype.kind not in "iuf":
        return True
    are_whole = [x is not None and not (x % 1).any() for x in (s.numbers() for s in samples[:2])]
    return sizes.min() > 1 and are_whole == [True, False]


def _pool(samples: list[Sample], are_pairs: bool) -> tuple[Data, "Arrangements"]:
    """Join the samples end to end, and label each row with the sample that it came from."""
    parts, sizes = [sample.values for sample in samples], [sample.n for sample in samples]
    if len(parts) == 1 and not are_pairs:
        raise ValueError(f'"independent" needs two or more samples. {ASK_FOR_TYPE}')
    if len(parts) == 1:  # Swapping a value with its negative flips its sign.
        parts, sizes = [parts[0], -1 * parts[0]], 2 * sizes
    if all(sample.is_pandas for sample in samples):
        import pandas as pd

        pooled = Sample(pd.concat(parts))
    else:
        pooled = Sample(np.concatenate(parts))
        pooled.is_list = all(sample.is_list for sample in samples)
    pair_of_row = np.arange(pooled.n) % sizes[0]
    scheme = (Strata(pair_of_row) if are_pairs else Rows()).fit([pooled])
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return Pooled(pooled, sizes[: len(samples)]), Deals(labels, scheme, len(sizes))


class Shuffled(Data):
    """Data in which the row numbers move the first sample, and the others stay in place."""

    index = "fixed"

    def rows_by_sample(self, batch: Batch) -> list[tuple[Sample, Batch]]:
        first, *rest = self.samples
        in_place = np.tile(np.arange(self.n), (len(batch), 1))
        return [(first, batch), *((sample, in_place) for sample in rest)]


class Pooled(Data):
    """One pool of rows. The first row numbers make the first sample, the next the second."""

    index = "fresh"

    def __init__(self, pool: Sample, sizes: list[int]) -> None:
        super().__init__([pool], [pool.n])
        self.ends = np.cumsum(sizes)

    def rows_by_sample(self, batch: Batch) -> list[tuple[Sample, Batch]]:
        return [(self.samples[0], rows) for rows in np.hsplit(np.asarray(batch), self.ends)[:-1]]


class Arrangements:
    """The ways to shuffle labels among a scheme's units, of which `count` are distinct.

    An arrangement gives, for each row, the number of a row whose label it takes.
    """

    def __init__(self, labels: np.ndarray, scheme: Scheme, n_groups: int) -> None:
        if scheme.is_serial:
            raise ValueError(
                "A time series cannot be shuffled, even in Blocks. Bootstrap an interval instead, "
                "or use Clusters if the labels were assigned to whole periods at random."
            )
        if scheme.units and not scheme.units.agree_on(labels):
            raise ValueError(
                "Clusters moves labels between whole clusters, but data[0] varies within some. "
                "To shuffle within each, pass Strata instead."
            )
        # Equal labels are interchangeable, so the first row that has one stands for them all.
        sources = np.unique(labels, return_index=True)[1][labels]
        self.sources = sources[scheme.units.firsts] if scheme.units else sources
        self.scheme, self.n_groups, self._remaining = scheme, n_groups, self._all()

        # A stratum of n units has n! orders, less those that only exchange equal labels.
        stratum = scheme.strata.codes if scheme.strata else np.zeros(scheme.n_units, int)
        ties = np.unique(stratum.astype(np.int64) * scheme.n + self.sources, return_counts=True)[1]
        log_factorial = np.log(np.arange(scheme.n_units + 1).clip(1)).cumsum()
        log_count = log_factorial[np.bincount(stratum)].sum() - log_factorial[ties].sum()
        self.count = round(np.exp(min(log_count, 40)))
        if self.count == 1:
            raise ValueError(
                "No shuffle can change data[0], which is the same throughout each stratum. Strata "
                "are the blocks that labels were assigned within, never the labels themselves: "
                "for an A/B test of users, pass Clusters(user) without strata."
            )

    def at_random(self, rng: np.random.Generator, shuffles: range) -> np.ndarray:
        """Return a random arrangement for each of the `shuffles`."""
        drawn = self.sources[self.scheme.shuffle(len(shuffles), rng)]
        return drawn[:, self.scheme.units.codes] if self.scheme.units else drawn

    def next_in_turn(self, shuffles: range) -> np.ndarray:
        """Return as many of the distinct arrangements, going on from the last call."""
        drawn = np.array(list(islice(self._remaining, len(shuffles))))
        return drawn[:, self._place_of_row]

    def _all(self) -> Iterator[list[int]]:
        """Yield every combination of the strata's arrangements, with the strata end to end."""
        strata = sorted(self.scheme.units_by_stratum(), key=len, reverse=True)
        places = np.argsort(np.concatenate(strata))
        self._place_of_row = places[self.scheme.units.codes] if self.scheme.units else places
        # The largest stratum may have too many arrangements to hold, so only the others are listed.
        largest, *others = (_orders(self.sources[s].tolist(), range(len(s))) for s in strata)
        listed = [list(orders) for orders in others]
        yield from (list(chain(head, *tail)) for head in largest for tail in product(*listed))


class Deals(Arrangements):
    """Arrangements of `Pooled` rows, which list the rows dealt to each sample in turn."""

    def at_random(self, rng: np.random.Generator, shuffles: range) -> np.ndarray:
        return self.scheme.shuffle(len(shuffles), rng)

    def next_in_turn(self, shuffles: range) -> np.ndarray:
        # Sort the rows by their new sample and, within it, by their pair, so that pairs line up.
        pair = self.scheme.strata.codes if self.scheme.strata else 0
        return np.argsort(super().next_in_turn(shuffles) + pair, axis=1, kind="stable")


def _orders(values: list[int], places: Sequence[int]) -> Iterator[list[int]]:
    """Yield each distinct way to rearrange the `values` that stand in these `places`."""
    first, filled = values[places[0]], values.copy()
    rest = [values[place] for place in places if values[place] != first]
    for place in places:
        filled[place] = first
    # Choose where the other values go, then arrange those among themselves in the same way.
    is_mixed = len(set(rest)) > 1
    for chosen in combinations(places, len(rest)):
        placed = filled.copy()
        for place, value in zip(chosen, rest, strict=True):
            placed[place] = value
        yield from _orders(placed, chosen) if is_mixed else [placed]
