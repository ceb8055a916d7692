"""Ways to run `embias` in a test."""

import sys
import time
from unittest.mock import patch

from embias.runner.cli import main

EMBIAS = [sys.executable, "-c", "from embias.runner.cli import main; main()"]
QUICK = {"test": "race-names", "repeats": 1, "vector_size": 8, "epochs": 1, "min_count": 5}


def as_options(settings):
    return [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]


def run_here(*arguments):
    """Run the command in this process, and return its exit status."""
    with patch.object(sys, "argv", ["embias", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code
    return 0


def wait_for(condition, seconds=180):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value
