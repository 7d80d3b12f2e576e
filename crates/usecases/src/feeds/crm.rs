use contracts::{Fields, scalar};
use domain_feeds::{Attachment, UnknownAction};
use domain_personal_data::WithOrigin;
use messaging::consuming::{Decoder, Poison, Record};

use super::read_position;
use crate::erased::origin_of;

pub struct AttachmentDecoder;

impl Decoder for AttachmentDecoder {
    type Event = WithOrigin<Attachment>;

    fn decode(&self, record: &Record, fields: &Fields<'_>) -> Result<Self::Event, Poison> {
        let attachment = Attachment {
            position: read_position(fields)?,
            agent: fields.get("OwnerId", scalar::id)?,
            investor: fields.get("InvestorId", scalar::id)?,
            selection: fields.get("SelectionId", scalar::id)?,
            name: fields.text("Name")?,
        };
        let action = fields.get("Action", |action| Ok(action.to_owned()))?;
        let event = attachment
            .admit(&action)
            .map_err(|unknown| Poison { code: UnknownAction::CODE, detail: unknown.to_string() })?;
        Ok(WithOrigin { event, origin: origin_of(record, Some(fields)) })
    }
}
