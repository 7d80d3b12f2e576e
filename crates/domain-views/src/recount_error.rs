//! Why an audit, a rebuild or an adjustment has changed nothing.

use crate::{BadFile, Fault, ObjectId};

/// An error message names at most this many objects.
const MAX_NAMED_OBJECTS: usize = 5;

/// A number of objects, and the first few of them.
#[derive(Debug, Default)]
pub struct NamedObjects {
    count: u64,
    examples: Vec<String>,
}

impl NamedObjects {
    /// Counts one more.
    pub fn add(&mut self, object: ObjectId) {
        self.count += 1;
        if self.examples.len() < MAX_NAMED_OBJECTS {
            self.examples.push(object.to_string());
        }
    }

    /// Fails with this error if there are any.
    pub fn refuse_as(self, error: fn(Self) -> RecountError) -> Result<(), RecountError> {
        if self.count == 0 { Ok(()) } else { Err(error(self)) }
    }
}

#[expect(missing_docs, reason = "the messages say it")]
#[derive(Debug, thiserror::Error)]
pub enum RecountError {
    #[error("another rebuild, repair or adjustment is running; nothing was changed")]
    Busy,
    #[error(
        "a large change has yet to reach all its counters, so they cannot be compared now. \
         The role `views` finishes that by itself, and so does `views audit --repair`"
    )]
    CorrectionsPending,
    #[error("adjustment {0} does not exist, or is already undone; nothing was changed")]
    NotLive(i64),
    #[error(
        "{} of the counters that this would change differ from the ledger already, such as {}. Nothing was changed. \
         Run `views audit`, and remove the drift first. To replace totals that were written by hand, run \
         `views import-totals --take-over`",
        .0.count, .0.examples.join(", ")
    )]
    Drift(NamedObjects),
    #[error(
        "{} of the objects have views in the ledger from before their lastViewedAt, such as {}. Nothing was changed. \
         If the totals include those views, add `--overlap included`. If they do not, add `--overlap separate`",
        .0.count, .0.examples.join(", ")
    )]
    Overlap(NamedObjects),
    #[error(
        "{} of the totals have fewer views than the ledger has from before their lastViewedAt, so they cannot include \
         those, such as {}. Nothing was changed",
        .0.count, .0.examples.join(", ")
    )]
    TotalTooSmall(NamedObjects),
    #[error(transparent)]
    BadFile(#[from] BadFile),
    #[error(transparent)]
    Fault(#[from] Fault),
}
