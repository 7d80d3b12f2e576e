//! Checks every invariant of the counters and of the tracked views, after each step of a schedule.

use std::collections::BTreeMap;

use domain_views::invariants::counters::History;
use domain_views::invariants::tracking::{self, Call};
use domain_views::{TrackedView, UserId, ViewId};
use kernel::Violation;
use testkit::memory::State;
use time::OffsetDateTime;

/// What a browser is sending.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) call: Call,
    pub(crate) caller: Option<UserId>,
}

/// What the database held at the previous step. It is backed up and restored together with the database.
#[derive(Clone, Default)]
pub(crate) struct Checker {
    counters: History,
    raw_views: BTreeMap<ViewId, TrackedView>,
    transactions: u64,
}

impl Checker {
    /// `request` is that of the actor that has made the step, if it is a browser.
    pub(crate) fn check_step(
        &mut self,
        state: &mut State,
        request: Option<Request>,
        now: OffsetDateTime,
    ) -> Result<(), Violation> {
        if std::mem::replace(&mut self.transactions, state.transactions) == state.transactions {
            return Ok(());
        }
        self.counters.check_step(&std::mem::take(&mut state.arrived), state.all_counters().collect())?;

        for &after in state.raw_views.values() {
            let Some(before) = self.raw_views.insert(after.id, after) else { continue };
            // A page's request has several transactions. We know that it has reached a view if that has changed.
            let arrived = request.filter(|request| request.call != Call::Page || after != before);
            let Request { call, caller } = arrived.unwrap_or(Request { call: Call::Nothing, caller: None });
            tracking::check_step(before, call, caller, now, after, state.session_of(after))?;
        }
        Ok(())
    }
}
