#!/bin/sh
# `make lerobot-check`: an environment with LeRobot, this checkout and its plugin.
# Usage, from the top of the checkout: setup_lerobot.sh DIR
set -eu
case $1 in
/*) prefix=$1 ;;
*) prefix=$PWD/$1 ;;
esac

if [ ! -x "$prefix/bin/python" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, or name an environment with Python 3.12: make LEROBOT_ENV=DIR" >&2
        exit 1
    fi
    # pip's torch for Linux would bring several GB of CUDA.
    micromamba create --yes --quiet --prefix "$prefix" \
        --channel conda-forge python=3.12 pip 'pytorch=2.10=cpu*' 'torchvision=*=cpu*' 'numpy<2.3'
fi

FOMO_INSTALL=local "$prefix/bin/python" -m pip install --quiet 'lerobot[async,feetech,training]==0.6.1' \
    --editable . --editable plugins/lerobot_robot_fomo
