import socket
import threading
import time

import pytest
from distributed import LocalCluster

import hwnet
from hwnet.base.errors import InputError, ToolError
from hwnet.toolchain.executor import executor
from hwnet.verification import campaign
from tests.support.sources import random_context


@pytest.fixture
def cluster():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    ) as started:
        yield started


@pytest.mark.parametrize("jobs", [None, 2])
def test_results_keep_their_order_and_errors_come_back(jobs):
    with executor(jobs) as pool:
        assert list(pool.map(int, "3141592")) == [3, 1, 4, 1, 5, 9, 2]
        with pytest.raises(InputError, match="cannot read"):
            list(pool.map(hwnet.read, ["absent.cxt", "absent.rules"]))


def test_jobs_and_a_scheduler_exclude_each_other():
    with pytest.raises(InputError, match="not both"), executor(2, "tcp://127.0.0.1:0"):
        pass


def test_an_absent_scheduler_is_a_tool_error(monkeypatch):
    monkeypatch.setattr("hwnet.toolchain.executor._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ToolError, match="no Dask scheduler"), executor(scheduler=address):
            pass


def test_a_cluster_that_loses_a_worker_gives_the_same_results(cluster, tmp_path, monkeypatch):
    folder = hwnet.build(random_context(30, 24, 0.4), tmp_path / "out", verify=False).path
    alone = hwnet.verify(folder, vectors=800)
    monkeypatch.setattr(campaign, "_SECONDS_FOR_A_SHARD", 0.015)
    busy = []

    def stop_a_busy_worker():
        give_up = time.monotonic() + 60
        while not busy and time.monotonic() < give_up:
            time.sleep(0.05)
            busy.extend(w.name for w in list(cluster.scheduler.workers.values()) if w.processing)
        cluster.sync(cluster.workers[busy[0]].close, timeout=0.5)

    stopper = threading.Thread(target=stop_a_busy_worker)
    stopper.start()
    shared = hwnet.verify(folder, vectors=800, scheduler=cluster.scheduler_address)
    stopper.join()
    assert shared == alone and shared.verdict == "pass"
    assert len(cluster.scheduler.workers) == 1

    rules = hwnet.build(hwnet.Rules([("a", "b"), ("b", "c")]), tmp_path / "rules", verify=False)
    assert hwnet.prove(rules.path, scheduler=cluster.scheduler_address)
