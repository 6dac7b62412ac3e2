#!/bin/sh
# Creates the environment $1 with a Python that Theano-PyMC supports. $PYTHON names one.
set -eu

supported() {
    "$1" -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 10), (3, 11)))' 2>/dev/null
}

folder=$1
if [ -n "${PYTHON:-}" ]; then
    set -- "$PYTHON"
else
    set -- python3.11 python3.10 python3 python \
        "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[01].*/bin/python \
        "$(uv python find 3.11 2>/dev/null || true)"
fi

for python in "$@"; do
    if supported "$python"; then
        exec "$python" -m venv "$folder"
    fi
done

cat >&2 <<END
Theano-PyMC needs Python 3.10 or 3.11, and ${PYTHON:+$PYTHON is not one: }none was found. Get one with any of
    uv python install 3.11
    pyenv install 3.11
    conda create -n py311 python=3.11 && conda activate py311
and run make again, or name it: make PYTHON=/path/to/python3.11
END
exit 1
