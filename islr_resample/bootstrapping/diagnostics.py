"""Look at what a bootstrap or jackknife gave, for signs that it should not be trusted."""

import numpy as np

from ..checks import warn
from .data import Data, value_codes
from .intervals import bias_correction
from .schemes import Scheme
from .statistic import Statistic

# BCa's z0 is rarely this far from 0 in a sound bootstrap. It puts 84% of replicates on one side.
LARGEST_Z0 = 1


def check_bootstrap(statistic: Statistic, scheme: Scheme, replicates: np.ndarray) -> None:
    """Refuse the default interval if the replicates cannot stand for the sampling distribution."""
    # A shortcut is for a function that we know, which always gives the same value.
    if statistic.method in ("plain", "batched", "vectorized") and statistic.is_unrepeatable():
        raise ValueError(
            "The statistic gives different values on the same data, so there is no one estimate to "
            'correct the interval by. If it is meant to be random, use .interval("percentile"); '
            "if not, fix its seed inside it, as with random_state=0. If it reads a variable that "
            "has changed since the bootstrap, as in a loop, call .interval() before the change."
        )
    _refuse_no_variation(statistic, scheme, replicates)
    # Joining blocks moves the replicates off centre, so their interval uses only their spread.
    if not scheme.is_serial:
        _refuse_off_centre(statistic, replicates)


def _refuse_off_centre(statistic: Statistic, replicates: np.ndarray) -> None:
    """Refuse the default interval if the replicates lie mostly on one side of the estimate."""
    for component, values in enumerate(replicates.T):
        estimate = statistic.estimate[component]
        if abs(z0 := bias_correction(estimate, values)) > LARGEST_Z0:
            share, side = (values < estimate, "below") if z0 > 0 else (values > estimate, "above")
            raise ValueError(
                f"{share.mean():.0%} of the replicates of {_name(statistic, component)} lie {side} "
                "the estimate, so the resamples do not imitate the data, and no interval from them "
                "can be trusted. The usual causes are: it reads labels or weights that are not in "
                "data, and so do not move with their rows; it groups by an id, which merges the "
                "copies of a row; or it is strongly biased, as a count of distinct values or a "
                "training error is."
            )


def _refuse_no_variation(statistic: Statistic, scheme: Scheme, replicates: np.ndarray) -> None:
    """Refuse the default interval where all the outcomes are alike, as with 30 successes in 30.

    No resample can then differ, though the next sample easily could. A median of tied values may
    also be the same in every resample, but rightly so: `_can_move` tells the two apart.
    """
    advice = "For a proportion, use the exact interval: scipy.stats.binomtest(k, n).proportion_ci()"
    data, arms = statistic.data, _arms(statistic.data, scheme)
    is_constant = (replicates == replicates[0]).all(axis=0)
    if is_constant.any() and (is_stuck := is_constant & ~_can_move(statistic, arms)).any():
        raise ValueError(
            f"No resample can change {_name(statistic, is_stuck.argmax())}, so the interval "
            f"would claim certainty. {advice}. Leave out a value that is constant by design."
        )
    if len(arms) == 1:
        return
    # Now look for one arm without variation, as in 3 of 100 against 0 of 100. Some columns, such as
    # the label, are constant in both arms. So suspect an arm that has more of them than the other.
    n_constant = [sum(np.ptp(column) == 0 for column in _columns(data, rows)) for rows in arms]
    for rows, count in zip(arms, n_constant, strict=True):
        if count == min(n_constant) or _can_move(statistic, [rows], statistic.estimate).any():
            continue
        # It does no harm if the statistic ignores that arm, as recall ignores the negative class.
        if statistic.is_changed_by(np.delete(np.arange(data.n), rows)):
            raise ValueError(
                f"All {len(rows)} rows of one group have the same outcome, so the interval would "
                f"treat that group as certain. {advice}; to compare two, scipy.stats.fisher_exact."
            )


def refuse_merged_copies(statistic: Statistic, scheme: Scheme, replicates: np.ndarray) -> None:
    """Refuse a statistic that varies with which clusters are drawn, but not with how often.

    That happens when it groups by an id that the copies of a cluster share. It is also true of a
    maximum, whose replicates all lie on one side, and which gets a warning of its own.
    """
    n, estimate, spreads = scheme.n_units, statistic.estimate, np.ptp(replicates, axis=0)
    is_two_sided = (replicates < estimate).any(axis=0) & (replicates > estimate).any(axis=0)
    for component in np.flatnonzero(is_two_sided):
        # Keep every cluster, and add n copies of one of them, or of a hundredth of them if there
        # are many. Do that for each in turn. A sound statistic nearly always moves at the first.
        tilts = (np.r_[:n, np.resize(few, n)] for few in np.array_split(range(n), min(n, 100)))
        values = (statistic.attempt(scheme.rows_in(units)) for units in tilts)
        if all(abs(value - estimate)[component] <= 1e-7 * spreads[component] for value in values):
            raise ValueError(
                f"A cluster that is drawn twice counts only once in {_name(statistic, component)}. "
                'If it groups by other ids, group by the labels too, as with Clusters("user") and '
                'groupby(["user", "visit"]).'
            )


def _arms(data: Data, scheme: Scheme) -> list[np.ndarray]:
    """Return the rows of each group that a statistic may compare, such as the arms of a trial.

    Those are independent samples, two strata, or two labels. Otherwise all the rows are one group.
    """
    if data.are_independent or (scheme.strata and len(scheme.strata) == 2):
        return [scheme.rows_in(units) for units in scheme.units_by_stratum()]
    if len(data.samples) > 1 and data.samples[0].is_vector:
        labels = _as_numbers(data.samples[0].columns()[0].values)
        arms = [np.flatnonzero(labels == label) for label in (labels.min(), labels.max())]
        if sum(map(len, arms)) == data.n:
            return arms
    return [np.arange(data.n)]


def _columns(data: Data, rows: np.ndarray) -> list[np.ndarray]:
    """Return the values that every column has in these rows."""
    samples = [(sample, own) for sample, (own,) in data.rows_by_sample([rows]) if len(own)]
    return [_as_numbers(c.values[own]) for sample, own in samples for c in sample.columns()]


def _as_numbers(values: np.ndarray) -> np.ndarray:
    return np.nan_to_num(1 * values) if values.dtype.kind in "biuf" else value_codes(values)


def _can_move(statistic: Statistic, arms: list[np.ndarray], *others: np.ndarray) -> np.ndarray:
    """Tell, for each component, whether it matters which of an arm's rows are drawn most often.

    Add so many copies of a row that they outnumber the rest of its arm, for each column's least and
    greatest value in turn. A tied median follows them. A share of 30 in 30 stays at 1. The results
    are compared with each other, and with any `others`.
    """
    data, can_move = statistic.data, np.zeros(len(statistic.estimate), bool)
    for rows in arms:
        extremes = {rows[end(c)] for c in _columns(data, rows) for end in (np.argmin, np.argmax)}
        n_copies = 2 * len(rows)
        # Where clusters are labelled, each copy is a cluster of its own.
        labels = data.clusters and np.r_[data.clusters.codes, len(data.clusters) + np.r_[:n_copies]]
        tilts = (np.r_[: data.n, np.full(n_copies, row)] for row in extremes)
        values = [*others, *(statistic.attempt(tilted, labels) for tilted in tilts)]
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)  # Skip a failure's NaN.
        can_move |= highest - lowest > 1e-12 * np.abs(highest)
    return can_move


def _name(statistic: Statistic, component: int | np.intp) -> str:
    if len(statistic.estimate) == 1:
        return "the statistic"
    return f"component {component if statistic.names is None else statistic.names[component]}"


def restore_ties(replicates: np.ndarray, estimate: np.ndarray, *, only_if_constant: bool) -> None:
    """Set the replicates that differ from the estimate by rounding alone equal to it.

    Adding the same numbers in another order changes the last digit. That would break ties unevenly
    in BCa, and give constant data a standard error.
    """
    for column, value in zip(replicates.T, estimate, strict=True):
        distances = np.abs(column - value)
        # The middle one of a few distances is a scale that one wild replicate cannot inflate.
        typical = np.sort(distances[:101])[min(len(column), 101) // 2]
        rounding, farthest = 4 * np.spacing(abs(value)) + 1e-12 * typical, distances.max()
        if farthest <= rounding:
            column[:] = value
        elif not only_if_constant:
            # Under a huge offset, the whole spread may be only a few roundings wide. So merge only
            # what is also tiny beside that spread, or real variation would be erased.
            column[distances <= min(rounding, farthest / 1000)] = value


def warn_of_extremes(estimate: np.ndarray, replicates: np.ndarray) -> None:
    """Warn if replicates often equal the estimate and never pass it, as with a maximum."""
    pairs = zip(estimate, replicates.T, strict=True)
    counts = (sorted([np.count_nonzero(r < e), np.count_nonzero(r > e)]) for e, r in pairs)
    # By chance, 15 replicates on one side and none on the other is under 1 in 10,000. With over
    # 90% on one side, few equal the estimate, and the cause is bias and not an extreme.
    if any(fewer == 0 and 15 <= more < 0.9 * len(replicates) for fewer, more in counts):
        warn(
            "The bootstrap fails for extremes such as the sample minimum or maximum, and this "
            "statistic behaves like one: no resample goes beyond the estimate. Do not trust its "
            "standard error or intervals; use a less extreme quantile or a model of the tail."
        )


def warn_of_jumps(statistic: Statistic, scheme: Scheme, shifts: np.ndarray) -> None:
    """Warn if leaving units out moves a component as it moves a quantile: by a few fixed jumps."""
    if any(_jumps(statistic, scheme, *each) for each in enumerate(shifts.T)):
        warn(
            "The jackknife fails for quantiles and for extremes such as the minimum or maximum, "
            "which depend on one or two rows, and this statistic behaves like one. For a median "
            "or other quantile, use bootstrap."
        )


def _jumps(statistic: Statistic, scheme: Scheme, component: int, shifts: np.ndarray) -> bool:
    n, estimate = len(shifts), statistic.estimate[component]
    rounding = 8 * np.spacing(abs(estimate))
    is_moved = np.abs(shifts) > rounding
    if not is_moved.any():
        # Either it is constant, or ties hide every jump. Samples of only three rows show which.
        rng, spans = np.random.default_rng(0), statistic.data.spans
        small = (np.concatenate([rng.integers(*span, 3) for span in spans]) for _ in range(20))
        return any(abs(statistic.attempt(rows)[component] - estimate) > rounding for rows in small)
    if is_moved.sum() <= 2:
        return n >= 5  # Only the one or two rows that hold an extreme can move it.
    jumps, counts = np.unique(shifts[is_moved], return_counts=True)
    if len(jumps) > min(9, n / 3):
        return False
    # A proportion has few different shifts too. But it moves by even steps as alike units are left
    # out one after another, and a quantile moves by uneven ones.
    chosen = np.argmax(np.abs(jumps) * counts)
    alike = np.flatnonzero(shifts == jumps[chosen])[: min(6, counts[chosen] // 3)]
    kept = (np.delete(np.arange(n), alike[:k]) for k in range(len(alike) + 1))
    values = [statistic.attempt(scheme.rows_in(units))[component] for units in kept]
    return bool((np.abs(np.diff(values, 2)) > 5 * np.abs(shifts).max() / counts[chosen]).any())
