use std::fmt::{Debug, Display};

/// A rule that holds at every step of a history. A step is the state before, what arrived, and the state after.
pub struct Invariant<Step> {
    /// Its id and its name, as the manual has them.
    pub name: &'static str,
    pub holds: fn(&Step) -> bool,
}

/// The message names each rule that broke, what it broke for, and the step.
#[derive(Debug, thiserror::Error)]
#[error("{} broke for {subject}: {step}", broken.join(" and "))]
pub struct Violation {
    pub broken: Vec<&'static str>,
    subject: String,
    step: String,
}

impl<Step: Debug> Invariant<Step> {
    pub const fn new(name: &'static str, holds: fn(&Step) -> bool) -> Self {
        Self { name, holds }
    }

    /// Checks a step of `subject`, which is the id of an object, a view or a selection.
    pub fn check_all(all: &[Self], subject: impl Display, step: &Step) -> Result<(), Violation> {
        let broken = Vec::from_iter(all.iter().filter(|rule| !(rule.holds)(step)).map(|rule| rule.name));
        if broken.is_empty() {
            return Ok(());
        }
        Err(Violation { broken, subject: subject.to_string(), step: format!("{step:?}") })
    }
}
