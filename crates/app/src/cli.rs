use adapter_cli::exit::CommandResult;
use adapter_cli::settings::DatabaseSettings;
use adapter_cli::{Logging, print};
use clap::{Arg, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use time::OffsetDateTime;

use crate::connections::{ADAPTERS, maintenance_database};
use crate::settings::TokenSettings;
use crate::{demo, serve};

#[derive(Parser)]
#[command(version, about, max_term_width = 110)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) logging: Logging,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Apply the migrations, create missing topics, and run the roles
    Serve(Box<serve::Serve>),
    /// Run on temporary local services with generated traffic. It needs no settings
    Demo(demo::Demo),
    /// Apply the migrations and exit
    Migrate(DatabaseSettings),
    /// Print a JWT signed with PIN_JWT_SECRET, for local use
    Token(Token),
    #[command(flatten)]
    Operate(adapter_cli::Command),
    /// Print the OpenAPI document
    Openapi,
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

#[derive(clap::Args)]
pub(crate) struct Token {
    /// The subject of the token: a user's UUID, or the name of a service
    #[arg(long, value_name = "ID")]
    sub: String,
    /// The permissions to grant
    #[arg(long, num_args = 1.., value_delimiter = ',', value_name = "NAME")]
    permission: Vec<String>,
    /// How long the token is valid
    #[arg(long, default_value_t = 3600, value_name = "SECONDS")]
    lifetime: u32,
    #[command(flatten)]
    tokens: TokenSettings,
}

impl Command {
    pub(crate) async fn run(self) -> CommandResult {
        match self {
            Self::Serve(serve) => serve.run().await,
            Self::Demo(demo) => demo.run().await,
            Self::Migrate(settings) => {
                let applied = maintenance_database(&settings)?.migrate().await?;
                print(format!("The schema is up to date. Migrations applied now: {applied}."))
            }
            Self::Token(Token { sub, permission, lifetime, tokens }) => {
                let expires = OffsetDateTime::now_utc() + time::Duration::seconds(lifetime.into());
                print(tokens.secret()?.sign(&sub, &permission, expires, &tokens.claims()))
            }
            Self::Operate(command) => command.run(&ADAPTERS).await,
            Self::Openapi => print(adapter_http::openapi_json()),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
                print(String::from_utf8(script)?)
            }
        }
    }
}

/// The arguments of all commands that have an environment variable, by its name.
fn settings() -> Vec<(String, Arg)> {
    let mut settings = Vec::new();
    let mut commands = vec![Cli::command()];
    while let Some(command) = commands.pop() {
        let named = |argument: &Arg| Some((argument.get_env()?.to_str()?.to_owned(), argument.clone()));
        settings.extend(command.get_arguments().filter_map(named));
        commands.extend(command.get_subcommands().cloned());
    }
    settings
}

pub(crate) fn warn_about_unknown_settings() {
    let known = Vec::from_iter(settings().into_iter().map(|(name, _)| name));
    let variables = std::env::vars_os().filter_map(|(name, _value)| name.into_string().ok());
    // Kubernetes sets variables such as PIN_ENGAGEMENT_PORT for a Service with our name.
    let ours = variables.filter(|name| name.starts_with("PIN_") && !name.starts_with("PIN_ENGAGEMENT_"));
    for variable in ours.filter(|name| !known.contains(name)) {
        let nearest = known.iter().min_by_key(|name| strsim::levenshtein(name, &variable));
        let nearest = nearest.expect("there are settings");
        tracing::warn!("{variable} is not a setting, and is ignored. Did you mean {nearest}?");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Settings are part of the compatibility promise, so the manual must list the same ones as the code.
    #[test]
    fn the_manual_lists_every_setting_with_its_default() {
        let manual = include_str!("../../../docs/settings.md");
        for (variable, argument) in settings() {
            let default = argument.get_default_values().first().map(|value| value.to_str().unwrap());
            let default = default.unwrap_or("");

            let row = manual.lines().find(|row| row.starts_with(&format!("| `{variable}` |")));
            let row = row.unwrap_or_else(|| panic!("docs/settings.md does not list {variable}"));
            assert!(row.contains(default), "docs/settings.md lacks the default {default} of {variable}");

            let flag = variable.strip_prefix("PIN_").unwrap().to_lowercase().replace('_', "-");
            assert_eq!(argument.get_long(), Some(flag.as_str()));
        }
    }
}
