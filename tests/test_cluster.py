"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from running import QUICK, wait_for

import embias
from embias.core.settings.combined import Settings
from embias.core.workers import run_tasks

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(program, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *options]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        def start_worker(name):
            return start("worker", address, "--name", name, "--nthreads", "1", "--no-nanny")

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, start_worker=start_worker)


def units_csv(workspace, corpus, **settings):
    settings |= QUICK | {"repeats": 2, "epochs": 5, "methods": ()}
    result = embias.run_study(corpus, name="s", workspace=workspace, report=False, **settings)
    return result.units.to_csv(index=False)


def test_a_worker_lost_mid_run_changes_nothing(cluster, tmp_path):
    workers = [cluster.start_worker(name) for name in ("lost", "kept")]
    texts = embias.simulate(units=8, passages=300, shares=(0.3, 0.5)).corpus
    for part in range(3):
        texts[part::3].to_csv(tmp_path / f"part-{part}.csv", index=False)
    corpus = tmp_path / "part-*.csv"

    def trained():
        return len(list(tmp_path.glob("cluster/data/s/unit/[!.]*")))

    with distributed.Client(cluster.address) as client, ThreadPoolExecutor(1) as pool:
        client.wait_for_workers(2, timeout=180)
        lost = next(
            at for at, each in client.scheduler_info()["workers"].items() if each["name"] == "lost"
        )
        run = pool.submit(units_csv, tmp_path / "cluster", corpus, scheduler=cluster.address)
        wait_for(lambda: run.done() or (trained() and client.processing()[lost]))
        workers[0].kill()
        assert 0 < trained() < 8 * 2 * 2, run.done() and run.result()
        assert run.result(timeout=300) == units_csv(tmp_path / "local", corpus, jobs=1)


def test_a_lost_scheduler_is_named(cluster):
    def tasks():
        yield 2, 3
        cluster.scheduler.kill()

    with pytest.raises(embias.InputError, match="was lost"):
        run_tasks(pow, tasks(), Settings(scheduler=cluster.address), "Powers")


def test_an_address_with_no_scheduler(monkeypatch):
    monkeypatch.setattr("embias.core.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:  # ours, so that nothing else can be listening there
        silent.bind(("127.0.0.1", 0))
        settings = Settings(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(embias.InputError, match="No Dask scheduler answers"):
            run_tasks(pow, [(2, 3)], settings, "Powers")
