//! How records become rows.
//!
//! A [`Lane`] is one member of a consumer group. It polls a [`Subscription`] and gives each batch to its
//! [`TopicConsumer`]. The consumer reads the records with a [`Decoder`], and commits the events, the dead
//! letters and the offsets in one transaction of its [`Inbox`]. Only then does the lane let Kafka's
//! offsets move.

mod catch_up;
mod consumer;
mod decoder;
mod fingerprint;
mod handler;
mod history;
mod lane;
mod ports;
mod record;
mod record_source;
mod replay;

pub use catch_up::CatchUp;
pub use consumer::TopicConsumer;
pub use decoder::{Decoder, Poison};
pub(crate) use fingerprint::find_changed_logs;
pub use fingerprint::{Checkpoint, Checkpoints, Fingerprint};
pub use handler::{BatchHandler, BatchOutcome, Handled, OpenBatch, handler};
pub use history::{PartitionRanges, TopicHistory, TopicReader, TopicSurvey};
pub use lane::Lane;
pub use ports::{Batch, Committed, ConsumerProgress, Delivery, Inbox, OffsetRange, Polled, Subscription};
pub use record::{Header, Offsets, Partition, Record, RecordId};
pub use record_source::RecordSource;
pub use replay::{ReplayReport, replay};
