PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo ui test test-slow test-browser test-cluster test-install bench lint

demo: .venv/pipeline.stamp
	$(BIN)/memory-lifecycle demo

ui: .venv/pipeline.stamp
	$(BIN)/memory-lifecycle demo --ui

test: .venv/dev.stamp
	$(BIN)/pytest -n 2 --dist worksteal

test-slow: .venv/dev.stamp
	$(BIN)/pytest -n 2 -m slow

test-browser: .venv/dev.stamp .venv/browser.stamp .venv/mwaa.stamp
	$(BIN)/pytest tests/browser

test-cluster: .venv/dev.stamp .venv/mwaa.stamp
	$(BIN)/pytest tests/cluster

test-install: .venv/dev.stamp .venv/mwaa.stamp
	$(BIN)/pytest tests/bundle/test_installed.py

bench: .venv/dev.stamp .venv/minilm.stamp
	$(BIN)/python -m benchmarks $(ONLY)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

$(BIN)/python:
	$(PYTHON) -m venv .venv

# What MWAA has, and nothing of this project: Airflow, its providers and requirements.txt.
.venv/mwaa.stamp: requirements.txt constraints.txt | $(BIN)/python
	$(PYTHON) -m venv .venv/mwaa
	.venv/mwaa/bin/pip install --quiet --constraint constraints.txt --requirement requirements.txt 'apache-airflow[celery,fab,postgres]'
	touch $@

.venv/%.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pipeline,$*]'
	touch $@
