//! The feed of the crm context: the selections that an agent has sent to an investor.

use uuid::Uuid;

use crate::EventPosition;

/// An error message quotes at most this many characters of an unknown action.
const MAX_QUOTED_CHARS: usize = 64;

/// A selection that is attached to a lead, which is a pair of an agent and an investor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub position: EventPosition,
    pub agent: Uuid,
    pub investor: Uuid,
    pub selection: Uuid,
    /// The selection's name when it was sent.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Action is {0:?}, and the CRM knows only \"Sent\"")]
pub struct UnknownAction(String);

impl UnknownAction {
    pub const CODE: &str = "CRM_SELECTION_UNKNOWN_ACTION";
}

impl Attachment {
    /// Accepts only the action `Sent`. If we guessed what another action means, we could add a wrong entry
    /// to the lead.
    pub fn admit(self, action: &str) -> Result<Self, UnknownAction> {
        if action.eq_ignore_ascii_case("Sent") {
            return Ok(self);
        }
        let quoted = action.chars().take(MAX_QUOTED_CHARS).collect();
        Err(UnknownAction(quoted))
    }
}
