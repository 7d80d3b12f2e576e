//! The decoders of the three consumers of selection events. Each reads only the fields that it keeps.

use contracts::selections::{CREATED_TOPIC, DELETED_TOPIC, ITEM_ADDED_TOPIC, SHARED_TOPIC, UPDATED_TOPIC};
use contracts::{Fields, Malformed, scalar};
use domain_feeds::{Action, ActionKind, Addition, Attachment, Stamp, UnknownAction};

use crate::consuming::{Consumer, Decoder, Poison};

fn stamp(fields: &Fields<'_>) -> Result<Stamp, Malformed> {
    Ok(Stamp {
        message: fields.get("MessageId", scalar::id)?,
        occurred_at: fields.get("OccurredAt", scalar::storable_time)?,
        version: fields.get("Version", scalar::integer)?,
    })
}

pub struct ActionDecoder;

impl Decoder for ActionDecoder {
    type Event = Action;

    const CONSUMER: Consumer = Consumer::Actions;

    fn decode(&self, topic: &str, fields: &Fields<'_>) -> Result<Action, Poison> {
        let (name, object) =
            (|| fields.text("Name").map(Some), || fields.get("PropertyObjectId", scalar::id).map(Some));
        let (kind, name, object) = match topic {
            _ if topic.ends_with(CREATED_TOPIC) => (ActionKind::Create, name()?, None),
            _ if topic.ends_with(UPDATED_TOPIC) => (ActionKind::Update, name()?, None),
            _ if topic.ends_with(ITEM_ADDED_TOPIC) => (ActionKind::Add, None, object()?),
            _ if topic.ends_with(DELETED_TOPIC) => (ActionKind::Delete, None, None),
            _ if topic.ends_with(SHARED_TOPIC) => (ActionKind::Share, name()?, None),
            _ => return Err(Poison::malformed(format!("{topic} stands for no action"))),
        };
        let (user, selection) = (fields.get("OwnerId", scalar::id)?, fields.get("SelectionId", scalar::id)?);
        Ok(Action { stamp: stamp(fields)?, kind, user, selection, name, object })
    }
}

pub struct AttachmentDecoder;

impl Decoder for AttachmentDecoder {
    type Event = Attachment;

    const CONSUMER: Consumer = Consumer::Crm;

    fn decode(&self, _topic: &str, fields: &Fields<'_>) -> Result<Attachment, Poison> {
        let attachment = Attachment {
            stamp: stamp(fields)?,
            agent: fields.get("OwnerId", scalar::id)?,
            investor: fields.get("InvestorId", scalar::id)?,
            selection: fields.get("SelectionId", scalar::id)?,
            name: fields.text("Name")?,
        };
        let admitted = fields.get("Action", |action| Ok(attachment.admit(action)))?;
        admitted.map_err(|unknown| Poison { code: UnknownAction::CODE, detail: unknown.to_string() })
    }
}

pub struct AdditionDecoder;

impl Decoder for AdditionDecoder {
    type Event = Addition;

    const CONSUMER: Consumer = Consumer::Funnel;

    fn decode(&self, _topic: &str, fields: &Fields<'_>) -> Result<Addition, Poison> {
        Ok(Addition {
            message: fields.get("MessageId", scalar::id)?,
            item: fields.get("SelectionItemId", scalar::id)?,
            object: fields.get("PropertyObjectId", scalar::id)?,
        })
    }
}
