# make [setup | test | demo | bench | install-check] [PYTHON=...] [VENV=...] [ROS_WHEELS=jazzy]

PYTHON ?= python3
VENV ?= .venv
ROS_WHEELS ?= $(FOMO_ROS_WHEELS)

export FOMO_ROS_WHEELS := $(ROS_WHEELS)
BIN := $(VENV)/bin

.PHONY: setup runtime test lint demo bench install-check test-tools

setup:
	@build_support/setup_venv.sh "$(PYTHON)" "$(VENV)" dev

# No more than it takes to run: ROS only if it is sourced, there already, or asked for.
runtime:
	@build_support/setup_venv.sh "$(PYTHON)" "$(VENV)" interfaces

test: lint test-tools
	"$(BIN)/pytest"

lint: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

demo: runtime
	@"$(BIN)/fomo" demo

bench: setup
	@"$(BIN)/python" -m bench

install-check: setup
	"$(BIN)/pytest" -v test/packaging/install_check.py

# The tests open the cockpit in Chromium and give the URDF to check_urdf.
test-tools:
	@missing=; \
	command -v chromium >/dev/null || missing="chromium"; \
	command -v check_urdf >/dev/null || missing="$$missing liburdfdom-tools"; \
	if [ -z "$$missing" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $$missing; \
	else \
		echo "The tests need more programs. On Debian or Ubuntu: sudo apt install" $$missing >&2; \
		exit 1; \
	fi
