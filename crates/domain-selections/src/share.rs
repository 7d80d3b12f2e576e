//! Sending a selection to an investor, and the links through which it can be read without a token.

use time::OffsetDateTime;

use crate::{PublicCode, Selection, SelectionId, ShareId, UserId};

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

impl SentSelection {
    /// Whether the investor had links to the selection, and has lost them all.
    pub fn is_withdrawn(&self) -> bool {
        are_all_withdrawn(self.shares.iter())
    }

    /// Whether the link that was sent at this time is withdrawn. An event does not name its share, so only the time
    /// tells two sendings apart.
    pub fn is_sending_withdrawn(&self, sent_at: OffsetDateTime) -> bool {
        are_all_withdrawn(self.shares.iter().filter(|share| share.shared_at == sent_at))
    }
}

fn are_all_withdrawn<'a>(shares: impl Iterator<Item = &'a Share>) -> bool {
    let mut shares = shares.peekable();
    shares.peek().is_some() && shares.all(|share| share.link.code().is_none())
}
