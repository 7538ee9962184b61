# `make run` and `make test` set up all that they need in .venv.
PYTHON ?= python3
BIN := .venv/bin
# Many tests wait on a child process, so three workers beat two even on two cores.
PYTEST := $(BIN)/pytest -q -n 3 --dist worksteal
COVERED := $(PYTEST) --cov --cov-report=
COVERAGE := $(BIN)/coverage report --format=total
# The tests of an extra that has no wheel here are skipped, so coverage is then reported but not enforced.
AT_LEAST = --fail-under=$(if $(shell cat .venv/left-out 2>/dev/null),0,$(1))
DEVICE_CODE := docchat/ui/*,docchat/voice/devices.py

# Without cached bytecode, every start of the app or of a test's child process compiles everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test doctests integration-tests flake8 format format-check types layers bench check-llama check-voice check-browser check-input

run: .venv/run.stamp
	$(BIN)/chat -C test_projects

test: .venv/test.stamp
	$(MAKE) --no-print-directory -j2 types flake8 format-check layers doctests
	$(COVERED) --cov-append tests
	$(COVERAGE) $(call AT_LEAST,90.01)

doctests: .venv/test.stamp
	$(COVERED) --doctest-modules docchat
	$(COVERAGE) --include='docchat/tools/*' $(call AT_LEAST,100)
	$(COVERAGE) --omit='$(DEVICE_CODE)' $(call AT_LEAST,90.01)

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
	$(BIN)/python -m benchmarks $(PDFS)

check-llama: .venv/test.stamp
	$(BIN)/python -m checks.llama --tools "$(GGUF)" --small "$(SMALL)" --ollama "$(OLLAMA)" --desks "$(DESKS)"

check-voice: .venv/test.stamp
	sh checks/install_audio.sh
	$(BIN)/python -m checks.voice

check-input: .venv/test.stamp
	$(BIN)/python -m checks.random_input

check-browser: .venv/test.stamp
	PYTHON=$(BIN)/python sh checks/install_browser.sh
	$(BIN)/python -m checks.browser

.venv/%.stamp: pyproject.toml
	$(PYTHON) scripts/develop.py $* --install-only
