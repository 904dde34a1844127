#!/bin/sh
# Usage: make-venv.sh PYTHON
# Makes .venv with PYTHON, or with another installed Python if that one is too old.
set -eu

for python in "$1" python3.14 python3.13 python3.12 python3.11; do
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
  # Debian ships venv's pip separately.
  "$python" -c 'import ensurepip' 2>/dev/null || sh "${0%/*}/system-packages.sh" python
  exec "$python" -m venv .venv
done

if command -v python3 >/dev/null; then
  echo "Clippy needs Python 3.11 or later: install one, then run make PYTHON=/path/to/it" >&2
  exit 1
fi
sh "${0%/*}/system-packages.sh" python
exec python3 -m venv .venv
