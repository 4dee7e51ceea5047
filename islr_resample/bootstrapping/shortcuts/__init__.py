"""Faster ways to resample well-known statistics, which are recognised by identity.

The rest of the package calls only `find_shortcut` and `null_by_subsets`, and runs its loop if
they return None. A shortcut gives replicates with the same distribution as the loop's.
"""

from ..schemes import Scheme
from ..statistic import Shortcut, Statistic
from .counts import auc, least_squares
from .quantile import quantile
from .totals import difference, mean, metric
from .totals import null_by_subsets as null_by_subsets

# Each takes the statistic and the scheme, and returns None for anything that it does not know.
SHORTCUTS = (mean, quantile, least_squares, difference, auc, metric)


def find_shortcut(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """Return a shortcut for the bootstrap and the jackknife, if one is valid here."""
    if statistic.data.are_independent:
        return None
    return next(filter(None, (shortcut(statistic, scheme) for shortcut in SHORTCUTS)), None)
