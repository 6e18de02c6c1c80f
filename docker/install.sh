#!/bin/sh
# install.sh SOURCE VENV: the images' install step. TORCH_INDEX names another index for PyTorch.
set -eu

python3 -m venv "$2"
"$2/bin/pip" install --no-cache-dir ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch==2.13.0
"$2/bin/pip" install --no-cache-dir "${1}[ray]"
# This fetches base's encoder, so that containers need no network, and shows that the install works.
"$2/bin/decontext" rewrite --model base "Unplug the printer and open its tray."
