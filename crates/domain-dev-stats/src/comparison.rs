//! Compares stored facts with the adjusted ledger. An audit reports the differences, and a sync writes them.

use time::OffsetDateTime;
use uuid::Uuid;

use crate::{CountedView, LedgerView, Standing, is_expired};

/// What is stored about one row of the ledger, past or present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredView {
    pub counted: CountedView,
    /// It is `false` if only a standing is stored.
    pub has_fact: bool,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    MissingFact(CountedView),
    /// It holds the standing that should be stored.
    WrongStanding(LedgerView),
}

impl Difference {
    pub fn view_id(&self) -> Uuid {
        match self {
            Self::MissingFact(counted) | Self::WrongStanding(LedgerView { counted, .. }) => counted.id,
        }
    }
}

/// Both lists must cover the same range of ids, and be sorted by id. What has expired makes no difference.
pub fn compare(ledger: &[LedgerView], stored: &[StoredView], now: OffsetDateTime) -> Vec<Difference> {
    let mut differences = Vec::new();
    for &view in ledger {
        let with_id = &stored[stored.partition_point(|stored| stored.counted.id < view.counted.id)..];
        let found = with_id
            .iter()
            .take_while(|stored| stored.counted.id == view.counted.id)
            .find(|stored| stored.counted == view.counted);
        if !found.is_some_and(|found| found.has_fact)
            && !is_expired(view.counted.values.last_activity_at, now)
        {
            differences.push(Difference::MissingFact(view.counted));
        }
        differences.extend(wrong_standing(
            view,
            found.map_or(Standing::Counted, |found| found.standing),
            now,
        ));
    }
    for &StoredView { counted, standing: stored_standing, .. } in stored {
        let standing = match ledger.binary_search_by_key(&counted.id, |view| view.counted.id) {
            Ok(index) if ledger[index].counted == counted => continue,
            Ok(_) => Standing::Replaced,
            Err(_) => Standing::Lost,
        };
        // A fact that was replaced must not compete with its replacement in a rebuild.
        if stored_standing != Standing::Replaced {
            differences.extend(wrong_standing(LedgerView { counted, standing }, stored_standing, now));
        }
    }
    differences
}

fn wrong_standing(view: LedgerView, stored: Standing, now: OffsetDateTime) -> Option<Difference> {
    let is_current = |standing| {
        let values = if let Standing::Amended(values) = standing { values } else { view.counted.values };
        !is_expired(values.last_activity_at, now)
    };
    let matters = [Standing::Counted, view.standing, stored].into_iter().any(is_current);
    (view.standing != stored && matters).then_some(Difference::WrongStanding(view))
}
