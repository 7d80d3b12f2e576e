use contracts::selections::{Created, Deleted, ItemAdded, Shared, Updated};
use contracts::{Contract, Fields, scalar};
use domain_feeds::{Action, ActionKind};
use domain_personal_data::WithOrigin;
use messaging::consuming::{Decoder, Poison, Record};

use super::read_position;
use crate::erased::origin_of;

/// The action that the events of each topic stand for.
const KIND_BY_TOPIC: &[(&str, ActionKind)] = &[
    (Created::TOPIC, ActionKind::Create),
    (Updated::TOPIC, ActionKind::Update),
    (ItemAdded::TOPIC, ActionKind::Add),
    (Deleted::TOPIC, ActionKind::Delete),
    (Shared::TOPIC, ActionKind::Share),
];

pub struct ActionDecoder;

impl ActionDecoder {
    pub fn topics() -> Vec<&'static str> {
        KIND_BY_TOPIC.iter().map(|&(topic, _)| topic).collect()
    }
}

impl Decoder for ActionDecoder {
    type Event = WithOrigin<Action>;

    fn decode(&self, record: &Record, fields: &Fields<'_>) -> Result<Self::Event, Poison> {
        let topic = &record.partition.topic;
        let Some(&(_, kind)) = KIND_BY_TOPIC.iter().find(|(name, _)| topic.ends_with(name)) else {
            return Err(Poison::malformed(format!("no action is known for the topic {topic}")));
        };
        let has_name = matches!(kind, ActionKind::Create | ActionKind::Update | ActionKind::Share);
        let has_object = kind == ActionKind::Add;
        let event = Action {
            kind,
            name: has_name.then(|| fields.text("Name")).transpose()?,
            object: has_object.then(|| fields.get("PropertyObjectId", scalar::id)).transpose()?,
            user: fields.get("OwnerId", scalar::id)?,
            selection: fields.get("SelectionId", scalar::id)?,
            position: read_position(fields)?,
        };
        Ok(WithOrigin { event, origin: origin_of(record, Some(fields)) })
    }
}
