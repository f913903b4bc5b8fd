#!/bin/sh
# `make setup`: an environment with this checkout installed editable. Does only what is out of date.
# Usage, from the top of the checkout: setup_venv.sh PYTHON VENV
set -eu
python=$1
venv=$2

fail() {
    echo "$*" >&2
    exit 1
}

# A shell that was started by another environment's Python would keep this one from finding its
# own ROS libraries.
if [ -n "${_ROS_WHEELS_BOOTSTRAP_COMPLETE:-}" ]; then
    unset _ROS_WHEELS_BOOTSTRAP_COMPLETE LD_LIBRARY_PATH
fi

mkdir -p "$venv"
if command -v flock >/dev/null; then # macOS has none
    exec 9>"$venv/.lock"
    flock -n 9 || { echo "Waiting for another set-up of $venv" && flock 9; }
fi

if [ ! -x "$venv/bin/pip" ]; then
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        fail "$python is not Python 3.10 or newer. Name one that is: make PYTHON=python3.11"
    "$python" -c 'import ensurepip, venv' 2>/dev/null ||
        fail "$python has no venv module. On Debian or Ubuntu: sudo apt install python3-venv"
    case $("$python" -m build_support.requirements) in
    ros) "$python" -m venv --system-site-packages "$venv" ;;
    *) "$python" -m venv "$venv" ;;
    esac
fi

# One ROS cannot be installed over another.
flavour=$("$venv/bin/python" -m build_support.requirements)
[ -f "$venv/.flavour" ] || echo "$flavour" >"$venv/.flavour"
[ "$(cat "$venv/.flavour")" = "$flavour" ] ||
    fail "$venv was set up for '$(cat "$venv/.flavour")', not '$flavour'. Remove it, or name another: make VENV=DIR"

wanted=$({ pwd -P && cat setup.py build_support/requirements.py; } | cksum)
if [ "$(cat "$venv/.installed" 2>/dev/null)" != "$wanted" ]; then
    echo "Installing into $venv; the first time takes a few minutes"
    _FOMO_SKIP_INTERFACES=1 "$venv/bin/python" -m pip install --quiet --editable '.[dev]'
    echo "$wanted" >"$venv/.installed"
fi

"$venv/bin/python" -m build_support.interfaces
