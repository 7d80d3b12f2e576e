//! What sets one consumer apart from another.

use std::str::FromStr;

use contracts::selections::{CREATED_TOPIC, DELETED_TOPIC, ITEM_ADDED_TOPIC, SHARED_TOPIC, UPDATED_TOPIC};
use contracts::{Fields, Malformed, ViewEnded};
use time::Duration;

/// Each consumer has a group, offsets, dedupe keys and dead letters of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Consumer {
    Views,
    Actions,
    Crm,
    Funnel,
}

impl Consumer {
    pub const ALL: &[Self] = &[Self::Views, Self::Actions, Self::Crm, Self::Funnel];

    /// The name of its role.
    pub fn name(self) -> &'static str {
        match self {
            Self::Views => "views",
            Self::Actions => "actions",
            Self::Crm => "crm",
            Self::Funnel => "funnel",
        }
    }

    /// The topics that it subscribes to, without their prefix.
    pub fn topics(self) -> &'static [&'static str] {
        match self {
            Self::Views => &[ViewEnded::TOPIC],
            Self::Actions => &[CREATED_TOPIC, UPDATED_TOPIC, ITEM_ADDED_TOPIC, DELETED_TOPIC, SHARED_TOPIC],
            Self::Crm => &[SHARED_TOPIC],
            Self::Funnel => &[ITEM_ADDED_TOPIC],
        }
    }

    /// The bounded context that it belongs to, as the catalogue names it.
    pub fn context(self) -> &'static str {
        match self {
            Self::Views | Self::Actions => "user-activity",
            Self::Crm => "crm",
            Self::Funnel => "dev-stats",
        }
    }

    /// How soon after a change it promises to have applied the event.
    pub fn freshness(self) -> Duration {
        match self {
            Self::Views | Self::Actions => Duration::MINUTE,
            Self::Crm | Self::Funnel => Duration::minutes(5),
        }
    }
}

impl FromStr for Consumer {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|consumer| consumer.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|consumer| consumer.name()).collect();
            format!("the consumers are {}", names.join(", "))
        })
    }
}

/// Turns the fields of a record into a domain's event.
pub trait Decoder: Send + Sync + 'static {
    type Event: Send + Sync + 'static;

    const CONSUMER: Consumer;

    /// `topic` has its prefix.
    fn decode(&self, topic: &str, fields: &Fields<'_>) -> Result<Self::Event, Poison>;
}

/// Why a record cannot be applied, however often it is tried.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Poison {
    pub code: &'static str,
    pub detail: String,
}

impl Poison {
    pub(crate) fn malformed(detail: String) -> Self {
        Self { code: "MALFORMED_EVENT", detail }
    }
}

impl From<Malformed> for Poison {
    fn from(malformed: Malformed) -> Self {
        Self::malformed(malformed.to_string())
    }
}
