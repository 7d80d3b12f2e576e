//! The kinds of row that a file can hold.

use contracts::scalar::ParseResult;
use contracts::{Malformed, scalar};
use domain_dev_stats::Placement;
use domain_views::{OpeningTotal, View, ViewId, ViewValues};
use time::{Duration, OffsetDateTime};
use usecases::files::ReadOptions;
use uuid::Uuid;

use crate::fields::{FieldNames, RawRow};
use crate::values::{parse_count, parse_seconds, parse_time};

const VIEW_ID: &str = "PropertyObjectViewId";

pub trait Row: Sized {
    const FIELDS: FieldNames;

    /// Takes the cells in the order of [`FIELDS`](Self::FIELDS).
    fn parse(cells: Cells<'_>) -> Result<Self, String>;
}

impl Row for View {
    const FIELDS: FieldNames = &[VIEW_ID, "PropertyObjectId", "LastActivityAt", "DurationSeconds"];

    fn parse(mut cells: Cells<'_>) -> Result<Self, String> {
        let reported = ViewValues {
            id: cells.next(scalar::id)?.into(),
            object: cells.next(scalar::id)?.into(),
            last_activity_at: cells.next_time()?,
            duration: cells.next_seconds()?,
        };
        Self::admit(reported, &cells.options.limits, cells.options.now)
            .map_err(|rejection| rejection.to_string())
    }
}

/// A list of views needs only their ids. So it can name views whose other values are absurd.
impl Row for ViewId {
    const FIELDS: FieldNames = &[VIEW_ID];

    fn parse(mut cells: Cells<'_>) -> Result<Self, String> {
        Ok(cells.next(scalar::id)?.into())
    }
}

impl Row for OpeningTotal {
    const FIELDS: FieldNames = &["propertyObjectId", "viewsCount", "totalDurationSeconds", "lastViewedAt"];

    fn parse(mut cells: Cells<'_>) -> Result<Self, String> {
        let object = cells.next(scalar::id)?.into();
        let views = cells.next(parse_count)?;
        let duration = cells.next_seconds()?;
        // An object without views has no last view, and every tool writes that in its own way.
        let last_viewed_at = if views > 0 { Some(cells.next_time()?) } else { None };
        Self::admit(object, views, duration, last_viewed_at, cells.options.now)
            .map_err(|rejection| rejection.to_string())
    }
}

impl Row for Placement {
    const FIELDS: FieldNames = &["propertyObjectId", "projectId", "buildingId", "layoutId"];

    fn parse(mut cells: Cells<'_>) -> Result<Self, String> {
        Ok(Self {
            object: cells.next(scalar::id)?,
            project: cells.next_id_or_none()?,
            building: cells.next_id_or_none()?,
            layout: cells.next_id_or_none()?,
        })
    }
}

/// The cells of one row that are not parsed yet.
pub struct Cells<'a> {
    pub(crate) names: std::slice::Iter<'static, &'static str>,
    pub(crate) texts: <RawRow as IntoIterator>::IntoIter,
    pub(crate) options: &'a ReadOptions,
    pub(crate) dot_may_group_thousands: bool,
}

impl Cells<'_> {
    /// The error names the field.
    fn next<T>(&mut self, parse: impl FnOnce(&str) -> ParseResult<T>) -> Result<T, String> {
        let name = self.names.next().expect("a row reads only its own fields");
        let text = self.texts.next().flatten().unwrap_or_default();
        let text = text.trim();
        if text.is_empty() {
            return Err(format!("{name} is missing"));
        }
        parse(text).map_err(|reason| Malformed::field(name, text, reason).to_string())
    }

    /// The all-zero id stands for none. A cell that the row lacks is still an error, because the file may be cut off.
    fn next_id_or_none(&mut self) -> Result<Uuid, String> {
        let says_none = |text: &str| {
            let is_null = text.is_empty() || text == "\\N" || text.eq_ignore_ascii_case("null");
            is_null || Uuid::try_parse(text) == Ok(Uuid::nil())
        };
        if matches!(self.texts.as_slice(), [Some(text), ..] if says_none(text.trim())) {
            self.names.next();
            self.texts.next();
            return Ok(Uuid::nil());
        }
        self.next(scalar::id)
    }

    fn next_time(&mut self) -> Result<OffsetDateTime, String> {
        let zone = self.options.zone.as_ref();
        self.next(|text| parse_time(text, zone))
    }

    fn next_seconds(&mut self) -> Result<Duration, String> {
        let dot_may_group_thousands = self.dot_may_group_thousands;
        self.next(|text| parse_seconds(text, dot_may_group_thousands))
    }
}
