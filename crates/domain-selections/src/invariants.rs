//! What is true of a selection.
//!
//! Each rule is a function of one step. The property tests of this crate, those on PostgreSQL and the simulation check
//! every entry of [`ALL`].

use kernel::{Invariant, Violation};

use crate::{Event, State, UserId};

/// Every rule.
pub const ALL: &[Invariant<Step>] = &[
    Invariant::new("INV-SEL-101 GaplessVersions", gapless_versions),
    Invariant::new("INV-SEL-102 TimeNeverGoesBack", time_never_goes_back),
    Invariant::new("INV-SEL-103 OnlyTheOwner", only_the_owner),
    Invariant::new("INV-SEL-104 NothingAfterDeletion", nothing_after_deletion),
];

/// What has happened to one selection.
#[derive(Clone, Debug)]
pub struct Step {
    /// Before a creation, it is a [`State::new`].
    pub before: State,
    /// Who has asked for an operation.
    pub caller: UserId,
    /// What that has emitted.
    pub events: Vec<Event>,
    /// The selection as it is now.
    pub after: State,
}

impl Step {
    /// Checks every rule.
    pub fn check(&self) -> Result<(), Violation> {
        Invariant::check_all(ALL, self.before.id, self)
    }

    fn has_changed_nothing(&self) -> bool {
        self.events.is_empty() && self.after == self.before
    }
}

/// Each event has the next version, and the selection has that of its latest event.
fn gapless_versions(step: &Step) -> bool {
    let versions = step.events.iter().map(|event| event.version);
    step.after.version >= step.before.version && versions.eq(step.before.version + 1..=step.after.version)
}

/// No event is earlier than the one before it, even if the clock goes back.
fn time_never_goes_back(step: &Step) -> bool {
    let times = step.events.iter().map(|event| event.occurred_at);
    [step.before.updated_at].into_iter().chain(times).chain([step.after.updated_at]).is_sorted()
}

/// Only the owner changes a selection, and it never gets another one.
fn only_the_owner(step: &Step) -> bool {
    step.after.owner == step.before.owner && (step.caller == step.before.owner || step.has_changed_nothing())
}

/// A deleted selection never changes, and emits nothing.
fn nothing_after_deletion(step: &Step) -> bool {
    !step.before.deleted || step.has_changed_nothing()
}
