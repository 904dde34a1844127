#!/bin/sh
# Usage: get-openclaw.sh FOLDER
# Puts the tested OpenClaw, and the Node that it needs, in FOLDER/bin.
set -eu

node=24.16.0
openclaw=2026.9.6

mkdir -p "$1"
folder=$(cd "$1" && pwd)
stamp=$folder/installed-$node-$openclaw
[ ! -e "$stamp" ] || exit 0

if ! command -v micromamba >/dev/null; then
  echo "OpenClaw needs Node $node, which comes from conda-forge: install micromamba, then try again." >&2
  exit 1
fi
rmdir "$folder" 2>/dev/null || true # micromamba refuses a folder that it did not make
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "nodejs=$node"
PATH=$folder/bin:$PATH npm install --global --prefix "$folder" --no-audit --no-fund "openclaw@$openclaw"
touch "$stamp"
