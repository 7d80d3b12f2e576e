//! What is true of a counter, and of a session.
//!
//! Only an operator's command (a repair, a rebuild or an adjustment) may make an exception to 002, 004 and 006.
//!
//! Search the repository for an id, ignoring case and with `.` for the hyphens (`inv.lvs.004`), to
//! find the rule here, each place that enforces it, and the tests that are named after it.

/// A named rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invariant {
    /// The id, such as `INV-LVS-001`.
    pub id: &'static str,
    /// The rule in a sentence.
    pub says: &'static str,
    /// The code that enforces it: a file, relative to the repository's root, and a piece of its code.
    pub enforced_in: &'static [(&'static str, &'static str)],
}

const BATCH: &str = "crates/domain-views/src/batch.rs";
const TOTALS: &str = "crates/domain-views/src/totals.rs";
const API: &str = "crates/adapter-http/src/api.rs";
const SESSION: &str = "crates/domain-views/src/session.rs";
const CLAIM_SQL: &str = "crates/adapter-postgres/src/counters/claim.sql";
const ADD_SQL: &str = "crates/adapter-postgres/src/counters/add.sql";

/// INV-LVS-001 SingleRowPerPropertyObject.
pub const SINGLE_ROW_PER_PROPERTY_OBJECT: Invariant = Invariant {
    id: "INV-LVS-001",
    says: "A property object has one counter, created by its first view.",
    enforced_in: &[(BATCH, "pub fn fold("), (ADD_SQL, "ON CONFLICT (id) DO UPDATE")],
};

/// INV-LVS-002 MonotonicCounters.
pub const MONOTONIC_COUNTERS: Invariant = Invariant {
    id: "INV-LVS-002",
    says: "Count and duration only grow, by addition in the database and never by read-modify-write.",
    enforced_in: &[
        (TOTALS, "self.views + other.views"),
        (ADD_SQL, "counter.views_count + excluded.views_count"),
    ],
};

/// INV-LVS-003 IdempotentIncrement.
pub const IDEMPOTENT_INCREMENT: Invariant = Invariant {
    id: "INV-LVS-003",
    says: "A view id counts at most once, and its claim commits together with its increment.",
    enforced_in: &[(BATCH, "pub fn distinct("), (CLAIM_SQL, "ON CONFLICT (id) DO NOTHING")],
};

/// INV-LVS-004 LastViewedAtMonotonic.
pub const LAST_VIEWED_AT_MONOTONIC: Invariant = Invariant {
    id: "INV-LVS-004",
    says: "The time of the last view never goes back, in whatever order the views arrive.",
    enforced_in: &[(TOTALS, ".max(other.last_viewed_at)"), (ADD_SQL, "greatest(counter.last_viewed_at,")],
};

/// INV-LVS-005 DerivedNotStored.
pub const DERIVED_NOT_STORED: Invariant = Invariant {
    id: "INV-LVS-005",
    says: "The average duration is calculated when it is read, and is zero when there are no views.",
    enforced_in: &[(TOTALS, "pub fn average_seconds(")],
};

/// INV-LVS-006 SystemWriterOnly.
pub const SYSTEM_WRITER_ONLY: Invariant = Invariant {
    id: "INV-LVS-006",
    says: "Only the consumer's code writes a counter. No route or trigger does, and a counter emits no events.",
    enforced_in: &[(API, "pub counters: Arc<dyn CounterReader>")],
};

/// INV-SES-001 OneUserPerView.
pub const ONE_USER_PER_VIEW: Invariant = Invariant {
    id: "INV-SES-001",
    says: "The first user who calls about an open view gets it, and no other user can see or change it.",
    enforced_in: &[("crates/domain-views/src/tracked.rs", "self.user.or(heartbeat.caller)")],
};

/// INV-SES-002 ClosingEndsOwnViews.
pub const CLOSING_ENDS_OWN_VIEWS: Invariant = Invariant {
    id: "INV-SES-002",
    says: "Closing a session ends the caller's and the anonymous views in it, and a repeat changes nothing.",
    enforced_in: &[(SESSION, "self.user.is_none() || self.user == caller")],
};

/// INV-SES-003 SessionsExpire.
pub const SESSIONS_EXPIRE: Invariant = Invariant {
    id: "INV-SES-003",
    says: "A session ends after 30 minutes without activity, and after 24 hours.",
    enforced_in: &[
        (SESSION, "self.last_activity_at < MAX_PAUSE"),
        ("web/track-view.js", "PAUSE_MS = 30 * 60_000"),
    ],
};

/// Every invariant. A test checks that each one still has its enforcing code, and a test.
pub const ALL: &[Invariant] = &[
    SINGLE_ROW_PER_PROPERTY_OBJECT,
    MONOTONIC_COUNTERS,
    IDEMPOTENT_INCREMENT,
    LAST_VIEWED_AT_MONOTONIC,
    DERIVED_NOT_STORED,
    SYSTEM_WRITER_ONLY,
    ONE_USER_PER_VIEW,
    CLOSING_ENDS_OWN_VIEWS,
    SESSIONS_EXPIRE,
];
