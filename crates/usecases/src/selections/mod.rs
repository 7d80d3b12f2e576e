//! The use cases of selections. Each has a file of its own.

mod create;
mod edit;
mod events;
mod links;
mod read;
mod share;
mod snapshot;

use std::sync::Arc;

use domain_feeds::ActionFeed;
use domain_selections::{Favorites, PublicCode, SelectionRefusal, SelectionStore};
use kernel::Fault;
use messaging::clock::Clock;
use uuid::Uuid;

pub use self::edit::WriteTarget;
pub use self::events::event_message;
pub use self::share::ShareOutcome;

#[derive(Clone)]
pub struct Selections {
    pub store: Arc<dyn SelectionStore>,
    /// It remembers the ids of selections that a restore has lost.
    pub actions: Arc<dyn ActionFeed>,
    pub favorites: Option<Arc<dyn Favorites>>,
    pub clock: Arc<dyn Clock>,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error(transparent)]
    Refused(#[from] SelectionRefusal),
    #[error(transparent)]
    Favorites(Fault),
    #[error(transparent)]
    Store(#[from] Fault),
}

type Result<T> = std::result::Result<T, SelectionError>;

fn new_id<Id: From<Uuid>>() -> Id {
    Uuid::now_v7().into()
}

pub fn random_public_code() -> PublicCode {
    let digits = Uuid::new_v4().simple().to_string();
    PublicCode::new(&digits).expect("32 hexadecimal digits are a valid code")
}
