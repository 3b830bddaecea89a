PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := DRP_HOME=.demo $(BIN)/drp
# The tests start drp many times, and would compile it anew each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint models packaging ollama

demo: .venv/installed
	@$(EXAMPLE) run "how can a heat pump get warmth out of freezing air?" \
		--vault examples/vault --sources vault --no-persist

test: lint models
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

test-all: lint models
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests may open no outside socket, so `drp index`, a German question and a rewording fetch the models first.
models: .venv/installed-dev
	$(EXAMPLE) index --vault examples/vault
	$(EXAMPLE) run "Wie funktioniert eine Wärmepumpe?" --vault examples/vault --sources vault --no-persist >/dev/null
	$(BIN)/python -c 'import drp; assert drp.verify("Bees like clover.", "Clover is liked by bees.").check == "supported"'

# Installs a wheel, and the repository, as a user would; PYTHON picks the interpreter.
packaging: models
	$(PYTHON) benchmarks/packaging_check.py

# A whole run driven by a real Ollama with a tiny model. Needs `ollama` on the PATH.
ollama: .venv/installed
	$(BIN)/python benchmarks/with_ollama.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "drp needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	@touch .venv/installed $@
