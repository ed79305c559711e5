PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

# `set -f` before $(ARGS) keeps the shell from reading [a,b] as a pattern of file names.

.PHONY: help setup test check docs reproduce report bench

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

setup: $(READY) ## install the pinned versions into .venv

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import platform, sys; \
		newest = 13 if (sys.platform, platform.machine()) == ("darwin", "x86_64") else 15; \
		(3, 11) <= sys.version_info[:2] <= (3, newest) or sys.exit( \
		"Python 3.11 to 3.%d is needed on this machine: make PYTHON=python3.13" % newest)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--only-binary llvmlite,numba,numpy,scipy -c constraints.txt -e '.[dev]'
	@touch $@

test: $(READY) ## run the tests; ARGS go to pytest
	set -f; OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

check: $(READY) ## lint, formatting and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(READY) ## write docs/api.md from the docstrings
	$(BIN)/python docs/make_api.py

reproduce: $(READY) ## run the paper's study into results/paper; ARGS are overrides
	@set -f; $(BIN)/tverskyml run $(ARGS)

report: $(READY) ## rebuild the recorded studies' reports in results/reports, without data
	@for scores in results/recorded/*/scores.csv; do \
		folder=$$(dirname "$$scores"); \
		$(BIN)/tverskyml report "$$folder" -o "results/reports/$$(basename "$$folder")" || exit; \
	done

bench: $(READY) ## measure speed beside the peers; ARGS go to experiments/bench.py
	set -f; $(BIN)/python experiments/bench.py $(ARGS)
