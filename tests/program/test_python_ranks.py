"""One script, on several MPI ranks."""

import os
import signal

import pytest
from jobs import checkpoints
from python_helpers import Centroids, assert_same_results, finish_script, flows, start_script
from testbed import wait_until

import leanset

OPENING = """
        import os, pathlib, time, leanset
        from python_helpers import Centroids, flows
        rank = int(os.environ["OMPI_COMM_WORLD_RANK"])"""


def test_the_ranks_share_the_trials_and_all_get_the_results(tmp_path):
    out, _ = finish_script(start_script(tmp_path, OPENING + """
        mine = Centroids(pathlib.Path(), patient=True)
        curve = leanset.curve(flows(), classifier=mine, sizes=[50, 200], repeats=5, details=True)
        curve.save("curve.h5")
        leanset.forecast(curve, target=0.9).save("forecast.h5")
        leanset.reduce(flows()).save("bins.h5")
        rows = leanset.pick(flows(), flows(seed=2), n=9, classifier=Centroids()).rows
        scored = leanset.predict(flows(), on=flows(seed=2), classifier=Centroids()).predictions
        pathlib.Path(f"seen-{rank}").write_text(f"{curve!r} {list(rows)} {scored.to_csv()}")
        """, ranks=3))
    assert out.count("Time on 3 ranks") == 1
    assert len(list(tmp_path.glob("process-*"))) > 1
    curve = leanset.curve(flows(), classifier=Centroids(), sizes=[50, 200], repeats=5)
    assert_same_results(tmp_path / "curve.h5", curve, tmp_path, ignore=["curve@trials_key"])
    assert_same_results(tmp_path / "forecast.h5", leanset.forecast(curve, target=0.9), tmp_path,
                        ignore=["curve@trials_key", "@forecast_job"])
    assert_same_results(tmp_path / "bins.h5", leanset.reduce(flows()), tmp_path, ignore=())
    rows = leanset.pick(flows(), flows(seed=2), n=9, classifier=Centroids()).rows
    scored = leanset.predict(flows(), on=flows(seed=2), classifier=Centroids()).predictions
    assert [path.read_text() for path in tmp_path.glob("seen-*")] == [
        f"{curve!r} {list(rows)} {scored.to_csv()}"] * 3


def test_communicators_and_errors(tmp_path):
    pytest.importorskip("mpi4py")
    finish_script(start_script(tmp_path, OPENING + """
        import pytest
        from mpi4py import MPI
        group = MPI.COMM_WORLD.Split(rank // 2)
        leanset.curve(flows(), trees=2, seed=rank // 2, comm=group, output=f"{rank // 2}.h5")
        leanset.inspect(flows(seed=rank), comm=False)
        with pytest.raises(leanset.Error, match="`data` has different contents"):
            leanset.inspect(flows(seed=rank))
        with pytest.raises(leanset.Error, match="`classifier` has different contents"):
            leanset.curve(flows(), classifier=Centroids(patient=rank))

        class Broken(Centroids):
            def predict(self, X):
                return super().predict(X) + 0 // (1 - rank)

        with pytest.raises(ZeroDivisionError if rank == 1 else leanset.Error, match="by zero"):
            leanset.predict(flows(), on=flows(), classifier=Broken())
        assert MPI.COMM_WORLD.allreduce(1) == 3
        """, ranks=3))
    for seed in 0, 1:
        assert_same_results(tmp_path / f"{seed}.h5", leanset.curve(flows(), trees=2, seed=seed),
                            tmp_path, ignore=())


def test_a_warning_to_one_rank_saves_the_trials(tmp_path):
    process = start_script(tmp_path, OPENING + """
        class Slow(Centroids):
            def predict(self, X):
                time.sleep(0.05)
                return super().predict(X)

        leanset.curve(flows(), classifier=Slow(pathlib.Path()), sizes=[50], repeats=5000,
                      output="curve.h5", checkpoint_every=0.1)
        """, ranks=2)
    wait_until(lambda: checkpoints(tmp_path) or process.poll() is not None, "a checkpoint")
    os.kill(max(int(path.name[8:]) for path in tmp_path.glob("process-*")), signal.SIGUSR1)
    assert finish_script(process, status=75)[1].count("are saved") == 1
    assert checkpoints(tmp_path) and not (tmp_path / "curve.h5").exists()
