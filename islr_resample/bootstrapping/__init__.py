"""The bootstrap, the jackknife and permutation tests.

All three choose row numbers, compute the statistic on those rows, and repeat. Start reading at
``bootstrap.py``, ``jackknife.py`` or ``permutation.py``. They share these parts:

- ``data`` holds the user's samples, and hands out rows of them.
- ``schemes`` chooses the rows: one by one, or by strata, clusters or blocks.
- ``statistic`` calls the user's function, and has the one loop over resamples.
- ``inputs`` checks a call beforehand, and ``diagnostics`` checks what came out.
- ``intervals`` has the formulas for confidence intervals.
- ``shortcuts`` computes well-known statistics faster. Nothing else depends on how.
"""
