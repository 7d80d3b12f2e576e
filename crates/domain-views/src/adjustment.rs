//! Adjustments are decisions of an operator that change what the ledger adds up to.
//!
//! A counter equals its [`opening_total`] plus each [`adjusted_view`] of its object. Both functions take the
//! *live* adjustments, which are those that were not undone, in any order and each with the time at which it was made.

use time::{Duration, OffsetDateTime};

use crate::{Totals, ViewValues};

/// The number of an adjustment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AdjustmentId(pub i64);

/// What an adjustment does to one view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewAdjustment {
    /// The view does not count.
    Void,
    /// The view counts with this object, duration and time.
    Amend(ViewValues),
}

/// How a view of the ledger counts, or `None` if it is void. A void beats every amendment, and the latest
/// amendment beats the earlier ones.
pub fn adjusted_view(counted: ViewValues, live: &[(OffsetDateTime, ViewAdjustment)]) -> Option<ViewValues> {
    let strongest =
        live.iter().max_by_key(|(made_at, adjustment)| (*adjustment == ViewAdjustment::Void, *made_at));
    match strongest {
        None => Some(counted),
        Some((_, ViewAdjustment::Void)) => None,
        Some((_, ViewAdjustment::Amend(amended))) => Some(*amended),
    }
}

/// What an object had before its first view in the ledger. The latest import replaces the earlier ones.
pub fn opening_total(live: &[(OffsetDateTime, Totals)]) -> Totals {
    live.iter().max_by_key(|(made_at, _)| *made_at).map(|&(_, totals)| totals).unwrap_or_default()
}

/// The database may have been lost while it was sending the parts of a copy. We wait this long for the rest.
const MAX_PART_DELAY: Duration = Duration::minutes(10);

/// What has returned of an adjustment that a restore had lost.
#[derive(Clone, Copy, Debug)]
pub struct ArrivedCopy {
    /// The number of its views or opening totals that have arrived.
    pub items: i64,
    /// The number that it had.
    pub expected_items: i64,
    /// When the latest part arrived.
    pub last_arrived_at: OffsetDateTime,
}

impl ArrivedCopy {
    /// Whether nothing more will come. Every copy that Kafka had at `caught_up_at` has been read.
    pub fn is_final(&self, caught_up_at: Option<OffsetDateTime>) -> bool {
        self.items >= self.expected_items || caught_up_at > Some(self.last_arrived_at + MAX_PART_DELAY)
    }

    /// The reason under which it is stored again.
    pub fn reason(&self, original: &str) -> String {
        if self.items >= self.expected_items {
            return original.into();
        }
        format!("{original} (incomplete: its copy lacks some of its {} rows)", self.expected_items)
    }
}
