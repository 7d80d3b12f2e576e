//! The feed of the user-activity context: what a user has done with selections and their links.

use uuid::Uuid;

use crate::EventPosition;

/// Each kind has the name under which it is stored and shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
pub enum ActionKind {
    #[strum(serialize = "CreateSelection")]
    Create,
    #[strum(serialize = "UpdateSelection")]
    Update,
    #[strum(serialize = "AddToSelection")]
    Add,
    #[strum(serialize = "DeleteSelection")]
    Delete,
    #[strum(serialize = "ShareSelection")]
    Share,
    #[strum(serialize = "VisitSelectionLink")]
    VisitLink,
    #[strum(serialize = "CopySelectionLink")]
    CopyLink,
}

impl ActionKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether its event must have the selection's name, which the feed then keeps.
    pub fn has_name(self) -> bool {
        match self {
            Self::Create | Self::Update | Self::Share => true,
            Self::Add | Self::Delete | Self::VisitLink | Self::CopyLink => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub position: EventPosition,
    pub kind: ActionKind,
    pub user: Uuid,
    pub selection: Uuid,
    /// The selection's name at the time, if the event includes it.
    pub name: Option<String>,
    /// The object that was added, for [`ActionKind::Add`].
    pub object: Option<Uuid>,
}

/// An action, with the current state of its selection. That state is derived from all actions on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionEntry {
    pub action: Action,
    /// The name in the latest action that has one, by [`EventPosition`].
    pub latest_name: Option<String>,
    /// Whether any action has deleted the selection.
    pub deleted: bool,
}
