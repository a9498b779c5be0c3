PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo ui test lint

demo: .venv/pipeline.stamp
	$(BIN)/memory-lifecycle demo

ui: .venv/pipeline.stamp
	$(BIN)/memory-lifecycle demo --ui

test: .venv/dev.stamp
	$(BIN)/pytest -n 2

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pipeline,$*]'
	touch $@
