use async_trait::async_trait;
use kernel::{Fault, Uuid};
use time::{Duration, OffsetDateTime};

use crate::{Counter, Finding, GrossSize, ObjectId, Proof, Summand};

/// What the self-audit reads and writes. No call holds a snapshot after it has returned.
#[async_trait]
pub trait ProofStore: Send + Sync {
    async fn proof(&self) -> Result<Proof, Fault>;

    /// `at` is the moment of which the finding is true, on the store's clock. The default is now.
    async fn record_finding(&self, finding: Finding, at: Option<OffsetDateTime>) -> Result<(), Fault>;

    /// Makes this instance the one that audits for some time. Returns `false` if it is another one's turn.
    async fn take_turn(&self, auditor: Uuid, duration: Duration) -> Result<bool, Fault>;

    /// Notes that an operator has looked at a [`Finding::Loss`].
    async fn forget_loss(&self) -> Result<(), Fault>;

    /// Measures the size and stores it. Returns the one that was stored before, and the new one.
    async fn measure_gross_size(&self) -> Result<(GrossSize, GrossSize), Fault>;

    /// Begins the part that follows this object. It is `None` if the moment was unsuitable, and the caller should
    /// try again.
    async fn begin_part(&self, after: Option<ObjectId>) -> Result<Option<CounterPart>, Fault>;
}

/// The counters in a range of objects, at one moment.
pub struct CounterPart {
    pub at: OffsetDateTime,
    /// The end of the range, or `None` for the last part.
    pub last_object: Option<ObjectId>,
    pub counters: Vec<Counter>,
    pub summands: Box<dyn SummandScan>,
}

/// Reads what the counters of a part had to add up to at its moment.
#[async_trait]
pub trait SummandScan: Send + Sync {
    /// The next slice, or `None` after the last one.
    async fn next(&mut self) -> Result<Option<Vec<Summand>>, Fault>;

    /// Whether something other than counting has happened since that moment, such as an adjustment or a failover.
    /// A difference then proves nothing.
    async fn was_disturbed(&self) -> Result<bool, Fault>;
}
