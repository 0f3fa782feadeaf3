#!/usr/bin/env bash
# Tries the language server in Neovim, and packs the VS Code extension: editors.sh [STABCHECK]
# Needs Neovim 0.11 or later, and Node.js.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
command=$(realpath -es "${1:-$repository/target/debug/stabcheck}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cd "$work"
PATH=$(dirname "$command"):$PATH XDG_STATE_HOME=$work \
    nvim --clean --headless --cmd "set runtimepath^=$repository/editors/vim" -l "$repository/editors/tests/neovim.lua"
echo "ok   Neovim"

cd "$repository/editors/vscode"
npm install --silent --no-audit
npm run --silent package
