#!/bin/sh
# Usage: get-zellij.sh FOLDER
# Puts the tested Zellij in FOLDER/bin.
set -eu

zellij=0.43.1

stamp=$1/installed-$zellij
[ ! -e "$stamp" ] || exit 0

if ! command -v micromamba >/dev/null; then
  echo "Zellij $zellij comes from conda-forge: install micromamba, then try again." >&2
  exit 1
fi
folder=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "zellij=$zellij"
touch "$stamp"
