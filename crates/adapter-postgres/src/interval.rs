//! `interval` for the driver, which has no type for it.
//!
//! We write microseconds only, never days or months: that is exact, and .NET can read it.

use std::error::Error;

use bytes::{Buf, BufMut, BytesMut};
use time::Duration;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, accepts, to_sql_checked};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval(pub(crate) Duration);

impl ToSql for Interval {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        out.put_i64(self.0.whole_microseconds().try_into()?);
        out.put_i32(0);
        out.put_i32(0);
        Ok(IsNull::No)
    }

    accepts!(INTERVAL);
    to_sql_checked!();
}

impl FromSql<'_> for Interval {
    fn from_sql(_: &Type, mut raw: &[u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        let (micros, days, months) = (raw.try_get_i64()?, raw.try_get_i32()?, raw.try_get_i32()?);
        // Days and months come only from an edit by hand. PostgreSQL compares a month as 30 days.
        Ok(Self(Duration::microseconds(micros) + Duration::days(i64::from(days) + 30 * i64::from(months))))
    }

    accepts!(INTERVAL);
}
