PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo ui test test-slow test-browser test-cluster test-frameworks test-install bench lint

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

# The suite's own conftest.py needs the pipeline's packages, which an agent does not have.
test-frameworks: .venv/frameworks.stamp
	.venv/frameworks/bin/pytest --confcutdir tests/frameworks tests/frameworks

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

# What an agent has. Not under constraints.txt, because LangGraph's store needs a later boto3 than MWAA's.
.venv/frameworks.stamp: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv .venv/frameworks
	.venv/frameworks/bin/pip install --quiet --editable '.[frameworks]'
	touch $@

.venv/%.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pipeline,$*]'
	touch $@
