//! When the counters are compared with the ledger, what that has shown, and which views are known to be lost.

use time::{Duration, OffsetDateTime};

/// A result that is older than this shows that the self-audit does not run.
const MAX_RESULT_AGE: Duration = Duration::days(2);

const MIN_PAUSE: Duration = Duration::seconds(20);
const LONG_PAUSE: Duration = Duration::hours(6);

/// The pause after a self-audit that took this long. Audits run for half a percent of the time. On a ledger so large
/// that they would then be more than six hours apart, they run for up to two percent.
pub fn time_until_next_audit(audit_time: Duration) -> Duration {
    (audit_time * 199_i32).clamp(MIN_PAUSE, LONG_PAUSE).max(audit_time * 49)
}

/// The latest finding of each kind. The later one holds, in whatever order they were stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AuditResult {
    /// When the database first had a self-audit.
    pub expected_since: OffsetDateTime,
    /// When every counter was last right.
    pub proved_at: Option<OffsetDateTime>,
    /// When a counter was last wrong.
    pub drifted_at: Option<OffsetDateTime>,
    /// When the next self-audit is due.
    pub next_audit_at: OffsetDateTime,
    /// The time on the store's clock.
    pub read_at: OffsetDateTime,
}

impl AuditResult {
    /// Whether a counter is known to be wrong.
    pub fn has_drift(&self) -> bool {
        self.drifted_at > self.proved_at
    }

    /// For how long nothing has proved the counters right.
    pub fn age(&self, now: OffsetDateTime) -> Duration {
        (now - self.proved_at.unwrap_or(self.expected_since)).max(Duration::ZERO)
    }

    /// Whether drift could have gone unnoticed for too long.
    pub fn is_overdue(&self, now: OffsetDateTime) -> bool {
        self.age(now) > MAX_RESULT_AGE
    }
}

/// Two figures that are cheap to read, and that counting only raises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GrossSize {
    /// The sum of all counters.
    pub views: i64,
    /// The size of the ledger's table.
    pub ledger_bytes: i64,
}

impl GrossSize {
    /// `earlier` has been lowered by every correction since. Views that were counted meanwhile hide as many lost ones.
    pub fn views_lost_since(self, earlier: Self) -> i64 {
        earlier.views.saturating_sub(self.views).max(0)
    }

    /// Whether an audit should begin at once.
    pub fn has_shrunk_since(self, earlier: Self) -> bool {
        self.views < earlier.views || self.ledger_bytes < earlier.ledger_bytes / 10 * 9
    }
}

/// The views that the counters lack, even if they equal their ledger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LostViews {
    /// They were counted, and something other than a correction took them away.
    pub deleted: i64,
    /// Kafka deleted their records before they were read.
    pub expired: i64,
}

/// What a repair or a rebuild adds to the sum of the counters.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecountGain {
    /// All of it.
    pub raised: i64,
    /// The views among them that the consumer had yet to read. They were never lost.
    pub unread: i64,
    /// The views among them that the topic lacks.
    pub from_file: i64,
}

impl LostViews {
    /// Any source can bring a deleted view back, but an expired one can only come from a file. Nobody knows the ids
    /// of lost views, so this goes by their number.
    #[must_use]
    pub fn after_recount(self, RecountGain { raised, unread, from_file }: RecountGain) -> Self {
        let recovered = raised - unread;
        let refilled = recovered.clamp(0, self.deleted);
        let found = (recovered - refilled).min(from_file).clamp(0, self.expired);
        Self { deleted: self.deleted - refilled, expired: self.expired - found }
    }
}
