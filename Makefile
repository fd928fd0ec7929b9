PYTHON ?= python3
# TORCH=cpu takes PyTorch's CPU-only build, which is a fraction of the size on Linux.
TORCH ?=
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
DEMO := .venv-demo
INSTALL_DEMO := $(DEMO)/bin/uv pip install --quiet --python $(DEMO) --constraint constraints.txt \
	--requirements distributions/bot/pyproject.toml --group demo
REQUIRE_PYTHON := @$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Pliant needs Python 3.11 or newer: make PYTHON=python3.11")'
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: setup demo test lint docs schemas console base bench-loop bench-policy bench-faults bench-adoption bench-release bench-speed bench-replies bench-proposals bench-sparring bench-questions bench-conversations bench-databases bench-agents bench-console data

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(REQUIRE_PYTHON)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
ifeq ($(TORCH),cpu)
	$(PIP) --index-url https://download.pytorch.org/whl/cpu --no-deps torch
endif
	$(PIP) --editable '.[dev,encoders,proposals,sparring]'
	touch $@

# The demo runs from the checkout, on a bot's dependencies and the group `demo`. PyTorch's CPU-only
# build is on an index of its own. Where that index cannot be reached, the default build is taken.
$(DEMO)/.installed: pyproject.toml distributions/bot/pyproject.toml constraints.txt
	$(REQUIRE_PYTHON)
	test -x $(DEMO)/bin/python || $(PYTHON) -m venv $(DEMO)
	$(DEMO)/bin/python -m pip install --quiet --constraint constraints.txt uv
	$(INSTALL_DEMO) --torch-backend cpu || $(INSTALL_DEMO)
	touch $@

demo: $(DEMO)/.installed
	PYTHONPATH="$(CURDIR)" $(DEMO)/bin/python -m pliant demo

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/mkdocs build --strict

schemas: $(READY)
	for file in docs/schemas/*.json; do $(BIN)/pliant schema "$$(basename $$file .json)" > $$file; done

console:
	cd infra/console && npm install --silent --ignore-scripts && node build.js ../../adapters/http/console/static/lib

base: $(READY) data
	$(BIN)/python -m benchmarks.default_base "$(DATA)"
	$(BIN)/python -m benchmarks.replies.default_network "$(DATA)"
	$(BIN)/python -m benchmarks.parser "$(DATA)"
	$(BIN)/python -m benchmarks.query_policy "$(DATA)"
	$(BIN)/python -m benchmarks.replies.default_switch "$(DATA)"

bench-loop: $(READY) data
	$(BIN)/python -m benchmarks.loop "$(DATA)" $(ARGS)

bench-policy: $(READY) data
	$(PIP) --editable '.[peers]'
	$(BIN)/python -m benchmarks.policy "$(DATA)" $(ARGS)

bench-faults: $(READY)
	$(BIN)/python -m benchmarks.faults $(ARGS)

bench-adoption: $(READY) data
	$(BIN)/python -m benchmarks.adoption "$(DATA)" $(ARGS)

bench-release: $(READY) data
	$(PIP) --editable '.[peers]'
	$(BIN)/python -m benchmarks.release "$(DATA)" $(ARGS)

# Quix Streams needs other versions of some libraries than Pliant has, so it gets its own environment.
bench-speed: $(READY) data
	$(PIP) --editable '.[peers]'
	$(BIN)/python -m venv .venv-quix && .venv-quix/bin/pip install --quiet 'quixstreams>=3.28,<4'
	$(BIN)/python -m benchmarks.speed "$(DATA)" $(ARGS)

bench-replies: $(READY) data
	$(BIN)/python -m benchmarks.replies "$(DATA)" $(ARGS)

bench-proposals: $(READY) data
	$(BIN)/python -m benchmarks.proposals "$(DATA)" $(ARGS)

bench-sparring: $(READY) data
	$(BIN)/python -m benchmarks.sparring "$(DATA)" $(ARGS)

bench-questions: $(READY) data
	$(BIN)/python -m benchmarks.queries "$(DATA)" $(ARGS)

bench-conversations: $(READY) data
	$(BIN)/python -m benchmarks.conversations "$(DATA)" $(ARGS)

bench-databases: $(READY) data
	$(BIN)/python -m benchmarks.databases "$(DATA)" $(ARGS)

bench-agents: $(READY) data
	$(BIN)/python -m benchmarks.agents "$(DATA)" $(ARGS)

bench-console: $(READY)
	$(BIN)/python -m benchmarks.console

data:
	@test -d "$(DATA)" || { echo "Name the data folder with DATA=...; see docs/benchmarks.md" >&2; exit 1; }
