import os
import signal
import subprocess
import sys
import time

import joblib
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import islr_resample as rs
from islr_resample import parallel

X, y = rs.datasets.make_linear(40, 2)
TREE = DecisionTreeRegressor(random_state=0)


def everything(n_jobs):
    return [
        rs.cross_validate(TREE, X, y, n_jobs=n_jobs).predictions.tolist(),
        rs.nested_cv(TREE, X, y, param_grid={"max_depth": [1, 3]}, cv=2, n_jobs=n_jobs).error,
        rs.error_interval(TREE, X, y, cv=3, n_repeats=2, n_jobs=n_jobs),
        rs.bootstrap_error(TREE, X, y, n_resamples=10, rng=0, n_jobs=n_jobs),
    ]


def test_workers_change_no_result():
    assert everything(2) == everything(None)


def test_a_dask_cluster_changes_no_result():
    distributed = pytest.importorskip("distributed")
    expected = everything(None)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster):
        with distributed.get_task_stream() as tasks, joblib.parallel_config(backend="dask"):
            assert everything(2) == expected
        assert tasks.data


def test_workers_get_scikit_learns_settings():
    auto = rs.datasets.load_auto()
    by_name = make_column_transformer(("passthrough", ["weight"]))
    model = make_pipeline(StandardScaler(), by_name, Ridge())
    with sklearn.config_context(transform_output="pandas"):
        result = rs.cross_validate(model, auto[["weight", "year"]], auto["mpg"], n_jobs=2)
    assert result.error == pytest.approx(
        rs.cross_validate(Ridge(), auto["weight"], auto["mpg"]).error, rel=1e-3
    )


@pytest.mark.parametrize(
    ("delay", "setting", "is_shown"), [(0, "1", True), (0, "0", False), (60, "1", False)]
)
def test_progress_appears_only_for_slow_work(delay, setting, is_shown, monkeypatch, capsys):
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_PROGRESS", delay)
    monkeypatch.setenv("ISLR_RESAMPLE_PROGRESS", setting)
    assert len(rs.cross_validate(TREE, X, y).fold_errors) == 10
    assert ("/10" in capsys.readouterr().err) == is_shown


INTERRUPTED = """
import os, pathlib, signal, sys, time
from sklearn.dummy import DummyRegressor
import islr_resample as rs

# A test run in the background of a shell ignores Ctrl-C, and this process would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
folder, parent = pathlib.Path(sys.argv[1]), os.getpid()

def stall(*data):
    if os.getpid() != parent:
        (folder / str(os.getpid())).touch()
        time.sleep(300)
    return sum(data[0])

class Slow(DummyRegressor):
    fit = lambda self, X, y: stall(X)

try:
    {call}
except KeyboardInterrupt:
    print("interrupted", flush=True)
    input()  # Stay alive, as a notebook's kernel does.
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "call",
    [
        "rs.cross_validate(Slow(), range(20), range(20), n_jobs=2)",
        "rs.bootstrap(list(range(20)), stall, n_jobs=2)",
    ],
    ids=["cross_validate", "bootstrap"],
)
def test_ctrl_c_leaves_no_worker_behind(call, tmp_path):
    psutil = pytest.importorskip("psutil")
    command = [sys.executable, "-c", INTERRUPTED.format(call=call), tmp_path]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            deadline = time.monotonic() + 120
            while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
                time.sleep(0.1)
            workers = [psutil.Process(int(path.name)) for path in tmp_path.iterdir()]
            assert len(workers) == 2
            child.send_signal(signal.SIGINT)
            assert child.stdout.readline() == "interrupted\n"
            assert psutil.wait_procs(workers, timeout=30)[1] == []
        finally:
            child.kill()
