#!/bin/sh
# Install seenit into a virtual environment, with the locked versions and PyTorch's CPU build.
#
#   deploy/install.sh VENV                        this checkout
#   deploy/install.sh VENV --editable '.[dev]'    or whatever pip is to install
#
# PYTHON names the interpreter, and TORCH_INDEX a mirror of PyTorch's CPU index.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
venv=${1:?Name the folder for the environment}
shift
[ $# -gt 0 ] || set -- "$root"
python=${PYTHON:-python3}

"$python" -c '
import platform, sys
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit("seenit needs Python 3.11 to 3.14, as its libraries have wheels for no other, and this is %d.%d. "
             "Name one, as in PYTHON=python3.12." % sys.version_info[:2])
if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
    sys.exit("This Python is built for Intel Macs, for which PyTorch has no wheels. "
             "On Apple silicon, name an arm64 one in PYTHON. Otherwise, build the Docker image: see docs/deploy.md.")
'
[ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"

# Silent unless it fails.
pip_install() {
    said=$("$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@" 2>&1) && return
    echo "$said" >&2
    return 1
}

# On Linux, the usual build of PyTorch brings gigabytes of CUDA libraries that seenit never loads.
torch=$(grep -o 'torch==[0-9.]*' "$root/pyproject.toml")
echo "Installing $torch for the CPU." >&2
cpu_index=${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}
if ! pip_install --no-deps --retries 0 --timeout 10 --index-url "$cpu_index" "$torch" 2>/dev/null; then
    echo "PyTorch's CPU index did not serve it. Taking pip's usual build, which on Linux may bring CUDA." >&2
    pip_install --no-deps "$torch"
fi

echo "Installing seenit and its libraries. This takes a few minutes." >&2
pip_install --constraint "$root/requirements.lock" "$@"

# Bytecode makes the first command as quick as the rest. What only the model's export imports is most of the code,
# and runs once. Some libraries ship templates that are not valid Python, so errors here mean nothing.
"$venv/bin/python" -m compileall -qq -j 0 -x '/site-packages/(torch|transformers|sympy|sklearn|.*/tests)/' \
    "$venv/lib" "$root/bot" "$root/index" "$root/webhooks" || true
