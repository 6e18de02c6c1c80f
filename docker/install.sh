#!/bin/sh
# install.sh SOURCE VENV: the images' install step. TORCH_BACKEND names a build of PyTorch, such as cpu.
set -eu

python3 -m venv "$2"
if [ -n "${TORCH_BACKEND:-}" ]; then
    # uv knows where PyTorch publishes each build.
    "$2/bin/pip" install --no-cache-dir uv
    "$2/bin/uv" pip install --no-cache --python "$2" --torch-backend "$TORCH_BACKEND" torch==2.13.0
    "$2/bin/pip" uninstall --yes uv
fi
"$2/bin/pip" install --no-cache-dir torch==2.13.0 "${1}[ray]" "ray==${RAY_VERSION:-2.61.0}"
# This fetches base's encoder, so that containers need no network, and shows that the install works.
"$2/bin/decontext" rewrite --model base "Unplug the printer and open its tray."
