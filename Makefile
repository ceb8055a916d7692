# Everything here needs only Python 3.11 or newer, and sets itself up in .venv.
PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
comma := ,
INSTALLED := .venv/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: run test export check docs benchmarks

run: .venv/installed
	$(BIN)/embias run sotu

# Stage notebooks share a workspace, so notebooks run one at a time.
test: $(INSTALLED)
	$(BIN)/pytest -n 2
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
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@ .venv/installed
