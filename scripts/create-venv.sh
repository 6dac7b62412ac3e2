#!/bin/sh
# Creates the environment $1. $PYTHON names its Python. Otherwise one that Theano-PyMC supports is
# preferred; with BACKEND=jax, it must be 3.12 or later.
set -eu

folder=$1
pyenv=${PYENV_ROOT:-$HOME/.pyenv}/versions
if [ "${BACKEND:-}" = jax ]; then oldest=12 advised=3.12; else oldest=10 advised=3.11; fi

# Uses the first of the Pythons whose version lies from 3.$oldest to 3.$1.
try() {
    fits="import sys; sys.exit(not (3, $oldest) <= sys.version_info[:2] <= (3, $1))"
    shift
    for python in "$@"; do
        if "$python" -c "$fits" 2>/dev/null; then
            exec "$python" -m venv "$folder"
        fi
    done
}

if [ -n "${PYTHON:-}" ]; then
    try 99 "$PYTHON"
else
    for newest in 11 13 14 99; do
        try $newest python3.11 python3.10 python3.12 python3.13 python3.14 python3 python \
            "$pyenv"/3.11.*/bin/python "$pyenv"/3.1*/bin/python \
            "$(uv python find $advised 2>/dev/null || true)"
    done
fi

cat >&2 <<END
This needs Python 3.$oldest or later, and ${PYTHON:+$PYTHON is not one: }none was found. Get one with any of
    uv python install $advised
    pyenv install $advised
    conda create -n biorepro python=$advised && conda activate biorepro
and run make again, or name it: make PYTHON=/path/to/python$advised
END
exit 1
