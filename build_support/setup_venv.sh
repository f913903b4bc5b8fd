#!/bin/sh
# An environment with this checkout installed editable. Does only what is out of date.
# Usage, from the top of the checkout: setup_venv.sh PYTHON VENV EXTRA
# EXTRA is dev, for everything, or interfaces, for no more than it takes to run.
set -eu
python=$1
venv=$2
extra=$3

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

# The tests need rclpy, so the wheels are taken wherever they exist, unless something else is asked.
if [ "$extra $(uname -sm)" = "dev Linux x86_64" ] && [ -z "${ROS_DISTRO:-}" ]; then
    export FOMO_INSTALL="${FOMO_INSTALL:-wheels}"
fi

# The wheels can be added later, but one ROS cannot be installed over another.
flavour=$("$venv/bin/python" -m build_support.requirements)
before=$(cat "$venv/.flavour" 2>/dev/null || echo "$flavour")
case "$before $flavour" in
"$flavour $flavour" | "local kilted" | "local jazzy") ;;
*) fail "$venv was set up for '$before', not '$flavour'. Remove it, or name another: make VENV=DIR" ;;
esac
[ -f "$venv/.flavour" ] || echo "$flavour" >"$venv/.flavour"

wanted=$({ pwd -P && echo "$flavour" && cat setup.py build_support/requirements.py; } | cksum)
case $(cat "$venv/.installed" 2>/dev/null) in
"$wanted $extra" | "$wanted dev") ;;
*)
    echo "Installing into $venv"
    install() { "$venv/bin/python" -m pip install --quiet --no-compile "$@"; }
    # Ubuntu 22.04's pip lets the system's setuptools, too old for this, into the build.
    install --upgrade pip
    export _FOMO_SKIP_INTERFACES=1
    install --editable ".[$extra]"
    # pip would compile on one core, and the libraries' own tests too. Some files never compile.
    "$venv/bin/python" -m compileall -qq -j 0 -x '/tests/' "$venv"/lib/python*/site-packages || true
    echo "$flavour" >"$venv/.flavour"
    echo "$wanted $extra" >"$venv/.installed"
    ;;
esac

"$venv/bin/python" -m compileall -qq fomo_ros || true # even under PYTHONDONTWRITEBYTECODE
"$venv/bin/python" -m build_support.interfaces
