# MediaPipe has wheels for these two.
PYTHON ?= $(shell for p in python3 python3.11 python3.12; do \
	$$p -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' 2>/dev/null \
	&& echo $$p && break; done)
BIN := .venv/bin
# Real footage, for the benchmarks and for rebuilding the shipped models.
CORPUS ?= ../shared/corpus
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
	--no-emit-package torch pyproject.toml

.PHONY: run test lint setup bench model lock

run: setup
	$(BIN)/livegrain serve $(ARGS)

test: setup .venv/dev
	scripts/install-programs redis-server chromium
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup .venv/dev
	scripts/install-programs redis-server
	$(BIN)/python -m benchmarks $(ARGS)

model: setup .venv/dev
	$(BIN)/python -m benchmarks.model_card --corpus $(CORPUS)
	$(BIN)/livegrain train $(CORPUS)/manifest.csv --method ct-lstm \
		-o pipeline/livegrain/models/shipped/ct-lstm.safetensors

setup: .venv/product
	$(BIN)/livegrain prepare

lock:
	$(LOCK) -o requirements.lock
	$(LOCK) --group dev --constraint requirements.lock -o requirements-dev.lock

.venv/product: pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "livegrain needs Python 3.11 or 3.12: install one, or set PYTHON=" >&2; exit 1; }
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv || { echo "Python's venv is missing: apt install python3-venv" >&2; exit 1; }
	scripts/install-requirements $(BIN)/python
	$(BIN)/pip install -qq --no-deps --editable .
	@touch $@

.venv/dev: .venv/product requirements-dev.lock
	$(BIN)/pip install -qq --no-deps --requirement requirements-dev.lock
	@touch $@
