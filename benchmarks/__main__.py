"""`python -m benchmarks [NAME ...]` runs the named benchmarks, or all of them."""

import importlib
import os
import platform
import sys
from pathlib import Path

# Before numpy is imported: a benchmark that wants more cores asks for processes.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def main():
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    names = [file.stem for file in files if "\ndef main(" in file.read_text(encoding="utf-8")]
    if set(sys.argv[1:]) - set(names):
        sys.exit(f"usage: python -m benchmarks [NAME ...]\nnames: {', '.join(names)}")
    print(f"{platform.platform()}, Python {platform.python_version()}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        print(f"\n## {name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
        benchmark.main()
        print(f"(load average {os.getloadavg()[1]:.1f})", flush=True)


if __name__ == "__main__":
    main()
