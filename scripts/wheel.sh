#!/usr/bin/env bash
# Builds the wheel into target/wheels, installs it where there is no cargo, and runs a sweep from the command line
# and from Python.
# With --debug the build is not optimized.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

profile=release
for flag in "$@"; do [ "$flag" != --debug ] || profile=dev; done
maturin build --quiet --profile "$profile" --out "$work/wheels"
mkdir -p target/wheels
cp "$work"/wheels/*.whl target/wheels

python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet networkx
mkdir "$work/home"
cd "$work/home"
# The new environment is all that is on the PATH, and the home folder is empty.
bare() { env -i HOME="$work/home" PATH="$work/venv/bin" "$@"; }
if bare /bin/sh -c 'command -v cargo || command -v rustc'; then
    echo "Rust is within reach, so this would show nothing" >&2
    exit 1
fi
bare pip install --quiet --no-index "$work"/wheels/*.whl
bare stabcheck sweep crossover-token --up-to 3 --property convergence
# A notebook's kernel need not have the environment on its PATH.
env -i HOME="$work/home" PATH=/nowhere "$work/venv/bin/python" - <<'PYTHON'
import networkx, stabcheck

assert stabcheck.sweep("coloring", networkx.cycle_graph(4)).verdict == "holds"
assert stabcheck.sweep("naive-election", networkx.path_graph(3)).verdict == "violated"
PYTHON
echo "ok   $(basename "$work"/wheels/*.whl)"
