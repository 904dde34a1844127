#!/bin/sh
# Usage: hook.sh AGENT EVENT PID < payload
# The hook on another machine. post.sh passes the event to Clippy. An event that does not arrive is kept in missed/,
# and Clippy reads it when the link is back. Clippy rewrites this file when it connects.

# An agent that `clippy new --ssh` started has hooks of its own, and must not be heard twice.
[ "${CLIPPY_HOOK:-$0}" = "$0" ] || exit 0

here=${0%/*} agent=$1 event=$2 pid=$3
[ "$agent" = claude ] && pid=${CLAUDE_PID:-$pid}
case $pid in '' | *[!0-9]*) pid=0 ;; esac
pane=${TMUX_PANE-},${TMUX-} project=${CLAUDE_PROJECT_DIR-}
case $pane in *[[:cntrl:]]*) pane= ;; esac
case $project in *[[:cntrl:]]*) project= ;; esac

behind=0
for file in "$here"/missed/*; do
  [ -f "$file" ] && behind=1
  break
done
CLIPPY_REMOTE=$pid.$$,$behind,$pane
export CLIPPY_REMOTE
payload=$(cat)

if [ -S "$here/run/hook.sock" ]; then
  printf '%s' "$payload" | sh "$here/post.sh" "$agent" "$event" "$pid"
  # These are curl's codes for a connection that was refused, cut or silent.
  case $? in 7 | 18 | 28 | 52 | 55 | 56) ;; *) exit 0 ;; esac
fi

umask 077
cd "$here/missed" || exit 0
printf '%s\n' "$agent $event" 'X-Clippy-Format: 1' "X-Clippy-Remote: $CLIPPY_REMOTE" "X-Clippy-Project: $project" \
  "X-Clippy-Entrypoint: ${CLAUDE_CODE_ENTRYPOINT-}" "X-Clippy-Attended: ${CLAUDE_CODE_SESSION_ATTENDED-}" \
  '' "$payload" >".$pid.$$" && mv ".$pid.$$" "$pid.$$"

# Each process keeps its latest 40 events, so a busy agent cannot push out the request of one that waits.
set -- "$pid".*
[ $# -le 40 ] || rm -f $(ls -t "$@" | tail -n +41)
[ "$event" != SessionStart ] || find . -type f -mtime +7 -exec rm -f {} +
exit 0
