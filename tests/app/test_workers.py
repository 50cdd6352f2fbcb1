import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client

import plg
from plg import batches
from plg.workers import process_pool


def test_a_sweep_outlives_its_workers(cli):
    arguments = ["sweep", "ponens.plg", "--steps", "20", "--under", "hard,me"]
    command = [sys.executable, "-m", "plg", *arguments, "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as child:
        parent, workers = psutil.Process(child.pid), []
        while len(workers) < 2:
            assert child.poll() is None
            workers = [worker for helper in parent.children() for worker in helper.children()]
            time.sleep(0.01)
        for worker in workers:
            worker.kill()
        printed = child.communicate(timeout=120)
    assert (child.returncode, *printed) == cli(*arguments)


def test_a_worker_that_is_killed_while_idle_is_replaced():
    with process_pool(1) as pool:
        os.kill(first := pool.submit(os.getpid).result(), signal.SIGTERM)
        psutil.wait_procs(filter(lambda process: process.pid == first, psutil.Process().children(True)), 30)
        assert pool.submit(os.getpid).result() != first


def test_work_that_kills_every_worker_fails_alone(cli, monkeypatch):
    class Fatal:
        def __reduce__(self):
            return os._exit, (9,)

    def answers(batch, *arguments):
        ((theory, works),) = batch
        return batches.carry_out([(theory, works if theory.parameters else [Fatal()])], *arguments)

    monkeypatch.setattr("plg.api.carry_out", answers)
    ran = cli("run", "igor.plg", "ponens.plg", "--jobs", "2")
    assert ran.status == 70 and ran.err.startswith("error: a worker was killed 3 times")
    assert "== ponens.plg\nP(b)\n  hard: " in ran.out


@pytest.fixture
def dask(folder):
    """A cluster of this test's own, with two worker processes."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with Client(n_workers=2, threads_per_worker=2, local_directory=folder, **options) as client:
        yield client


def test_dask_gives_the_same_answers_without_the_files(dask):
    cars, ponens, clash = map(plg.load, ("cars.plg", "ponens.plg", "clash.plg"))
    for path in Path().glob("*.plg"):
        path.unlink()
    executor, asked = dask.get_executor(), ("P(lemon | neptune, wagon)", "P(lemon) < 1", "P(lemon | triton)")
    results = cars.run(*asked, under="hard,mci,me", executor=executor)
    assert str(results) == str(cars.run(*asked, under="hard,mci,me")) and results[0].checked
    assert str(cars.compare(executor=executor)) == str(cars.compare())
    assert str(ponens.run(executor=executor)) == str(ponens.run())
    assert str(ponens.sweep("p", [0.1, 0.5], executor=executor)) == str(ponens.sweep("p", [0.1, 0.5]))
    with pytest.raises(plg.InconsistentTheory) as refusal:
        clash.run(executor=executor)
    assert [statement.span.line for statement in refusal.value.consistency.clash] == [2, 3]
    assert any(dask.run(lambda: "plg.prover.engine" in sys.modules).values())
