//! A view as every context knows it.

use time::{Duration, OffsetDateTime};

crate::id! {
    /// A view. Events with the same view id are counted once.
    ViewId
}
crate::id! {
    /// A property object. We do not check whether it exists or is on sale, because the property catalogue is
    /// responsible for that (INV-SEL-008).
    ObjectId
}

/// The values of a view: as somebody reports them, as the ledger holds them, or as an operator has amended them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewValues {
    pub id: ViewId,
    pub object: ObjectId,
    pub duration: Duration,
    /// When the viewer was last active.
    pub last_activity_at: OffsetDateTime,
}

/// A row of the ledger, and how it counts after the adjustments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AdjustedView {
    /// The row of the ledger.
    pub counted: ViewValues,
    /// It is `None` if the view is void.
    pub adjusted: Option<ViewValues>,
}
