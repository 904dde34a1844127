#!/bin/sh
# Usage: bare-debian.sh FOLDER run|test|COMMAND...
# Tries the last commit on a Debian that has only `make` and root certificates. Needs root and debootstrap, and for
# `run` Xvfb, which stays outside as the screen. FOLDER is made on first use, and kept.
set -eu

[ $# -ge 2 ] || { sed -n 's/^# Usage/Usage/p' "$0" >&2; exit 2; }
checkout=$(cd "$(dirname "$0")/.." && pwd)
root=$(realpath -m "$1")
shift

if [ ! -e "$root/bare-debian" ]; then
  if [ -n "$(ls -A "$root" 2>/dev/null)" ]; then
    echo "$root holds other files: name a new or empty folder." >&2
    exit 1
  fi
  debootstrap --variant=minbase --include=ca-certificates,make bookworm "$root"
  touch "$root/bare-debian"
fi
# The same view of the network as this machine has.
cp -L /etc/hosts /etc/resolv.conf "$root/etc/"
cp -L /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"

git init --quiet "$root/clippy"
git -C "$root/clippy" fetch --quiet "$checkout" HEAD
git -C "$root/clippy" checkout --quiet --force -B main FETCH_HEAD

# Namespaces of its own, so that no mount or process outlives it. Under chroot, Codex's sandbox could not start.
# shellcheck disable=SC2016
inside() {
  unshare --mount --pid --fork --kill-child sh -euc '
    mount --bind "$0" "$0" && cd "$0"
    mount -t proc proc proc && mount --rbind /dev dev && mount --rbind /sys sys
    pivot_root . mnt && hash -r && umount --lazy /mnt && cd /clippy
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 TERM=xterm \
      PIP_CERT=/etc/ssl/certs/ca-certificates.crt SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
      HOME=/root CLIPPY_HOME=/root/clippy CLAUDE_CONFIG_DIR=/root/.claude CODEX_HOME=/root/.codex CLIPPY_PORT=0 "$@"
    exit' "$root" "$@"
}

case $* in
  test) inside CI=true make test ;;
  run)
    : >"$root/display"
    Xvfb -displayfd 1 -nolisten tcp -noreset >"$root/display" 2>"$root/xvfb.log" &
    trap 'kill $!' EXIT
    until [ -s "$root/display" ]; do kill -0 $! && sleep 0.1 || exit 1; done
    # shellcheck disable=SC2016
    inside DISPLAY=":$(cat "$root/display")" sh -euc '
      : >/run.log
      make run >/run.log 2>&1 &
      until grep -q -e "^Clippy is running" -e "terminal inbox" /run.log || ! kill -0 $!; do sleep 1; done
      tail -n 5 /run.log
      grep -q "^Clippy is running" /run.log
      .venv/bin/clippy status
      .venv/bin/clippy demo --auto --fast
      .venv/bin/clippy quit
      wait $!'
    ;;
  *) inside "$@" ;;
esac
