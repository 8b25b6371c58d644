# PYTHON names the interpreter that makes the environment: make demo PYTHON=python3.12
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint lock

# Index the bundled sample and triage a crash.
demo: $(VENV)/.installed
	@$(BIN)/seenit demo --home .demo

# Tests that need PostgreSQL, Node or Chromium skip without them, and the summary says so.
# Three run at once, as they often wait for a server.
# They start many processes, each of which would compile the source where PYTHONDONTWRITEBYTECODE is set.
test: $(VENV)/.installed-dev $(if $(shell command -v npm),tests/node_modules)
	$(BIN)/python -m compileall -q bot index webhooks
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Pins stay as they are unless pyproject.toml forbids them, or with ARGS=--upgrade.
# PyTorch's build differs by machine, so it and its GPU libraries are left to deploy/install.sh.
lock:
	uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock $(ARGS)
	sed -i.all -E '/^(torch==|triton==|nvidia-|cuda-)/d' requirements.lock && rm requirements.lock.all

$(VENV)/.installed: pyproject.toml requirements.lock
	@deploy/install.sh $(VENV) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml requirements.lock
	@deploy/install.sh $(VENV) --editable '.[dev]'
	@touch $(VENV)/.installed $@

tests/node_modules: tests/package-lock.json
	npm ci --prefix tests --no-audit --no-fund
