#!/bin/sh
# `make windows-check`: Windows' Python under Wine, with the wheel of this checkout installed.
# Usage, from the top of the checkout: setup_wine.sh PYTHON DIR. DIR/python runs that Python.
set -eu
python=$1
mkdir -p "$2"
prefix=$(cd "$2" && pwd)

packages="wine wine64 binutils-mingw-w64-x86-64"
if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-ld >/dev/null; then
    if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
        echo "This needs Wine. On Debian or Ubuntu: sudo apt install $packages" >&2
        exit 1
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages
fi
if [ ! -f "$prefix/env/python.exe" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba: it fetches Windows' Python." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$prefix/env" --platform win-64 \
        --channel conda-forge python=3.12
    rm "$prefix/env/DLLs/_wmi.pyd" # it crashes Wine 8, and `platform` does without
fi

# Wine's own C runtime lacks functions that numpy calls, so Python's copy comes first.
# Python does not start under Wine unless its standard streams are pipes or a terminal.
cat >"$prefix/python" <<EOF
#!/bin/bash
set -o pipefail
unset PYTHONDONTWRITEBYTECODE # compiling at every start would take most of a test
export PYTHONSAFEPATH=1 # or its children would run the checkout that they start in
export WINEPREFIX="$prefix/wine" WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winedbg.exe="
: | wine "$prefix/env/python.exe" "\$@" 2>&1 | cat
EOF
chmod +x "$prefix/python"
if [ ! -d "$prefix/wine" ]; then
    WINEPREFIX="$prefix/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" wine winecfg -v win10
fi
# Extensions in Rust, such as pydantic's, ask for random bytes by a name that Wine 8 lacks.
random=$prefix/wine/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -f "$random" ]; then
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$prefix/random.def"
    x86_64-w64-mingw32-ld --shared --entry 0 -o "$random" "$prefix/random.def"
fi

wheels=$prefix/wheels
rm -f "$wheels"/fomo_ros-*.whl
FOMO_INSTALL=local "$python" -m pip wheel --quiet --no-deps --wheel-dir "$wheels" .
wheel=$(echo "$wheels"/fomo_ros-*.whl)
# pip reads markers for this system, so what only Windows needs is named.
set -- "$wheel[cockpit,mcp]" 'numpy<2.3' pillow pytest pytest-timeout pytest-xdist hypothesis
"$python" -m pip download --quiet --dest "$wheels" --platform win_amd64 --python-version 3.12 \
    --only-binary :all: "$@" colorama pywin32 tzdata pip
install() {
    "$prefix/python" "$(echo "$wheels"/pip-*.whl)/pip" --isolated install --quiet --no-index \
        --no-compile --no-warn-script-location --find-links "$wheels" "$@"
}
install --force-reinstall --no-deps "$wheel"
install "$@"
