//! Sending a selection to an investor, and the links through which it can be read without a token.

use time::OffsetDateTime;

use crate::{Item, ObjectId, PublicCode, Selection, SelectionId, ShareId, UserId};

/// Records that a selection was sent to an investor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// The id of the share.
    pub id: ShareId,
    /// The selection that was sent.
    pub selection: SelectionId,
    /// The investor who received it.
    pub investor: UserId,
    /// When it was sent. Its event has the same time.
    pub shared_at: OffsetDateTime,
    /// The link that only this investor has got.
    pub link: Link,
}

/// The link of a share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// Anybody who has this code can read the selection.
    Live(PublicCode),
    /// The owner took it back at this time. Its code is forgotten.
    Withdrawn(OffsetDateTime),
}

impl Link {
    /// The code, unless the link is withdrawn.
    pub fn code(&self) -> Option<&PublicCode> {
        match self {
            Self::Live(code) => Some(code),
            Self::Withdrawn(_) => None,
        }
    }

    /// When the link was withdrawn, if it was.
    pub fn withdrawn_at(&self) -> Option<OffsetDateTime> {
        match self {
            Self::Live(_) => None,
            Self::Withdrawn(at) => Some(*at),
        }
    }
}

impl Share {
    /// Withdraws the link. A repeat changes nothing. It emits no event, because nobody has a use for one.
    pub fn withdraw_link(&mut self, now: OffsetDateTime) {
        if let Link::Live(_) = self.link {
            self.link = Link::Withdrawn(now);
        }
    }

    /// From when the link showed this item. It is `None` if the link was withdrawn before the item was added.
    fn shows_since(&self, item: &Item) -> Option<OffsetDateTime> {
        let was_shown = self.link.withdrawn_at().is_none_or(|withdrawn_at| item.added_at < withdrawn_at);
        was_shown.then_some(item.added_at.max(self.shared_at))
    }
}

/// What a public code leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkedSelection {
    /// The selection as it is now.
    pub selection: Selection,
    /// The investor for whom the link was made, or `None` for the selection's general link.
    pub recipient: Option<UserId>,
}

/// A selection, with its shares to one investor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SentSelection {
    /// The selection as it is now. It may be deleted.
    pub selection: Selection,
    /// It may have been sent several times.
    pub shares: Vec<Share>,
}

/// An object that an investor could see through a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SentObject {
    /// The property object.
    pub object: ObjectId,
    /// From when it was both added and sent. Sending needs no consent, so the agent may not learn of earlier views.
    pub since: OffsetDateTime,
}

impl SentSelection {
    /// The objects that were in the selection while one of the investor's links worked, in the selection's order.
    /// Nobody is shown what a deleted selection held.
    pub fn sent_objects(&self) -> Vec<SentObject> {
        let state = self.selection.state();
        if state.deleted {
            return Vec::new();
        }
        let sent_object = |item: &Item| {
            let since = self.shares.iter().filter_map(|share| share.shows_since(item)).min()?;
            Some(SentObject { object: item.object, since })
        };
        state.items.iter().filter_map(sent_object).collect()
    }

    /// Whether any of the investor's links works.
    pub fn has_working_link(&self) -> bool {
        self.working_shares().next().is_some()
    }

    /// Whether the link that was sent at this time works. An event does not name its share, so only the time tells two
    /// sendings apart.
    pub fn has_working_link_sent_at(&self, sent_at: OffsetDateTime) -> bool {
        self.working_shares().any(|share| share.shared_at == sent_at)
    }

    fn working_shares(&self) -> impl Iterator<Item = &Share> {
        self.shares.iter().filter(|share| !self.selection.state().deleted && share.link.code().is_some())
    }
}
