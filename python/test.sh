#!/usr/bin/env bash
# Runs the package's tests and the example notebook against a built command: test.sh [STABCHECK]
# Needs `pip install pytest networkx pandas nbclient ipykernel`.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
command=$(realpath -es "${1:-$repository/target/debug/stabcheck}")
PATH=$(dirname "$command"):$PATH
export PYTHONPATH=$repository/python

pytest --quiet -p no:cacheprovider "$repository/python/tests"
jupyter execute "$repository/docs/example.ipynb"
