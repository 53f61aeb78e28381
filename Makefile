PYTHON ?= python3
# The release that the tests run on. For the newest: make demo TORCH=torch
TORCH ?= torch==2.13.0
BIN = .venv/bin

.PHONY: install demo test

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)"
	$(BIN)/pip install --quiet --editable ".[dev]"
	@echo "Compiling the motif matcher (once; a minute or two)"
	$(BIN)/python -W ignore -c "import memelite, numpy; m = [numpy.eye(4)] * 2; memelite.tomtom(m, m)"
	touch $@

demo: install
	$(BIN)/python train.py

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup
