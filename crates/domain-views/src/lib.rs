//! How often and how long each property was viewed.
//!
//! The *ledger* is a table with one row for each counted view, and each counter is a sum over it. Read
//! [`invariants`] first, and then the files of the subject that you need:
//!
//! | Subject | Files |
//! |---|---|
//! | Counting a view that has ended | `view`, `limits`, `totals`, `batch` |
//! | Following a view while its page is open | `tracked`, `engagement`, `session` |
//! | Correcting counters, by summing the ledger again (a *recount*) or by an operator's decision | `correction`, `rebuild`, `adjustment`, `import` |
//! | Proving the counters right while the service runs | `audit` |
//!
//! The crate has no clock, no randomness and no I/O: time and new ids come in as arguments.
#![warn(missing_docs)]

mod adjustment;
mod audit;
mod batch;
mod correction;
mod engagement;
mod file;
mod import;
pub mod invariants;
mod limits;
mod ports;
mod rebuild;
mod recount_error;
mod session;
mod totals;
mod tracked;
mod view;

pub use adjustment::{AdjustmentId, ArrivedCopy, ViewAdjustment, adjusted_view, opening_total};
pub use audit::{AuditResult, GrossSize, LostViews, RecountGain, time_until_next_audit};
pub use batch::{distinct, fold};
pub use correction::{Consent, Correction};
pub use engagement::Engagement;
pub use file::{BadFile, FileRow, InputFile};
pub use import::{ImportConsent, OpeningRejection, OpeningTotal, Overlap, OverlapCheck, OverlapChoice};
pub use kernel::{AdjustedView, Cursor, Fault, ObjectId, Page, PageRequest, RowStream, ViewId, ViewValues};
pub use limits::Limits;
pub use ports::*;
pub use rebuild::{LedgerVersion, RebuildChoice, ViewVersions};
pub use recount_error::{NamedObjects, RecountError};
pub use session::Session;
pub use totals::{Counter, Totals};
pub use tracked::{Heartbeat, SessionId, TrackedView, TrackingRefusal, UserId};
pub use view::{Rejection, View};
