PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test benchmark

# The daemon on wordtide.toml, or the demo if there is none.
run: .venv/installed
	@exec $(BIN)/wordtide run $(if $(wildcard wordtide.toml),,--demo)

test: .venv/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.support.redis_server
	$(BIN)/pytest -q -n 2 --dist loadfile

benchmark: .venv/installed-benchmarks
	$(BIN)/python -m benchmarks.speed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@
