# Each target sets up what it needs in .venv. Only Python 3.11 or later and make must be there.
PYTHON = python3
FILE = examples/dblp-sample.xml
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# pip leaves an editable install without bytecode, and Python may be set never to write any.
COMPILE = $(BIN)/python -m compileall -q bibmill loaders mr

# Through the environment, a file name needs no quoting.
export FILE

.PHONY: demo test lint constraints

# The demo has a database of its own, so that --replace never drops what was loaded into the default one.
demo: .venv/installed
	$(BIN)/bibmill load "$$FILE" --replace --db demo.duckdb
	$(BIN)/bibmill top --db demo.duckdb

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Pin the newest versions that pyproject.toml allows, for every system and every Python from 3.11 on.
constraints: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--quiet --no-annotate --custom-compile-command "make constraints" --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11))" \
		|| { echo "bibmill needs Python 3.11 or later: name one, as in make PYTHON=python3.13" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing bibmill in .venv, which takes a minute the first time."
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing bibmill and its test tools in .venv, which takes a minute the first time."
	$(INSTALL) --editable ".[dev]"
	@$(COMPILE)
	@touch $@ .venv/installed
