# Everything here needs only Python 3.11 to 3.13, and sets itself up in .venv.
SUITS := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do $$name $(SUITS) 2>/dev/null && echo $$name && break; done)
EXTRAS ?= dev
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install
comma := ,
INSTALLED := .venv/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: run examples test test-python test-notebooks export check docs benchmarks

run: .venv/installed
	$(BIN)/embias run addresses --workspace build

# Renders the committed examples in reports/ afresh. The audit needs the spacy and frequencies
# extras, and: .venv/bin/python -m spacy download en_core_web_lg
EXAMPLES ?= addresses liberty titles occupations sotu simulated-null simulated-planted en-core-web-lg
examples: $(INSTALLED)
	for name in $(EXAMPLES); do rm -rf reports/$$name && $(BIN)/embias run $$name || exit 1; done

test: test-python test-notebooks

# The tests keep every core busy, so a library's own threads would only compete with them.
test-python test-notebooks: export OMP_NUM_THREADS := 1
test-python test-notebooks: export OPENBLAS_NUM_THREADS := 1

test-python: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup --durations 15

# One process: the stages share a workspace, and the libraries are imported only once.
test-notebooks: $(INSTALLED)
	$(BIN)/nbdev-test --n-workers 0

export: $(INSTALLED)
	$(BIN)/nbdev-export

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy embias

# Needs Quarto on the PATH.
docs: $(INSTALLED)
	$(BIN)/python -m docs.site

benchmarks: $(INSTALLED)
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(if $(PYTHON),,$(error embias needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(if $(filter Darwin-x86_64,$(shell uname -s)-$(shell uname -m)),$(error The tests need numba, which has no current build for an Intel Mac. `make run` works))
	$(INSTALL) --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@ .venv/installed
