//! The tables of the schema `popularity`.
//!
//! A writer first changes rows of `popularity.views`. Then it passes those changes to [`figures::update`],
//! in the same transaction.

mod calendar;
mod consume;
mod figures;
mod forget;
mod queue;
mod ranking;
mod read;
mod sign_ins;
mod views;

use async_trait::async_trait;
use domain_popularity::{Calendar, PopularityStore};
use kernel::Fault;
use time::OffsetDateTime;

pub(crate) use self::calendar::{parse_calendar, set_calendar};
pub(crate) use self::forget::{erase_sign_ins, erase_viewer};
use crate::Database;

#[async_trait]
impl PopularityStore for Database {
    async fn adopt_calendar(&self, calendar: &Calendar) -> Result<Calendar, Fault> {
        calendar::adopt(self, calendar).await
    }

    async fn change_calendar(&self, calendar: &Calendar, now: OffsetDateTime) -> Result<(), Fault> {
        calendar::change(self, calendar, now).await
    }

    async fn follow_queue(&self, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
        queue::follow(self, now, limit).await
    }

    async fn rank(&self, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
        ranking::step(self, now, limit).await
    }

    async fn forget_viewers(&self, caught_up_at: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
        forget::old_viewers(self, caught_up_at, limit).await
    }
}
