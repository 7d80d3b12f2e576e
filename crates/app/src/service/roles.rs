use std::sync::LazyLock;

use adapter_postgres::Usage;
use clap::ValueEnum;
use clap::builder::PossibleValue;
use usecases::consumers::RELAY;
use usecases::roles::{JOBS, background_roles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Api,
    Relay,
    Jobs,
    /// The consumer with this name.
    Consumer(&'static str),
}

static ALL: LazyLock<Vec<Role>> = LazyLock::new(|| {
    let background = background_roles().into_iter().map(|name| match name {
        RELAY => Role::Relay,
        JOBS => Role::Jobs,
        consumer => Role::Consumer(consumer),
    });
    [Role::Api].into_iter().chain(background).collect()
});

impl Role {
    pub(crate) fn all() -> Vec<Self> {
        ALL.clone()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::Relay => RELAY,
            Self::Jobs => JOBS,
            Self::Consumer(name) => name,
        }
    }

    pub(crate) fn database_usage(roles: &[Self]) -> Usage {
        let connections_needed = |role: &Self| match role {
            Self::Api => 0,
            Self::Jobs | Self::Consumer(_) => 1,
            // One connection holds its lock.
            Self::Relay => 2,
        };
        let min_background = roles.iter().map(connections_needed).max().unwrap_or(0);
        Usage::Service { serves_api: roles.contains(&Self::Api), min_background }
    }

    pub(super) fn needs_kafka(self) -> bool {
        matches!(self, Self::Relay | Self::Consumer(_))
    }
}

impl ValueEnum for Role {
    fn value_variants<'a>() -> &'a [Self] {
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}
