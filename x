#!/usr/bin/env bash
# Installs what a recipe needs and this machine lacks, then runs the recipe: ./x demo, ./x test.
# The recipes are in the justfile. On Debian and Ubuntu it installs as root or through sudo;
# elsewhere it names what is missing.
set -euo pipefail
cd "$(dirname "$0")"
export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:/usr/sbin"

packages=()

has() { command -v "$1"; }
has_postgres() { has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb'; }
has_java_17() { [ "$(javac -version | sed -E 's/javac ([0-9]+).*/\1/')" -ge 17 ]; }
# need PACKAGE CHECK...: the package is wanted unless the check passes.
need() { "${@:2}" >/dev/null 2>&1 || packages+=("$1"); }

find_missing_packages() {
    need build-essential has c++
    need make has make
    need pkg-config has pkg-config
    need libssl-dev pkg-config --exists openssl
    has cargo >/dev/null || { need curl has curl; need ca-certificates test -d /etc/ssl/certs; }
    case "$1" in
        demo) need postgresql has_postgres ;;
        test | mutants | chaos | fuzz-api | check-kubernetes | bench | record-release)
            need postgresql has_postgres
            need "$(jdk_package)" has_java_17
            need maven has mvn
            ;;&
        test | chaos | fuzz-api | check-kubernetes | bench | lint) need python3-venv python3 -c 'import ensurepip' ;;&
        test | mutants | record-release) need eatmydata has eatmydata ;;&
        test)
            need chromium-driver has chromedriver
            need nginx has nginx
            need prometheus has promtool
            need pgbouncer has pgbouncer
            ;;
        bench) need wrk has wrk ;;
        check-kubernetes) need prometheus has promtool ;;
        lint)
            need shellcheck has shellcheck
            need npm has npm
            ;;
    esac
}

# The default JDK is 17 or newer everywhere but on Ubuntu 22.04.
jdk_package() {
    if grep -qs jammy /etc/os-release; then echo openjdk-17-jdk-headless; else echo default-jdk-headless; fi
}

install_packages() {
    [ "${#packages[@]}" -gt 0 ] || return 0
    if ! has apt-get >/dev/null; then
        echo "x: install what Debian calls ${packages[*]}, then run this again." >&2
        exit 1
    fi
    echo "x: installing with apt-get: ${packages[*]}"
    local root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || root=(sudo "${root[@]}")
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -qq --yes --no-install-recommends "${packages[@]}"
}

install_rust() {
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    found=$(rustc --version 2>/dev/null | cut -d' ' -f2) || found=0
    [ "$(printf '%s\n' "$wanted" "$found" | sort -V | head -n 1)" != "$wanted" ] || return 0
    if has cargo >/dev/null; then
        echo "x: this needs Rust $wanted or newer, and found $found. See https://rustup.rs" >&2
        exit 1
    fi
    echo "x: installing Rust with rustup, into ~/.cargo and ~/.rustup"
    curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

install_just() {
    has just >/dev/null && return 0
    echo "x: installing just with cargo"
    # It only starts commands, so the quicker, unoptimised build will do.
    cargo install --locked --debug just
}

install_mutants() {
    has cargo-mutants >/dev/null && return 0
    echo "x: installing cargo-mutants with cargo"
    cargo install --locked --debug --version 27.1.0 cargo-mutants
}

find_missing_packages "${1:-}"
install_packages
install_rust
install_just
[ "${1:-}" != mutants ] || install_mutants
exec just "$@"
