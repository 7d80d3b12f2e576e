//! How records become rows.
//!
//! A [`Lane`] is one member of a consumer group. It polls a [`Subscription`] and gives each batch to its
//! [`TopicConsumer`]. The consumer reads the records with a [`Decoder`], and commits the events, the dead
//! letters and the offsets in one transaction of its [`Inbox`]. Only then does the lane let Kafka's
//! offsets move.

mod assignment;
mod catch_up;
mod consumer;
mod decoder;
mod fingerprint;
mod gathering;
mod handler;
mod history;
mod lane;
mod lane_report;
mod ports;
mod record;
mod replay;
mod upstream;

pub use catch_up::CatchUp;
pub use consumer::TopicConsumer;
pub use decoder::{Decoder, Poison};
pub(crate) use fingerprint::find_changed_logs;
pub use fingerprint::{Checkpoint, Checkpoints, Fingerprint};
pub use gathering::Gathered;
pub use handler::{BatchHandler, BatchOutcome, Handled, handler};
pub use history::{PartitionRanges, RecordStream, TopicHistory, TopicReader, TopicSurvey};
pub use lane::Lane;
pub use ports::{Batch, Committed, ConsumerProgress, Delivery, Inbox, OffsetRange, Polled, Subscription};
pub use record::{Header, Offsets, Partition, Record, RecordId};
pub use replay::{ReplayReport, replay};
