#!/usr/bin/env bash
# Reads graph files that other programs wrote, and compares with what networkx and Graphviz find in them.
# The files have their own licences, so they are not in this repository: graph-files.sh FOLDER
set -euo pipefail
folder=$(realpath -e "$1")
cd "$(dirname "$0")/.."
cargo build --quiet -p stabcheck-network --example describe
failed=0

# A two-way edge counts twice. The last column is text that the graph's description must contain.
while read -r file family graphs connected nodes edges text; do
    description=$("${CARGO_TARGET_DIR:-target}/debug/examples/describe" "$family" "$folder/$file" 2>/dev/null) || true
    found=$(awk '{ c += $3 == "true"; n += $1; e += $2 } END { print NR, c, n / NR, e }' <<<"$description")
    if [[ $found == "$graphs $connected $nodes $edges" && $description == *"$text"* ]]; then
        echo "ok   $file"
    else
        echo "FAIL $file: found $found; expected $graphs $connected $nodes $edges, with '$text'"
        failed=1
    fi
done <<'TABLE'
N5-all.g6                  graphs    34 21   5  340
sample-geng-noheader.g6    graphs    21 21   5  260
sample-geng-header.s6      graphs    21 21   5  260
N4-all.d6                  digraphs 218 83   4 1308
digraphs.d6                digraphs   1  0   5    4 0>2,0>4,3>1,3>4
diring4.dot                digraphs   1  1   4    4 p0 p0>p1,p1>p2,p2>p3,p3>p0
Petersen.dot               digraphs   1  1  10   30
dfa.dot                    graphs     1  1  10   20 start>n1
clust4.dot                 digraphs   1  0  10   13
singleas.graphml           graphs     1  1   4    4 1a>
triangle.graphml           digraphs   1  1   3    6 New York>Chicago
Aarnet.gml                 digraphs   1  1  19   48 Sydney1>
karate.gml                 digraphs   1  1  34  156 34>33
C-elegans-frontal.txt      graphs     1  0 131  764
lesmiserables.csv          graphs     1  1  77  508 Napoleon>Myriel
ellinghamHorton78Graph.s6  graphs     1  1  78  234
ER.dot                     graphs     1  1  12   24 course>C-I
grafo1853.13.graphml       digraphs   1  1  13   30 n0>n1
Arpanet196912.gml          digraphs   1  1   4    8 SRI>USCB,SRI>UCLA
karate.edgelist            graphs     1  1  34  154 34>33
TABLE
exit "$failed"
