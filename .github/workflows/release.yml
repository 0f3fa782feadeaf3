# Builds a wheel for each platform and tries it there. A tag such as v0.1.0 also makes a release with the wheels
# and the VS Code extension.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    name: wheel (${{ matrix.target }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    defaults:
      run:
        shell: bash
    steps:
      # The built-in models go into the command byte for byte, and must be the same on every platform.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          # On Linux this builds in a container with an old glibc, as clusters have.
          manylinux: "2014"
          args: --release --out dist
      - name: Install the wheel and run a sweep, also from Python
        run: |
          python -m pip install networkx
          python -m pip install --no-index dist/*.whl
          cd "$RUNNER_TEMP"
          stabcheck sweep crossover-token --up-to 3 --property convergence
          python -c 'import networkx, stabcheck; assert stabcheck.sweep("coloring", networkx.cycle_graph(4))'
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.target }}
          path: dist/*.whl
          if-no-files-found: error

  extension:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: npm install --no-audit && npm run package
        working-directory: editors/vscode
      - uses: actions/upload-artifact@v7
        with:
          name: extension
          path: editors/vscode/*.vsix
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [wheel, extension]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Attach the wheels and the extension to a release of the tag's version
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" "dist/stabcheck-${GITHUB_REF_NAME#v}"-*.whl dist/*.vsix --generate-notes
