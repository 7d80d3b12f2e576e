//! Moves events between Kafka and the database, whatever they mean. Internal to the binary.
//!
//! [`consuming`] applies records exactly once, and [`publishing`] sends the outbox at least once.

pub mod access_token;
pub mod backlog;
mod batch_size;
pub mod broker;
pub mod clock;
pub mod consuming;
pub mod dead_letters;
pub mod health;
pub mod latch;
pub mod lease;
pub mod periodic;
pub mod publishing;
pub mod supervisor;
pub mod topic_admin;
pub mod topics;
pub mod worker;
