# Each target sets up what it needs.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test test-indexer

demo: $(VENV)/.installed
	$(BIN)/wazuh-triage demo $(ALERTS)

test: $(VENV)/.installed-dev
	tests/install-browser.sh
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/shellcheck install.sh wazuh_integration/custom-triage .ci/run tests/*.sh
	$(BIN)/pytest -n 3 --dist loadgroup -m "not indexer"

test-indexer: $(VENV)/.installed-dev
	tests/install-opensearch.sh
	$(BIN)/pytest -m indexer

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[train,dev]" torch==2.13.0
	touch $@ $(VENV)/.installed
