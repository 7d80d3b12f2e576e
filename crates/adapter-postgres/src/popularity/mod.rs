//! The tables of the schema `popularity`, and the transactions in which a `PopularityWriter` changes them.

mod calendar;
mod figures;
mod ranking;
mod read;
mod sign_ins;
mod transactions;
mod views;

pub(crate) use self::calendar::{parse_calendar, set_calendar};
pub(crate) use self::transactions::exclusive_writer;
