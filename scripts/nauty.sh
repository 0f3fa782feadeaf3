#!/usr/bin/env bash
# Compares the networks that stabcheck lists with nauty's, and sweeps what nauty streams.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --quiet --all-targets
stabcheck=${CARGO_TARGET_DIR:-target}/debug/stabcheck

canonical() { nauty-labelg -qS | nauty-copyg -q "$1" | LC_ALL=C sort; }
strong_digraphs() { nauty-geng -qc "$1" | nauty-directg -q | nauty-pickg -q -C; }

# same FAMILY NODES FORMAT COMMAND...: both give the same graphs, once each.
same() {
    local ours theirs
    ours=$("$stabcheck" graphs --family "$1" --nodes "$2" | canonical "$3")
    theirs=$("${@:4}" | canonical "$3")
    [[ -n $ours && $ours == "$theirs" ]] || { echo "FAIL $1 on $2 nodes"; exit 1; }
    echo "ok   $1 on $2 nodes: $(wc -l <<<"$ours")"
}

# swept MODEL COUNT COMMAND...: a sweep reads that many graphs from the command, and they all hold.
swept() {
    local count
    count=$("${@:3}" | "$stabcheck" sweep "$1" --graphs - --ports given --prove 'always true' --json |
        python3 -c 'import json, sys; print(sum(size["graphs"] for size in json.load(sys.stdin)["sizes"]))')
    [[ $count == "$2" ]] || { echo "FAIL ${*:3}: swept $count graphs, not $2"; exit 1; }
    echo "ok   swept ${*:3}"
}

for nodes in 2 3 4 5 6; do same digraphs "$nodes" -z strong_digraphs "$nodes"; done
for nodes in 2 3 4 5 6 7 8 9; do same graphs "$nodes" -g nauty-geng -qc "$nodes"; done
for nodes in 2 3 4 9 14 15; do same trees "$nodes" -g nauty-gentreeg -q "$nodes"; done

swept coloring 21 nauty-geng -qc 5
swept coloring 21 nauty-geng -qch 5
swept coloring 21 nauty-geng -qcsh 5
swept random-token 5 strong_digraphs 3
