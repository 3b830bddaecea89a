PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := DRP_HOME=.demo $(BIN)/drp
# The tests start drp many times, and would compile it anew each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint programs models packaging ollama

# Installs drp into .venv, and researches a question in the example vault.
demo: .venv/installed
	@$(EXAMPLE) run "how can a heat pump get warmth out of freezing air?" \
		--vault examples/vault --sources vault --no-persist

# Sets up all that the tests need, then runs the linters and every test but the slow ones.
test: programs lint models
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

# The same as `test`, with the slow tests.
test-all: programs lint models
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# Checks style, types and the direction of imports.
lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Fetches Chromium and PostgreSQL into .tools, with no root, unless they are installed.
programs: .venv/installed-dev .tools/ocr/installed
	@$(BIN)/python tests/programs.py

# Downloads the models by using each once, since the tests may open no outside socket.
models: .venv/installed-dev
	$(EXAMPLE) index --vault examples/vault
	$(EXAMPLE) run "Wie funktioniert eine Wärmepumpe?" --vault examples/vault --sources vault --no-persist >/dev/null
	$(BIN)/python -c 'import drp; assert drp.verify("Bees like clover.", "Clover is liked by bees.").check == "supported"'

# Installs drp from a wheel and from git, as a user would, and tries both. PYTHON picks the interpreter.
packaging: models
	$(PYTHON) benchmarks/packaging_check.py

# Drives a whole run with a real Ollama and a tiny model. Needs `ollama` on the PATH.
ollama: .venv/installed
	$(BIN)/python benchmarks/with_ollama.py

# Makes the virtual environment.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "drp needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# Installs drp without extras, at the pinned versions.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

# Installs drp with the test tools and every extra but `ocr`, at the pinned versions.
.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	@touch .venv/installed $@

# Installs the `ocr` extra for the one test that needs it. In .venv it would change how every scanned page is read.
.tools/ocr/installed: constraints.txt | .venv/installed-dev
	$(BIN)/pip install --quiet --upgrade -c constraints.txt --target .tools/ocr rapidocr
	@touch $@
