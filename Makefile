PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := $(CURDIR)/.cache/installed
NPM := $(CURDIR)/.cache/npm
RUNNERS := $(CURDIR)/.cache/runners
PIP := -m pip --quiet --disable-pip-version-check

# Tests of the readers, the rules and the store, which start few processes.
QUICK := $(addprefix tests/,approvals checks/test_verdict.py git policy record shell signing store/test_content.py \
	suites/test_changes.py test_api.py test_structure.py)

# Lint runs beside the tests.
ifeq ($(filter-out test test-quick,$(MAKECMDGOALS)),)
MAKEFLAGS += -j2
endif

.PHONY: demo test test-quick pytest pytest-quick lint test-clients bench lock schema plugins fuzz

demo: $(INSTALLED)/bin/agentgate
	PATH="$(INSTALLED)/bin:$$PATH" sh examples/demo.sh

test: lint pytest

test-quick: lint pytest-quick

pytest: .venv/ready
	$(BIN)/pytest -q -n auto --dist worksteal

pytest-quick: .venv/ready
	$(BIN)/pytest -q -n auto --dist worksteal $(QUICK)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests of other test runners also use go, cargo, rspec and Debian's Maven plugins, and skip without them:
#   apt-get install golang cargo ruby-rspec maven junit4 libsurefire-java libmaven-{compiler,resources}-plugin-java
test-clients: export TEST_JS_RUNNERS := $(RUNNERS)
test-clients: export PATH := $(PATH):$(RUNNERS)/bin
test-clients: .venv/ready $(RUNNERS)/ready $(NPM)/ready
	TEST_NPM=$(NPM) $(BIN)/pytest -q -m clients

# BENCH names some of the modules in benchmarks/; the default is all of them.
bench: .venv/ready $(INSTALLED)/bin/agentgate
	PATH="$(INSTALLED)/bin:$(BIN):$$PATH" $(BIN)/python -m benchmarks $(BENCH)

# SECONDS_EACH of coverage-guided fuzzing for each reader.
SECONDS_EACH ?= 120
fuzz: .venv/ready
	$(BIN)/python $(PIP) install atheris
	for reader in $$($(BIN)/python -m tests.fuzz); do \
		$(BIN)/python -m tests.fuzz $$reader -max_total_time=$(SECONDS_EACH) -timeout=5 || exit; done

schema: .venv/ready
	$(BIN)/python -c 'import json, agentgate_hooks.policy.schema as d; print(json.dumps(d.POLICY, indent=2))' \
		> docs/policy.schema.json

plugins: .venv/ready
	$(BIN)/python -c 'from pathlib import Path; from agentgate_hooks.install.harnesses import plugin_files; \
		[Path(path).write_text(text) for path, text in plugin_files().items()]'

lock: .venv/ready
	$(BIN)/uv pip compile --quiet --universal --python-version 3.10 --no-header --no-annotate \
		--group dev pyproject.toml -o requirements-dev.txt
	printf '%s\n' click pathspec PyYAML urllib3 | $(BIN)/uv pip compile --quiet --python-version 3.10 --no-header \
		--no-annotate --generate-hashes -c requirements-dev.txt - -o action/requirements.txt

.venv/ready: requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) install -r requirements-dev.txt
	$(BIN)/python $(PIP) install --no-deps --no-build-isolation -e .
	touch $@

$(NPM)/ready: tests/clients/package.json
	@node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' || { echo 'The clients need Node 22 or later.'; exit 1; }
	mkdir -p $(NPM)
	cp $< $(NPM)
	npm install --silent --ignore-scripts --prefix $(NPM)
	touch $@

$(RUNNERS)/ready: tests/suites/package.json
	$(PYTHON) -m venv $(RUNNERS)
	$(RUNNERS)/bin/python $(PIP) install tox
	cp $< $(RUNNERS)
	npm install --silent --ignore-scripts --prefix $(RUNNERS)
	touch $@

# The demo and the benchmarks run what users get: a wheel, in an environment of its own.
$(INSTALLED)/bin/agentgate: pyproject.toml $(shell find agentgate_hooks hooks -type f ! -name '*.pyc')
	$(PYTHON) -m venv $(INSTALLED)
	$(INSTALLED)/bin/python $(PIP) install -c requirements-dev.txt .
