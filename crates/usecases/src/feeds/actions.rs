use contracts::{Fields, scalar};
use domain_feeds::{Action, ActionKind};
use domain_personal_data::WithOrigin;
use domain_selections::{EventKind, catalogue};
use messaging::consuming::{Decoder, Poison, Record};

use super::read_position;
use crate::erased::origin_of;

fn action_of(event: EventKind) -> ActionKind {
    match event {
        EventKind::Created => ActionKind::Create,
        EventKind::Updated => ActionKind::Update,
        EventKind::ItemAdded => ActionKind::Add,
        EventKind::Deleted => ActionKind::Delete,
        EventKind::Shared => ActionKind::Share,
    }
}

pub struct ActionDecoder;

impl ActionDecoder {
    pub fn topics() -> Vec<&'static str> {
        catalogue::published().map(|(_, entry)| entry.topic).collect()
    }
}

impl Decoder for ActionDecoder {
    type Event = WithOrigin<Action>;

    fn decode(&self, record: &Record, fields: &Fields<'_>) -> Result<Self::Event, Poison> {
        let topic = &record.partition.topic;
        let Some((event, _)) = catalogue::published().find(|(_, entry)| topic.ends_with(entry.topic)) else {
            return Err(Poison::malformed(format!("no action is known for the topic {topic}")));
        };
        let kind = action_of(event);
        let has_object = kind == ActionKind::Add;
        let event = Action {
            kind,
            name: kind.has_name().then(|| fields.text("Name")).transpose()?,
            object: has_object.then(|| fields.get("PropertyObjectId", scalar::id)).transpose()?,
            user: fields.get("OwnerId", scalar::id)?,
            selection: fields.get("SelectionId", scalar::id)?,
            position: read_position(fields)?,
        };
        Ok(WithOrigin { event, origin: origin_of(record, Some(fields)) })
    }
}
