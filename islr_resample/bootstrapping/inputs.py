"""What comes before any resampling: check the call, and decide what a resample must look like."""

import inspect
import warnings
from contextlib import suppress

import numpy as np

from ..checks import check_same_index, find_dates, warn
from ..least_squares import ols_coefficients
from ..parallel import count_workers
from .data import Column, Data, Sample, Table, value_codes
from .schemes import Groups, IndependentSamples, Rows, Scheme
from .statistic import Function, Statistic, mean_difference, unwrap


def check_data(
    data: Table, statistic: Function, paired: bool | None, scheme: Scheme | None
) -> tuple[Data, Scheme]:
    """Return a checked copy of the user's data, and the scheme fitted to it."""
    if not isinstance(scheme, Scheme | None):
        raise TypeError(
            f"scheme must be Rows(), Strata(labels), Clusters(labels) or Blocks(), not {scheme!r}."
        )
    parts = list(data) if isinstance(data, tuple) else [data]
    if scheme is None and find_dates(*parts):
        raise ValueError(
            "The data have a time index or a column of dates, and rows near in time are seldom "
            "independent. Pass scheme=Blocks() to bootstrap a time series, Clusters(labels) for "
            "independent subjects, or Rows() if the rows are independent all the same."
        )
    # We know that some statistics take x and y row by row: our own two, and scikit-learn's metrics.
    library = str(getattr(unwrap(statistic)[0], "__module__", "")).split(".")[0]
    needs_pairs = library == "sklearn" or statistic in (ols_coefficients, mean_difference)
    # Those, and NumPy's and SciPy's, turn a polars column into an array. It is quicker done once.
    samples = [Sample(part, needs_pairs or library in ("numpy", "scipy")) for part in parts]
    scheme, sizes = scheme or Rows(), [sample.n for sample in samples]
    _check_sizes(sizes, paired)
    if paired or len(parts) == 1:
        named = {f"data[{i}]" if len(parts) > 1 else "data": p for i, p in enumerate(parts)}
        check_same_index(named | scheme.labels)
        return Data(samples, sizes[:1]), scheme.fit(samples)
    if needs_pairs:
        raise ValueError("This statistic needs its samples to stay together, as with paired=True.")
    if scheme.labels or any(scheme.fit([sample]).clusters for sample in samples):
        raise ValueError(
            "Strata, Clusters and a panel's Blocks need one set of rows, but these samples are "
            "independent. Pass paired=True, or join the samples into one table."
        )
    return Data(samples, sizes), IndependentSamples([scheme.fit([sample]) for sample in samples])


def _check_sizes(sizes: list[int], paired: bool | None) -> None:
    if paired not in (None, True, False):
        raise TypeError(f"paired must be True or False, not {paired!r}.")
    if min(sizes, default=0) < 2:
        raise ValueError(
            f"Resampling needs at least 2 rows in each sample, not {min(sizes, default=0)}: "
            "one row shows nothing about variability. Rows run along the first axis."
        )
    if paired and len(set(sizes)) > 1:
        raise ValueError(f"Paired samples must have one length, but theirs are {sizes}.")
    if paired is None and len(set(sizes)) < len(sizes):
        raise ValueError(
            "Samples of equal length may or may not belong together row by row. Pass paired=True "
            "to resample whole rows (as for x and y), or paired=False for independent groups."
        )


def check_weights_and_strata(statistic: Function, scheme: Scheme) -> None:
    """Refuse weights that would not follow their rows, and strata that leave nothing to draw."""
    strata, options = scheme.strata, unwrap(statistic)[1]
    for name in {"sample_weight", "weights"} & options.keys():
        if (weights := np.asarray(options[name])).shape != (scheme.n,):
            continue
        # Strata replaces each row by one of the same stratum. So weights that are equal within
        # each stratum still match their rows.
        if not (strata and not scheme.units and strata.agree_on(weights)):
            raise ValueError(
                f"{name} would stay in place while the rows move. Pass the weights as a paired "
                f"sample, as in data=(y, w) with lambda y, w: f(y, {name}=w)."
            )
    if strata and (alone := np.count_nonzero(strata.sizes == 1)):
        unit = "cluster" if scheme.units else "row"
        problem = f"{alone} of the {len(strata)} strata have one {unit}, which can never vary"
        if alone == len(strata):
            raise ValueError(f"{problem}. Merge them into larger strata.")
        warn(f"{problem}, so the standard error is too small. Merge them into larger strata.")


def check_standard_error(function: Function, statistic: Statistic) -> Statistic:
    """Wrap the user's standard error function, which must match the statistic in shape."""
    error = Statistic(function, statistic.data, "standard_error function")
    ours, theirs = error.names, statistic.names
    is_mislabelled = ours is not None and theirs is not None and not ours.equals(theirs)
    if is_mislabelled or len(error.estimate) != len(statistic.estimate):
        raise ValueError(
            "standard_error must return one value for each of the statistic's "
            f"{len(statistic.estimate)}, with any labels in the same order."
        )
    return error


def prepare_draws(stats: list[Statistic], scheme: Scheme, n_jobs: int | None, method: str) -> None:
    """Do `prepare_loop` for the bootstrap, whose resamples can hold a row or a cluster twice.

    Two copies must count as two, so they should not share a label or an index. But new labels
    or a new index are safe only if the `stats` do not read the old ones. Those are the statistic
    and any standard error function.
    """
    if scheme.clusters:
        _renumber_clusters(stats, scheme.clusters, scheme)
    prepare_loop(stats, n_jobs, method)
    if stats[0].data.index == "carried" and scheme.is_serial:
        raise ValueError(
            "The statistic reads the index, and a block's dates could either move with it or stay "
            "in place. To move them, put what it reads in a column. To keep them in place, begin "
            "the statistic with .set_axis(dates)."
        )


def _renumber_clusters(stats: list[Statistic], clusters: Groups, scheme: Scheme) -> None:
    """Find the columns that hold the clusters' labels, so that each resample gets new ones."""
    data = stats[0].data
    for sample in data.samples:
        columns = sample.columns() + sample.index_levels()
        sample.label_columns = [c for c in columns if _holds_labels(c, clusters, scheme)]
    if not any(sample.label_columns for sample in data.samples):
        return
    # Try other labels on the data: each cluster takes the next one's number. A panel's dates
    # are numbered in order, because a statistic of a time series may rely on that order.
    renamed = clusters.codes if scheme.is_serial else (clusters.codes + 1) % len(clusters)
    if any(s.is_changed_by(np.arange(data.n), renamed) and not s.is_unrepeatable() for s in stats):
        raise ValueError(
            "The statistic changes when the clusters, or a panel's dates, are renamed. They "
            "must be, or two copies of one would merge. Put what it needs from them in a "
            "column of its own, as in table.assign(weight=table.user.map(weights)), and name "
            'the column of labels, as in Clusters("user").'
        )
    data.clusters = clusters


def _holds_labels(column: Column, clusters: Groups, scheme: Scheme) -> bool:
    """Tell whether a column is the scheme's labels, or other names for the same clusters."""
    if column.values.dtype.kind in "biuf":  # Other numbers are measurements, such as a firm's size.
        given = scheme.labels.get("Clusters", [])
        is_named = isinstance(given, str) and column.name == given
        return is_named or np.array_equal(column.values, np.ravel(given))
    codes = value_codes(column.values)
    return clusters.agree_on(codes) and codes.max() + 1 == len(clusters)


def _reads_index(statistic: Statistic) -> bool:
    """Tell whether replacing the data's index by 0, 1, 2, ... changes the statistic."""
    data = statistic.data
    for rows in np.arange(data.n), data.shuffled_rows():
        data.index = "fresh"
        without_index = statistic.attempt(rows)
        data.index = "carried"
        if not np.array_equal(statistic.attempt(rows), without_index, equal_nan=True):
            # A random statistic changes anyway. It keeps any index but pandas' default one.
            indexes = [sample.values.index for sample in data.samples if sample.is_pandas]
            is_default = all(np.array_equal(index, range(len(index))) for index in indexes)
            return not (is_default and statistic.is_unrepeatable())
    return False


def prepare_loop(statistics: list[Statistic], n_jobs: int | None, method: str) -> None:
    """Settle how the `statistics`, which share their data, are called in the loop.

    That is: in how many processes, on how many resamples at once, and with what pandas index.
    """
    if count_workers(n_jobs) > 1 and any(statistic.is_unrepeatable() for statistic in statistics):
        n_jobs = 1
        warn(
            "The statistic draws random numbers, which workers could repeat, so it runs in "
            "this process. To use workers, fix its seed inside it, as with random_state=0."
        )
    # The statistic and its standard error function must use the same method, because that sets the
    # size of a batch, and so which rows are drawn.
    if method == "auto":
        method = "vectorized" if all(map(_works_along_axis, statistics)) else "batched"
    for statistic in statistics:
        statistic.n_jobs, statistic.method = n_jobs, method
    # A resample's index repeats labels, so keep it only for a statistic that reads it.
    if (data := statistics[0].data).index == "carried":
        has_index = method != "vectorized" and any(sample.is_pandas for sample in data.samples)
        data.index = "carried" if has_index and any(map(_reads_index, statistics)) else "fresh"


def _works_along_axis(statistic: Statistic) -> bool:
    """Tell whether the function has an `axis` parameter, and then keeps the resamples apart."""
    data = statistic.data
    for sample in data.samples:
        is_array = type(sample.values) is np.ndarray and sample.is_vector
        if not (is_array or sample.numbers() is not None):
            return False
    # After any error we use the loop, which will raise it again if it matters.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        takes_axis = "axis" in inspect.signature(statistic.function).parameters
        if takes_axis and not data.clusters:
            # Ordinary resamples share their maximum and much else, which would hide a step that
            # forgets `axis`. So we try ones that have nothing in common, together and one by one.
            trial = np.array([np.arange(data.n), *data.lower_and_upper_halves()])
            expected = np.vstack([statistic.estimate, *map(statistic.along_axis, trial[1:, None])])
            found, rounding = statistic.along_axis(trial), 1e-13 * np.abs(statistic.estimate)
            return np.allclose(found, expected, rtol=1e-12, atol=rounding, equal_nan=True)
    return False
