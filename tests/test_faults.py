"""Each fault ends in the right result or a clear error, and a rerun finishes the work."""

import http.server
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from unittest.mock import patch

import filelock
import pandas as pd
import psutil
import pytest
import running
from running import EMBIAS, as_options, run_here, wait_for
from talk import TEST, speakers, speeches

import embias
from embias.core.cache import building, is_complete, sweep
from embias.inputs.downloads import fetch
from embias.study.sources import save_test

resource = pytest.importorskip("resource", reason="these faults are made with POSIX's tools")
QUICK = running.QUICK | {"methods": "[]"}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("my {études}") / "texts.csv"
    embias.simulate(units=6, passages=300, shares=(0.3, 0.5)).corpus.to_csv(path, index=False)
    before = path.stat().st_mtime_ns
    yield path
    assert list(path.parent.iterdir()) == [path] and path.stat().st_mtime_ns == before


def units_in(workspace, corpus):
    return embias.run_study(corpus, workspace=workspace, report=False, jobs=1, **QUICK).units


@pytest.fixture(scope="module")
def assert_rerun_is_right(corpus, tmp_path_factory):
    expected = units_in(tmp_path_factory.mktemp("clean"), corpus)

    def check(workspace):
        pd.testing.assert_frame_equal(units_in(workspace, corpus), expected, check_exact=True)

    return check


@pytest.fixture
def command(corpus, tmp_path):
    return ["study", corpus, "--workspace", tmp_path, *as_options(QUICK)]


@contextmanager
def files_limited_to(size):
    """A write past `size` bytes fails part way, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with patch.object(sys, "dont_write_bytecode", True):  # half a .pyc would outlive the test
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("lost", "size"), [(".shared/texts", 4000), ("texts/baseline", 12_000), ("texts/unit", 6000)]
)
def test_a_full_disk(command, corpus, tmp_path, capsys, assert_rerun_is_right, lost, size):
    units_in(tmp_path, corpus)
    (tmp_path / "data" / lost).rename(tmp_path / "lost")
    shutil.rmtree(tmp_path / "data" / "texts" / "results")
    with files_limited_to(size):
        status = run_here(*command, "--jobs", 1, "--no-report")
    assert status == 2
    message = capsys.readouterr().err
    assert "finished work is kept" in message.lower()
    assert not list((tmp_path / "data" / lost).iterdir())
    assert_rerun_is_right(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_that_fails_in_its_kernel_leaves_the_report_whole(corpus, tmp_path, capsys):
    command = [
        "measure",
        corpus,
        "--workspace",
        tmp_path,
        "--test",
        "race-names",
        "--name",
        "asked",
    ]
    assert run_here(*command) == 0
    before = contents(tmp_path / "reports")
    assert run_here(*command, "--outcome", "nothing") == 2
    message = capsys.readouterr().err
    assert "no column 'nothing'" in message and "Traceback" not in message
    assert contents(tmp_path / "reports") == before


@contextmanager
def started(command):
    """The command as a process with a group of its own, as a terminal would start it."""
    arguments = [*EMBIAS, *map(str, command), "--jobs", "2"]
    # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        signal.signal(signal.SIGINT, handler)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def workers_of(process):
    with suppress(psutil.NoSuchProcess):
        return [
            each
            for each in process.children(recursive=True)
            if "LokyProcess" in " ".join(each.cmdline())
        ]


def test_a_killed_worker(command, tmp_path, assert_rerun_is_right):
    with started(command) as process:
        wait_for(lambda: workers_of(process))[0].kill()
        message = process.communicate(timeout=180)[1]
    assert process.returncode == 2
    assert "A worker process died" in message and "Traceback" not in message
    assert_rerun_is_right(tmp_path)


def test_ctrl_c(command, tmp_path, assert_rerun_is_right):
    with started(command) as process:
        wait_for(lambda: list(tmp_path.glob("data/texts/unit/[!.]*")))
        os.killpg(process.pid, signal.SIGINT)
        message = process.communicate(timeout=180)[1]
    assert process.returncode == 130
    assert "Traceback" not in message
    assert not (tmp_path / "reports" / "texts").exists()
    assert_rerun_is_right(tmp_path)


DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:40]),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:-24] + b"1" * 24),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.npy", "*.parquet", "*.json"])
def test_a_damaged_cache_file(corpus, tmp_path, assert_rerun_is_right, how, pattern):
    units_in(tmp_path, corpus)
    paths = list((tmp_path / "data").rglob(pattern))
    assert paths
    for path in paths:
        DAMAGE[how](path)
    assert_rerun_is_right(tmp_path)


def test_a_broken_download(shared, tmp_path, monkeypatch):
    name = "geojson-counties-fips.json"
    content, sent = (shared / "data" / "downloads" / name).read_bytes(), []

    class HalfThenWhole(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            sent.append(len(content) if sent else len(content) // 2)
            self.wfile.write(content[: sent[-1]])

    with http.server.HTTPServer(("127.0.0.1", 0), HalfThenWhole) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("EMBIAS_DOWNLOADS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("EMBIAS_CACHE", str(tmp_path))
        try:
            with pytest.raises(embias.InputError, match=f"Could not get {name}"):
                fetch(name)
            assert not contents(tmp_path)
            assert fetch(name).read_bytes() == content
        finally:
            server.shutdown()


def test_a_second_run_of_a_study_is_refused(command, tmp_path, capsys):
    (tmp_path / "data/texts").mkdir(parents=True)
    with filelock.FileLock(tmp_path / "data/texts/run.lock"):
        assert run_here(*command) == 2
    assert "Another run of 'texts'" in capsys.readouterr().err


def test_output_in_a_narrow_encoding_keeps_its_signs(tmp_path):
    people = speakers(low=1.5, high=-1.5).assign(age=range(16))
    speeches(people).to_csv(tmp_path / "texts.csv")
    save_test(TEST, tmp_path / "test.toml")
    words = ["measure", "texts.csv", "--test", "test.toml", "--unit", "speaker"]
    words += ["--outcome", "age", "--no-report"]
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [*EMBIAS, *words], cwd=tmp_path, env=narrow, capture_output=True, check=True
    )
    assert "beta = -0." in done.stdout.decode("cp1252")


def test_two_notebooks_can_share_a_workspace(tmp_path, assert_rerun_is_right):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(assert_rerun_is_right, [tmp_path, tmp_path]))


def test_the_first_of_two_equal_pieces_is_kept(tmp_path):
    with building(tmp_path / "piece") as slow:
        (slow / "maker").write_text("slow")
        with building(tmp_path / "piece") as quick:
            (quick / "maker").write_text("quick")
    assert is_complete(tmp_path / "piece")
    assert (tmp_path / "piece" / "maker").read_text() == "quick"


def test_only_old_leftovers_are_swept(tmp_path):
    dead, alive = tmp_path / "unit" / ".building-a", tmp_path / "unit" / ".building-b"
    for folder in (dead, alive):
        folder.mkdir(parents=True)
    os.utime(dead, (0, time.time() - 2 * 24 * 3600))
    sweep(tmp_path)
    assert list((tmp_path / "unit").iterdir()) == [alive]


@pytest.mark.parametrize("name", ["..", "../out", "/out", "a/b", r"a\b", ".hidden", "index.html"])
def test_a_name_cannot_lead_outside_the_workspace(command, tmp_path, capsys, name):
    assert run_here(*command, "--name", name) == 2
    assert "cannot name a study" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("source", "remedy"), [("data/talks", "--name"), (".", "--workspace")])
def test_a_folder_of_texts_is_never_written_to(tmp_path, monkeypatch, capsys, source, remedy):
    (tmp_path / "data" / "talks" / "Adams").mkdir(parents=True)
    (tmp_path / "data" / "talks" / "Adams" / "1797.txt").write_text("When it was first perceived")
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))
    assert run_here("study", source, "--test", "weat6") == 2
    assert remedy in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("texts", "text_column", "message"),
    [
        (["a", "b"], "text", "both the unit and the text"),
        (["word " * 100], "other", "Is that the text"),
        ([f"text {number}" for number in range(50_001)], "other", "more than 50,000 units"),
    ],
    ids=["same", "long", "many"],
)
def test_the_text_as_the_unit(tmp_path, texts, text_column, message):
    frame = pd.DataFrame({"text": texts, "other": "he and she"})
    with pytest.raises(embias.InputError, match=message):
        embias.run_study(frame, unit="text", text=text_column, workspace=tmp_path, report=False)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,1,1\n2,2,2\n1,3,3", "'simulated-1' twice"),
        ("1,5,1\n2,5,2\n3,5,3", "'y' is constant"),
        ("1,1,1\n2,two,2\n3,3,3", "'y' has 'two'"),
        ("1,1,1\n2,2,n.d.\n3,3,3", "'size' has 'n.d.'"),
    ],
)
def test_a_faulty_outcome_is_named_before_training(command, tmp_path, capsys, rows, message):
    table = "".join(f"simulated-{line}\n" for line in rows.splitlines())
    (tmp_path / "outcomes.csv").write_text("unit,y,size\n" + table)
    options = ["--outcomes", tmp_path / "outcomes.csv", "--outcome", "y", "--controls", "s: size"]
    assert run_here(*command, *options, "--no-report") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "data" / "texts" / "baseline").exists()
