# `./x RECIPE` installs what the recipe needs first.

set positional-arguments

[private]
default:
    @just --list --unsorted

# Run on throwaway services with made-up traffic
demo *flags:
    @cargo build --locked
    @exec "${CARGO_TARGET_DIR:-target}/debug/pin-engagement" demo "$@"

# Run every test, or those whose names hold FILTER, on real PostgreSQL and Apache Kafka
test *filter:
    @scripts/jars kafka >/dev/null
    cargo test --locked --workspace --no-fail-fast -- --test-threads=4 "$@"

# Check formatting and lints, with warnings denied
lint:
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets -- --deny warnings
    shellcheck x .ci/run scripts/*
    cd web && npm ci --no-audit --no-fund --ignore-scripts && npm run lint

# Write the generated contracts under openapi/
contracts:
    cargo run --quiet -- openapi >openapi/openapi.json
    cargo run --quiet -- events asyncapi >openapi/asyncapi.json
