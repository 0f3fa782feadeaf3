# `just --list` shows the recipes. .ci/run installs the programs that they need.

set positional-arguments

# The commit that the benchmarks compare with
released := "4807b27"

# The tests that need only cargo, the quick suites among them
test:
    cargo test

# target/debug/stabcheck and the examples; built with the tests, so that the two share their dependencies
build:
    cargo build --all-targets

# Formatting, lints and type checks, in every language
lint:
    cargo fmt --check
    cargo clippy --all-targets -- -D warnings
    cargo clippy -p stabcheck --no-default-features -- -D warnings
    git ls-files -z '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck
    git ls-files -z '*.py' | xargs -0 -r ruff check --line-length 120
    git ls-files -z '*.py' | xargs -0 -r ruff format --check --line-length 120
    git ls-files -z '*.py' | xargs -0 -r -n 1 mypy --strict --ignore-missing-imports
    check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
    if command -v actionlint; then actionlint; else echo "actionlint is not installed, so the workflows only met their schema"; fi

# The deep suites; they take about an hour on two cores, and 12 GiB
verify *flags:
    cargo build --release
    target/release/stabcheck suite $(ls suites/*.toml | grep -v quick) "$@"

# The reference interpreter on the large reference values; takes 4 minutes
values:
    cargo test --test values -- --ignored

# The engine against the reference interpreter, on more and larger random protocols, under every scheduler and fairness
differential seeds="0..1000":
    STABCHECK_SEEDS={{seeds}} STABCHECK_SIZE=20000 STABCHECK_TASKS=24 cargo test --release --test differential -- --nocapture

# The proof against the search and the reference interpreter, on more random protocols and every mutant of the workloads
proofs seeds="0..5000":
    STABCHECK_SEEDS={{seeds}} STABCHECK_MUTANTS=all cargo test --test proof -- --nocapture

# Slips planted in the reductions, the interval proofs and the port analysis, and those that no test notices;
# needs `cargo install cargo-mutants`, and takes hours without a flag such as `--shard 0/8`
mutants *flags:
    -cargo mutants -p stabcheck-lang -f visibility.rs -f numbering.rs -C --test=analyses "$@"
    cargo mutants -p stabcheck-search -f 'crates/search/src/reduce/*.rs' -f 'crates/search/src/values/{prove,number,wide,chance}.rs' -C --lib "$@" -- -- reduce:: values::

# The differential test on a few seeds, with the portable code in place of AVX2
portable:
    STABCHECK_NO_SIMD=1 STABCHECK_SEEDS=200..230 cargo test --test differential verdicts

# The HTML reports in Chromium and Firefox, and their script's lints; with SCREENSHOTS=1, also into target/screenshots
browser: build
    cd crates/report/web && npm install --silent --no-audit && npm run --silent lint
    python3 tests/browser/test_pages.py

# pdfLaTeX compiles the figures and the tables
latex: build
    python3 tests/browser/test_print.py

# The language server in a real Neovim, and the VS Code extension as a .vsix
editors: build
    scripts/editors.sh

# The prompt of `explore`, in a real terminal; needs tmux
terminal: build
    scripts/terminal.sh

# The Python package, and the example notebook
python: build
    python/test.sh

# The job-array script, on a real one-node Slurm; needs root
slurm: build
    $([ "$(id -u)" = 0 ] || echo sudo) scripts/test-slurm.sh target/debug/stabcheck

# Times stabcheck beside ABC, Storm, SPIN and the last release; takes an hour, and needs berkeley-abc, spin and GNU time
bench *flags:
    cargo build --release --workspace --bin stabcheck --example circuit
    [ -d target/{{released}} ] || git archive --prefix {{released}}/ {{released}} | tar x -C target
    cargo build --release --locked --manifest-path target/{{released}}/Cargo.toml
    python3 bench/run.py target/release/stabcheck target/{{released}}/target/release/stabcheck target/release/examples/circuit "$@"

# The table of docs/classics.md; about 10 minutes of CPU time
classics *flags:
    cargo build --release
    scripts/classics.py target/release/stabcheck "$@"

# Storm checks the PRISM export of every built-in model and of seeded random protocols
storm seeds="50": build
    python3 scripts/storm.py target/debug/stabcheck target/debug/examples/random_cases "$1"

# The listed networks against nauty's
nauty:
    scripts/nauty.sh

# Graph files as other programs write them
graph-files folder="../shared/graphs":
    scripts/graph-files.sh "$1"

# Fuzz each reader for some seconds; needs `cargo install cargo-fuzz` and a C++ compiler
fuzz *arguments:
    fuzz/run.sh "$@"

# The wheel, in target/wheels, installed and run where there is no cargo; needs `pip install maturin`
wheel *flags:
    scripts/wheel.sh "$@"

# The wheel, and `cargo install` from the packaged crates and from the last commit; --debug is quicker
packaging *flags:
    scripts/wheel.sh "$@"
    scripts/packaging.sh "$@"
