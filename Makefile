PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := DRP_HOME=.demo $(BIN)/drp

.PHONY: demo test ollama

demo: .venv/installed
	@$(EXAMPLE) run "How does a heat pump heat a house in winter, and what are its limits?" \
		--vault examples/vault --sources vault --no-persist

# The tests may open no outside socket, so `drp index` and a German question fetch the models first.
test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(EXAMPLE) index --vault examples/vault
	$(EXAMPLE) run "Wie funktioniert eine Wärmepumpe?" --vault examples/vault --sources vault --no-persist >/dev/null
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# A whole run driven by a real Ollama with a tiny model. Needs `ollama` on the PATH.
ollama: .venv/installed
	$(BIN)/python benchmarks/with_ollama.py

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "drp needs Python 3.11 or newer: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@
