# `./x RECIPE` installs what the recipe needs first.

set positional-arguments

target := env("CARGO_TARGET_DIR", "target")

[private]
default:
    @just --list --unsorted

# Run on temporary services with made-up traffic
demo *flags:
    @cargo build --locked
    @exec "{{ target }}/debug/pin-engagement" demo "$@"

# Run every test, or those whose names hold FILTER, on real PostgreSQL, Apache Kafka and ClickHouse
test *filter:
    @scripts/jars kafka >/dev/null
    @scripts/python install_postgres.py >/dev/null
    @scripts/python -m rig.clickhouse_server
    promtool test rules deploy/alerts.test.yml
    cargo test --locked --workspace --doc --quiet -- "$@"
    cargo test --locked --workspace --tests --no-fail-fast -- --test-threads=6 "$@"

# Break the domains and the counter's SQL in every way, and see their tests fail. Flags go to cargo-mutants
mutants *flags:
    cargo mutants --workspace --output "{{ target }}" "$@"
    @scripts/jars kafka >/dev/null
    cargo test --locked --workspace --test system sql_mutants

# Run three instances under seeded faults, and check that nothing was lost
chaos *flags:
    @cargo build --locked
    @PIN_BINARY="{{ target }}/debug/pin-engagement" scripts/python -m chaos "$@"

# Run schemathesis against the API
fuzz-api *flags:
    @cargo build --locked
    @PIN_BINARY="{{ target }}/debug/pin-engagement" scripts/python fuzz_api.py "$@"

# Apply deploy/kubernetes to a real API server from conda-forge, and run the binary as its pod would
check-kubernetes:
    @cargo build --locked
    @PIN_BINARY="{{ target }}/debug/pin-engagement" scripts/python check_kubernetes.py

# Run a benchmark, or list them with --help
bench *flags:
    @cargo build --locked --release
    @PIN_BINARY="{{ target }}/release/pin-engagement" scripts/python -m bench "$@"

# Check formatting and lints, with warnings denied
lint:
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets -- --deny warnings
    shellcheck x .ci/run scripts/* deploy/kubernetes/*.sh
    scripts/python -m ruff format --check
    scripts/python -m ruff check
    scripts/python -m mypy
    cd web && npm ci --no-audit --no-fund --ignore-scripts && npm run lint

# Build the release archive
dist:
    @scripts/dist

# Record this version under releases/, so that later commits are tested against it
record-release:
    @git diff --quiet HEAD || { echo "Commit your changes first." >&2; exit 1; }
    cargo build --locked --workspace
    PIN_BINARY="$(realpath "{{ target }}/debug/pin-engagement")" "{{ target }}/debug/record-release"

# Write the generated contracts under openapi/
contracts:
    cargo run --quiet -- openapi >openapi/openapi.json
    cargo run --quiet -- events asyncapi >openapi/asyncapi.json
    scripts/all-help "{{ target }}/debug/pin-engagement" >openapi/commands.txt
