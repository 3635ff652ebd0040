PYTHON ?= python3
VENV ?= .venv
PARTS ?= readme
BIN := $(VENV)/bin

.PHONY: example test lint docs benchmarks

example: $(VENV)/installed
	$(BIN)/pssmkit example
	$(BIN)/pssmkit extract example/proteins.fasta --db example/database.fasta.gz -d all -o example/features.csv

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/python docs/generate.py

benchmarks: $(VENV)/installed-benchmarks
	$(BIN)/python benchmarks/run.py $(PARTS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[all]"
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
