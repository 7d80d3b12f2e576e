//! The one exception to "counters only grow": setting a counter right after a recount.

use crate::{ObjectId, Totals};

/// A counter beside its recount. A counter that does not exist has the default totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correction {
    /// Whose counter it is.
    pub object: ObjectId,
    /// What it holds.
    pub stored: Totals,
    /// What it should hold.
    pub recounted: Totals,
}

/// What a person has agreed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    /// Counters may be raised.
    Increases,
    /// They may also be lowered or removed.
    AnyChange,
}

impl Correction {
    /// Whether the count, the duration or the last view would go down. That may mean that the counter
    /// is the last trace of views which every source has lost.
    pub fn lowers(&self) -> bool {
        let Self { stored, recounted, .. } = self;
        recounted.views < stored.views
            || recounted.duration < stored.duration
            || recounted.last_viewed_at < stored.last_viewed_at
    }

    /// Whether it may be made. A run with one that may not must change nothing at all.
    pub fn is_allowed(&self, consent: Consent) -> bool {
        consent == Consent::AnyChange || !self.lowers()
    }
}
