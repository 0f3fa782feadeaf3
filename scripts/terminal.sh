#!/usr/bin/env bash
# Tries the prompt of `explore` in a real terminal: terminal.sh [STABCHECK]
# Needs tmux.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
command=$(realpath -es "${1:-$repository/target/debug/stabcheck}")
work=$(mktemp -d)

# A server of its own, which leaves the user's sessions alone.
terminal() { LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$work/socket" "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$work"' EXIT

screen() { terminal capture-pane -p -J -S - | sed 's/ *$//' | grep -v '^$'; }

# Waits until the screen ends with these lines, each of which is a pattern.
shows() {
    local pattern
    pattern=$(printf '%s~' "$@")
    for _ in $(seq 300); do
        if screen | tr '\n' '~' | grep -q -- "$pattern\$"; then return; fi
        sleep 0.1
    done
    screen
    echo "FAILED: the screen does not end with: $*" >&2
    exit 1
}

press() { terminal send-keys "$@"; }

terminal new-session -d -x 100 -y 50 -c "$work" -e "STABCHECK=$command" \
    "\"\$STABCHECK\" explore random-token --graph ring:4 --scheduler central --start PT.R=0; echo \"exit \$?\"; sleep 60"
shows '    not legitimate' '>'

press pr Tab ' tok' Tab
shows '> print token'
press Enter
shows '    token\[0\] = true, .*' '>'
echo "ok   Tab completes commands and names"

press 'move 0' Enter
shows 'How do the coins of node 0 fall?' '.*' '?'
press yes Enter
shows '    1. node 0 runs toss, coin 1/2: yes .*' '>'
echo "ok   an open coin is asked for"

press Up
shows '> move 0'
press Up
shows '> print token'
press C-c
shows '>'
echo "ok   the history has the commands, and Ctrl-C drops a line"

press 'move 9' Enter
shows 'error: there is no node .9.' '>'
press back Enter
shows '  Start, before step 1 of 1:' '.*' '>'
press C-d
shows 'exit 0'
echo "ok   a mistake costs nothing, and Ctrl-D ends"
