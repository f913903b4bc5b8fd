# make [setup | test | test-all | demo | bench | install-check | lerobot-check | windows-check]
#      [PYTHON=...] [VENV=...] [ROS_WHEELS=jazzy]

# The system's Python is optimised, and runs this half as fast again as one that pyenv has built.
# A sourced ROS has put its own on the PATH.
SYSTEM_PYTHON = $(shell /usr/bin/python3 -c 'import ensurepip, sys; \
	print(sys.executable * (sys.version_info >= (3, 10)))' 2>/dev/null)
PYTHON ?= $(or $(if $(ROS_DISTRO),,$(SYSTEM_PYTHON)),python3)
VENV ?= .venv
ROS_WHEELS ?= $(FOMO_ROS_WHEELS)
WINE_ENV ?= .venv-wine
LEROBOT_ENV ?= .venv-lerobot

export FOMO_ROS_WHEELS := $(ROS_WHEELS)
# The contract suite, but for a test that needs rlimits and one that needs a pseudo-terminal.
CONTRACT = test/client/test_client.py test/verbs/test_stopping.py $(wildcard test/verbs/test_verb_*.py)
BIN := $(VENV)/bin

.PHONY: setup runtime test lint lint-here demo bench install-check
.PHONY: test-all lerobot-check windows-check test-tools

setup:
	@build_support/setup_venv.sh "$(PYTHON)" "$(VENV)" dev

# No more than it takes to run: ROS only if it is sourced, there already, or asked for.
runtime:
	@build_support/setup_venv.sh "$(PYTHON)" "$(VENV)" interfaces

# Many tests wait for an arm that moves in real time, so there are more workers than cores.
PYTEST = OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" -n 3 --dist worksteal

test: lint-here test-tools
	$(PYTEST) -m 'not long'

test-all: lint test-tools
	$(PYTEST)

lint: lint-here
	"$(BIN)/mypy" --platform darwin --cache-dir .mypy_cache/darwin fomo_ros fomo
	"$(BIN)/mypy" --platform win32 --cache-dir .mypy_cache/win32 fomo_ros fomo

lint-here: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/lint-imports"
	"$(BIN)/mypy"

demo: runtime
	@"$(BIN)/fomo" demo

# LeRobot's own follower is measured too, once lerobot-check has installed it.
bench: setup
	@"$(BIN)/python" -m bench $(if $(wildcard $(LEROBOT_ENV)),--lerobot "$(LEROBOT_ENV)")

install-check: setup
	"$(BIN)/pytest" -v test/packaging/install_check.py

# LeRobot's own commands against the plugin. It takes 2 GB, in an environment of its own.
lerobot-check: setup
	@build_support/setup_lerobot.sh "$(LEROBOT_ENV)"
	LEROBOT_ENV="$(LEROBOT_ENV)" "$(BIN)/pytest" -v test/lerobot/real_commands.py test/lerobot/real_policies.py

# The wheel under Windows' Python.
windows-check: setup
	@build_support/setup_wine.sh "$(BIN)/python" "$(WINE_ENV)"
	"$(WINE_ENV)/python" -m pytest -v test/packaging/windows_check.py
	"$(WINE_ENV)/python" -m pytest $(CONTRACT) -k 'local and not full_disk and not usb'
	"$(WINE_ENV)/python" -m pytest test/lerobot/test_follower.py -k 'end_folds or stop_ends'
	WINE_ENV="$(WINE_ENV)" "$(BIN)/pytest" -s test/packaging/wine_com_port.py

# The tests open the cockpit in Chromium and give the URDF to check_urdf.
test-tools:
	@missing=; \
	command -v chromium-headless-shell >/dev/null || missing="chromium-headless-shell"; \
	command -v check_urdf >/dev/null || missing="$$missing liburdfdom-tools"; \
	if [ -z "$$missing" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $$missing; \
	else \
		echo "The tests need more programs. On Debian or Ubuntu: sudo apt install" $$missing >&2; \
		exit 1; \
	fi
