PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
UI := cortex_review/site/ui/index.html
UI_SOURCES := $(shell find frontend/src frontend/public -type f) frontend/index.html frontend/vite.config.ts frontend/package.json
# With uv, it is several times quicker: make INSTALL='uv pip install --python .venv'
INSTALL ?= .venv/bin/pip install --disable-pip-version-check --no-compile
PIN := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make pins"
PYTEST := .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: install demo dev check quick-tests test test-install browser lint bench types pins

# Only what runs the app. The UI is built with a Node that is thrown away afterwards.
install: | .venv/bin/pip
	@test -f $(UI) || rm -f .venv/app
	@$(MAKE) --silent --jobs 2 .venv/packages .venv/app

# With the tools to change and test it.
dev: .venv/installed $(UI)

.venv/bin/pip:
	@test -n "$(ANY_PLATFORM)" || $(PYTHON) check_platform.py
	$(PYTHON) -m venv .venv

.venv/packages: requirements.txt | .venv/bin/pip
	@echo "Installing the Python packages."
	$(INSTALL) --quiet --no-deps -r requirements.txt
	@touch $@

.venv/app: pyproject.toml $(UI_SOURCES) | .venv/bin/pip
	@echo "Building the UI."
	BUILD_UI=1 $(INSTALL) --quiet --no-deps --editable .
	@touch $@

.venv/installed: requirements-dev.txt pyproject.toml | .venv/bin/pip
	@echo "Installing the development tools. The first time takes a few minutes."
	$(INSTALL) --quiet --no-deps -r requirements-dev.txt
	$(INSTALL) --quiet --no-deps --editable .
	@touch $@

frontend/node_modules/installed: frontend/package-lock.json | .venv/installed
	cd frontend && npm ci --no-audit --no-fund --loglevel=error
	@touch $@

$(UI): $(UI_SOURCES) frontend/node_modules/installed
	cd frontend && npm run --silent build -- --logLevel error

# For example: make demo ARGS="--port 8080 --scan PATH"
demo: install
	@exec .venv/bin/cortex-review demo $(ARGS)

# Lint, types, and the tests that start no browser, server or command, without the few that are marked slow.
check: dev
	@$(MAKE) --silent --jobs 2 --output-sync lint quick-tests

quick-tests: dev
	cd frontend && npm run --silent test
	TEST_WITHOUT_SERVERS=1 $(PYTEST) -m "not install and not slow" --ignore tests/browser $(ARGS)

test: dev browser
	cd frontend && npm run --silent test
	$(PYTEST) -m "not install" $(ARGS)

test-install: dev browser
	.venv/bin/pytest -m install

browser: .venv/installed
	@.venv/bin/python -m tests.browser.chromium

lint: dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	cd frontend && npm run --silent lint

bench: dev browser
	.venv/bin/python -m benchmarks $(ARGS)

# After changing the API.
types: .venv/installed frontend/node_modules/installed
	.venv/bin/python -m tests.site.types > frontend/src/api/schema.d.ts

# After changing the ranges in pyproject.toml. It needs uv.
pins:
	$(PIN) pyproject.toml -o requirements.txt
	$(PIN) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt
	$(PIN) --group loaders -o tests/install/loaders.txt
