# `make run` and `make test` set up all that they need in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Many tests wait on a child process, so three workers beat two even on two cores.
PYTEST := $(BIN)/pytest -q -n 3 --dist worksteal
COVERED := $(PYTEST) --cov --cov-report=
COVERAGE := $(BIN)/coverage report --format=total
DEVICE_CODE := docchat/ui/*,docchat/voice/devices.py

# Without cached bytecode, every start of the app or of a test's child process compiles everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test doctests integration-tests flake8 format format-check types layers bench check-llama check-voice check-browser check-input

run: .venv/run.stamp
	$(BIN)/chat -C test_projects

test: .venv/test.stamp
	$(MAKE) --no-print-directory -j2 types flake8 format-check layers doctests
	$(COVERED) --cov-append tests
	$(COVERAGE) --fail-under=90.01

doctests: .venv/test.stamp
	$(COVERED) --doctest-modules docchat
	$(COVERAGE) --include='docchat/tools/*' --fail-under=100
	$(COVERAGE) --omit='$(DEVICE_CODE)' --fail-under=90.01

integration-tests: .venv/test.stamp
	$(PYTEST) tests

flake8: .venv/test.stamp
	$(BIN)/flake8

format: .venv/test.stamp
	$(BIN)/ruff check --quiet --fix
	$(BIN)/ruff format --quiet

format-check: .venv/test.stamp
	$(BIN)/ruff check --quiet
	$(BIN)/ruff format --check --quiet

types: .venv/test.stamp
	$(BIN)/mypy

layers: .venv/test.stamp
	$(BIN)/lint-imports

# The targets below are slow or need system packages, so CI leaves them out.
bench: .venv/test.stamp
	$(BIN)/python -m benchmarks

check-llama: .venv/test.stamp
	$(BIN)/python -m checks.llama $(GGUF)

check-voice: .venv/test.stamp
	sh checks/install_audio.sh
	$(BIN)/python -m checks.voice

check-input: .venv/test.stamp
	$(BIN)/python -m checks.random_input

check-browser: .venv/test.stamp
	PYTHON=$(BIN)/python sh checks/install_browser.sh
	$(BIN)/python -m checks.browser

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "docchat needs Python 3.11 or later: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) -e '.[semantic]'
	touch $@

# uv installs this many packages several times faster, but does not read pip's settings, so pip is the fallback.
.venv/test.stamp: pyproject.toml | $(BIN)/python
	$(INSTALL) uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -e '.[all,dev]' || $(INSTALL) -e '.[all,dev]'
	touch $@ .venv/run.stamp
