//! The *self-audit* proves the counters right without one long snapshot. It takes the counters in *parts*. For each
//! part it notes their values at one moment, and then adds up, slice by slice, the views that the ledger had at that
//! moment. The ledger only grows, so those views are all still there.

use std::collections::{BTreeMap, BTreeSet};

use time::{Duration, OffsetDateTime};

use crate::{Counter, ObjectId, Totals};

/// A proof that is older than this shows that the self-audit does not get through the ledger.
const MAX_PROOF_AGE: Duration = Duration::days(2);

/// What an audit has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Every counter equals the sum of its views.
    Right,
    /// At least one counter does not.
    Drift,
    /// The counters and the ledger have shrunk together. They may agree, and still be wrong.
    Loss,
}

/// The latest finding of each kind. The later one holds, in whatever order they were stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    /// When the database first had a self-audit.
    pub expected_since: OffsetDateTime,
    /// When every counter was last right.
    pub proved_at: Option<OffsetDateTime>,
    /// When a counter was last wrong.
    pub drifted_at: Option<OffsetDateTime>,
    /// Whether there was a [`Finding::Loss`] that no operator has looked at.
    pub has_loss: bool,
    /// The time on the store's clock.
    pub read_at: OffsetDateTime,
}

impl Proof {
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
        self.age(now) > MAX_PROOF_AGE
    }
}

/// Two figures that are cheap to read, and that counting only raises.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GrossSize {
    /// The sum of all counters.
    pub views: f64,
    /// The size of the ledger's table.
    pub ledger_bytes: f64,
}

impl GrossSize {
    /// Whether so much has gone that an audit should begin at once. A large void is such a change too.
    pub fn has_collapsed_since(self, earlier: Self) -> bool {
        self.shrunk_figures(earlier).contains(&true)
    }

    /// Whether both have shrunk, which nothing in the service causes.
    pub fn is_loss_since(self, earlier: Self) -> bool {
        self.shrunk_figures(earlier) == [true, true]
    }

    fn shrunk_figures(self, earlier: Self) -> [bool; 2] {
        [self.views < 0.9 * earlier.views, self.ledger_bytes < 0.9 * earlier.ledger_bytes]
    }
}

/// What some rows of the ledger, or an opening total, add to one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summand {
    /// The object, and the amount.
    pub counter: Counter,
    /// Whether the store cannot tell if these views were counted before the part began.
    pub is_doubtful: bool,
}

/// The result of one audit of a part. Only a second one can confirm a difference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PartResult {
    /// Each counter equals the sum of all its summands.
    Right,
    /// No doubtful summand can explain the difference.
    Wrong,
    /// These objects lack this many views and this much time, which doubtful summands could explain.
    Short(BTreeSet<(ObjectId, u64, Duration)>),
}

impl PartResult {
    /// Counting adds the same to a counter and to the ledger, so a real difference stays as it is. One that comes
    /// from doubtful summands does not.
    pub fn confirms(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Right, _) | (_, Self::Right) => false,
            (Self::Short(shortfalls), Self::Short(earlier)) => !shortfalls.is_disjoint(earlier),
            _ => true,
        }
    }
}

/// Compares the counters of one part with their summands.
#[derive(Debug)]
pub struct PartAudit {
    /// They are sorted by object.
    entries: Vec<Entry>,
    /// The sums of the objects that have doubtful summands and no counter.
    without_counter: BTreeMap<ObjectId, Totals>,
    has_excess: bool,
}

#[derive(Debug)]
struct Entry {
    object: ObjectId,
    stored: Totals,
    certain: Totals,
    with_doubtful: Totals,
}

impl PartAudit {
    /// Takes every counter of the part.
    pub fn new(counters: Vec<Counter>) -> Self {
        let zero = Totals::default();
        let entry =
            |Counter { object, totals }| Entry { object, stored: totals, certain: zero, with_doubtful: zero };
        let mut entries = Vec::from_iter(counters.into_iter().map(entry));
        entries.sort_unstable_by_key(|entry| entry.object);
        Self { entries, without_counter: BTreeMap::new(), has_excess: false }
    }

    /// Takes a summand of an object in the part, in any order.
    pub fn add(&mut self, Summand { counter, is_doubtful }: Summand) {
        let Ok(index) = self.entries.binary_search_by_key(&counter.object, |entry| entry.object) else {
            self.has_excess |= !is_doubtful && counter.totals != Totals::default();
            if is_doubtful {
                let sum = self.without_counter.entry(counter.object).or_default();
                *sum = sum.plus(counter.totals);
            }
            return;
        };

        let entry = &mut self.entries[index];
        entry.with_doubtful = entry.with_doubtful.plus(counter.totals);
        if !is_doubtful {
            entry.certain = entry.certain.plus(counter.totals);
            self.has_excess |= !is_within(entry.certain, entry.stored);
        }
    }

    /// Whether a counter is too low, whatever summands may follow. So a lost counter shows after the first slice.
    pub fn has_found_loss(&self) -> bool {
        self.has_excess
    }

    /// Call it after the last summand.
    pub fn result(&self) -> PartResult {
        if self.has_excess || self.entries.iter().any(|entry| !is_within(entry.stored, entry.with_doubtful)) {
            return PartResult::Wrong;
        }

        let with_counter = self.entries.iter().map(|entry| (entry.object, entry.stored, entry.with_doubtful));
        let without_counter =
            self.without_counter.iter().map(|(&object, &sum)| (object, Totals::default(), sum));
        let differing = with_counter.chain(without_counter).filter(|(_, stored, sum)| stored != sum);
        let shortfalls =
            BTreeSet::from_iter(differing.map(|(object, stored, sum)| {
                (object, sum.views - stored.views, sum.duration - stored.duration)
            }));
        if shortfalls.is_empty() { PartResult::Right } else { PartResult::Short(shortfalls) }
    }
}

fn is_within(part: Totals, whole: Totals) -> bool {
    part.views <= whole.views
        && part.duration <= whole.duration
        && part.last_viewed_at <= whole.last_viewed_at
}
