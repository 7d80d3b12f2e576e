//! The one way in which records become rows.
//!
//! A [`Lane`] polls a [`Subscription`] and hands each batch to an [`Intake`]. That reads the records
//! with the consumer's [`Decoder`] and commits events, dead letters and offsets together through
//! its [`Inbox`]. Only then does the lane let Kafka's offsets move.
//!
//! A new consumer is a [`Consumer`], a decoder and an inbox. It needs no loop of its own.

mod consumer;
mod history;
mod intake;
mod lane;
mod ports;
mod record;
mod replay;

pub use consumer::{Consumer, Decoder, Poison};
pub use history::{Extents, History, Log, Scroll};
pub use intake::{Absorbed, Intake, intake};
pub use lane::Lane;
pub use ports::{Batch, Committed, Delivery, Inbox, Polled, Span, Subscription};
pub use record::{Header, Offsets, Partition, Record};
pub use replay::{Replayed, replay};
