use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use usecases::consuming::Consumer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Api,
    Relay,
    Jobs,
    Consumer(Consumer),
}

static ALL: LazyLock<Vec<Role>> = LazyLock::new(|| {
    [Role::Api, Role::Relay, Role::Jobs]
        .into_iter()
        .chain(Consumer::ALL.iter().copied().map(Role::Consumer))
        .collect()
});

impl Role {
    pub(crate) fn all() -> Vec<Self> {
        ALL.clone()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::Relay => "relay",
            Self::Jobs => "jobs",
            Self::Consumer(consumer) => consumer.name(),
        }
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
