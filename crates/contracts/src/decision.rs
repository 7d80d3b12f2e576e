use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use time::OffsetDateTime;
use uuid::Uuid;

use crate::Contract;

/// The second copy of an erasure or an adjustment. Only this service reads it, after its database was restored.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct DecisionCopy {
    pub erasure: Option<ErasureCopy>,
    pub adjustment: Option<AdjustmentCopy>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct ErasureCopy {
    /// The first 16 bytes of the SHA-256 of the person's id.
    pub person_hash: Uuid,
    #[serde(with = "time::serde::rfc3339")]
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub erased_at: OffsetDateTime,
    /// For each topic, the end offsets of its partitions after the erasure.
    pub topic_ends: Option<BTreeMap<String, Vec<i64>>>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct AdjustmentCopy {
    /// It identifies the adjustment.
    #[serde(with = "time::serde::rfc3339")]
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub made_at: OffsetDateTime,
    /// A large adjustment has several parts, numbered from 1. Its undoing has the number 0.
    pub part: i32,
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub body: Box<RawValue>,
}

impl DecisionCopy {
    /// All copies have this key, so they stay in order.
    pub const KEY: Uuid = Uuid::nil();
}

impl Contract for DecisionCopy {
    const TYPE: &'static str = "DecisionCopiedKafkaEvent";
    const TOPIC: &'static str = "pin.engagement.decision-copied.v1";
}
