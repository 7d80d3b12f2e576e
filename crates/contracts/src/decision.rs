//! A *decision* is a change that no event brings back after a restore of the database. Its copy on Kafka does.
//!
//! The topic is kept for ever, and cannot be erased. So a copy holds no user id and no code, and every later release
//! must be able to read it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{Contract, DateTimeSchema};

/// Only this service reads it, after its database was restored.
#[derive(Debug, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all_fields = "PascalCase")]
pub enum DecisionCopy {
    Erasure {
        /// The first 16 bytes of the SHA-256 of the person's id.
        person_hash: Uuid,
        erased_at: Timestamp,
        /// For each topic, the end offsets of its partitions after the erasure.
        topic_ends: Option<BTreeMap<String, Vec<i64>>>,
    },
    Adjustment {
        /// It identifies the adjustment. After a restore, its id may have been given to another one.
        made_at: Timestamp,
        /// A large adjustment has several parts, numbered from 1.
        part: i32,
        body: AdjustmentPart,
    },
    /// It takes back the adjustment that was made at that time.
    Undoing {
        made_at: Timestamp,
        undone_at: Timestamp,
        undone_by: Option<String>,
        reason: Option<String>,
    },
    WithdrawnLink {
        selection_id: Uuid,
        share_id: Uuid,
        at: Timestamp,
    },
    /// The code of the selection's general link was replaced.
    ReplacedCode {
        selection_id: Uuid,
        at: Timestamp,
    },
    DeletedSelection {
        selection_id: Uuid,
        version: i64,
        at: Timestamp,
    },
    /// The zone in which the days of popularity begin.
    TimeZone {
        zone: String,
        at: Timestamp,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Timestamp(
    #[serde(with = "time::serde::rfc3339")]
    #[schemars(with = "DateTimeSchema")]
    pub OffsetDateTime,
);

/// The parts of one adjustment differ only in their items.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct AdjustmentPart {
    /// `void`, `amend` or `import-totals`.
    pub kind: String,
    pub reason: String,
    pub made_by: String,
    /// The number of items in all parts.
    pub selected: i64,
    pub counters_changed: i64,
    pub views_change: i64,
    pub microseconds_change: f64,
    /// For a view: its id, object, microseconds and time. For an opening total: its object, views, microseconds and time.
    #[schemars(with = "Vec<[Value; 4]>")]
    pub items: Box<RawValue>,
}

/// Two copies with the same key are copies of the same decision.
#[derive(Clone, Copy, Debug)]
pub struct DecisionKey {
    pub kind: &'static str,
    pub subject: Uuid,
    pub made_at: OffsetDateTime,
    pub part: i32,
}

impl DecisionCopy {
    /// All records have this key, so they stay in order.
    pub const RECORD_KEY: Uuid = Uuid::nil();

    pub fn key(&self) -> DecisionKey {
        let key = |subject, Timestamp(made_at)| DecisionKey { kind: self.into(), subject, made_at, part: 1 };
        match *self {
            Self::Erasure { person_hash, erased_at, .. } => key(person_hash, erased_at),
            Self::Adjustment { made_at, part, .. } => DecisionKey { part, ..key(Uuid::nil(), made_at) },
            Self::Undoing { made_at: at, .. } | Self::TimeZone { at, .. } => key(Uuid::nil(), at),
            Self::WithdrawnLink { share_id, at, .. } => key(share_id, at),
            Self::ReplacedCode { selection_id, at } | Self::DeletedSelection { selection_id, at, .. } => {
                key(selection_id, at)
            }
        }
    }

    /// Reads the value of a record. The decision is its only field that holds an object.
    pub fn parse(value: &[u8]) -> Option<Self> {
        let fields: Map<String, Value> = serde_json::from_slice(value).ok()?;
        let (kind, mut decision) = fields.into_iter().find(|(_, field)| field.is_object())?;
        // Format 3 has written an undoing as the part 0 of its adjustment.
        if decision["Part"] == 0 {
            let mut undoing = decision["Body"].as_object()?.clone();
            undoing.insert("MadeAt".into(), decision["MadeAt"].take());
            return serde_json::from_value(json!({"Undoing": undoing})).ok();
        }
        serde_json::from_value(Map::from_iter([(kind, decision)]).into()).ok()
    }
}

impl Contract for DecisionCopy {
    const TYPE: &'static str = "DecisionCopiedKafkaEvent";
    const TOPIC: &'static str = "pin.engagement.decision-copied.v1";
}
