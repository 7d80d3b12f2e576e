//! The binary. It parses the command line and the settings, connects the other crates to each other,
//! and handles signals. It has no business logic.

mod allocator;
mod cli;
mod connections;
mod demo;
mod serve;
mod service;
mod settings;
mod signals;

use std::process::ExitCode;

use adapter_cli::exit;
use clap::Parser;

fn main() -> ExitCode {
    allocator::limit_retained_memory();
    // If Kafka's client initializes OpenSSL first, OpenSSL frees its state at the exit, under the threads that still run.
    openssl::init();
    exit::status(run(cli::Cli::parse()))
}

fn run(cli: cli::Cli) -> exit::CommandResult {
    cli.logging.start()?;
    if matches!(cli.command, cli::Command::Serve(_) | cli::Command::Demo(_)) {
        tracing::info!(version = kernel::VERSION, "starting pin-engagement");
    }
    cli::warn_about_unknown_settings();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(cli.command.run());
    // Dropping the runtime would wait for every Kafka client, even one whose broker is unreachable.
    runtime.shutdown_background();
    outcome
}
