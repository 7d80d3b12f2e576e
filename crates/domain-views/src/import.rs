//! Which totals of an older system may be imported.

use time::{Duration, OffsetDateTime};

use crate::view::is_plausible;
use crate::{Counter, NamedObjects, ObjectId, RecountError, Totals};

/// The most views, and the most seconds, of an opening total. It leaves a counter room to grow.
const MAX_OPENING_TOTAL: i64 = 1_000_000_000_000;

/// Totals from an older system that may be imported. [`OpeningTotal::admit`] is the only way to get them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpeningTotal(Counter);

/// Why totals cannot be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpeningRejection {
    /// The named field is negative.
    #[error("{0} is below zero")]
    Negative(&'static str),
    /// The named field is absurdly large.
    #[error("{0} is over the limit of {MAX_OPENING_TOTAL}")]
    TooLarge(&'static str),
    /// There is a duration, but no view.
    #[error("totalDurationSeconds is above zero, but viewsCount is zero")]
    DurationWithoutViews,
    /// There are views, but no time of the last one.
    #[error("lastViewedAt is missing, but viewsCount is above zero")]
    ViewsWithoutTime,
    /// The time is before 2000, or over an hour ahead of our clock.
    #[error("lastViewedAt is {0}, before 2000 or over an hour ahead of our clock")]
    TimeOutOfRange(OffsetDateTime),
}

impl OpeningTotal {
    /// Validates the totals of one object. Without views, `last_viewed_at` is ignored.
    pub fn admit(
        object: ObjectId,
        views: i64,
        duration: Duration,
        last_viewed_at: Option<OffsetDateTime>,
        now: OffsetDateTime,
    ) -> Result<Self, OpeningRejection> {
        check_range("viewsCount", views as f64)?;
        check_range("totalDurationSeconds", duration.as_seconds_f64())?;
        let totals = match last_viewed_at {
            _ if views == 0 && duration.is_zero() => Totals::default(),
            _ if views == 0 => return Err(OpeningRejection::DurationWithoutViews),
            None => return Err(OpeningRejection::ViewsWithoutTime),
            Some(time) if !is_plausible(time, now) => return Err(OpeningRejection::TimeOutOfRange(time)),
            Some(time) => Totals::new(views.unsigned_abs(), duration, time),
        };
        Ok(Self(Counter { object, totals }))
    }

    /// The object and its totals.
    pub fn counter(&self) -> Counter {
        self.0
    }
}

/// What the operator has said about an import.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImportConsent {
    /// Whether the imported totals may replace whatever a counter has beyond its ledger, such as totals that were
    /// written by hand.
    pub takes_over_drift: bool,
    /// Without it, an import that has an [`Overlap`] is refused.
    pub overlap: Option<OverlapChoice>,
}

/// Whether the older system has also counted the views of an [`Overlap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverlapChoice {
    /// Both systems have counted them.
    Included,
    /// The two systems have seen different views.
    Separate,
}

/// An imported total whose object has views in the ledger from before the total's last view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// The total as it is in the file.
    pub imported: Counter,
    /// The sum of those views.
    pub in_ledger: Totals,
}

impl Overlap {
    /// The latest time of a view that `imported` may include. Exports often drop the fraction of a second.
    pub fn included_until(imported: &Totals) -> Option<OffsetDateTime> {
        let last = imported.last_viewed_at?;
        Some(if last.nanosecond() == 0 { last + Duration::SECOND - Duration::MICROSECOND } else { last })
    }

    /// The opening total if both systems have counted the views. They stay in the ledger, and leave the total.
    /// It is `None` if the total has too few views to include them.
    pub fn remainder(&self) -> Option<Counter> {
        let Counter { object, totals } = self.imported;
        let views = totals.views.checked_sub(self.in_ledger.views)?;
        // The older system may have measured the same views as shorter.
        let duration = (totals.duration - self.in_ledger.duration).max(Duration::ZERO);
        let totals = if views == 0 { Totals::default() } else { Totals { views, duration, ..totals } };
        Some(Counter { object, totals })
    }
}

/// Decides about the overlaps of one import.
#[derive(Debug)]
pub struct OverlapCheck {
    /// Whether the operator has said that the totals include the overlaps.
    are_included: bool,
    refused: NamedObjects,
}

impl OverlapCheck {
    /// It is `None` if overlaps do not matter.
    pub fn new(choice: Option<OverlapChoice>) -> Option<Self> {
        let check = Self { are_included: choice.is_some(), refused: NamedObjects::default() };
        (choice != Some(OverlapChoice::Separate)).then_some(check)
    }

    /// The total that replaces the imported one. If there is none, [`finish`](Self::finish) will fail.
    pub fn resolve(&mut self, overlap: &Overlap) -> Option<Counter> {
        let remainder = overlap.remainder().filter(|_| self.are_included);
        if remainder.is_none() {
            self.refused.add(overlap.imported.object);
        }
        remainder
    }

    /// Call it after the last overlap.
    pub fn finish(self) -> Result<(), RecountError> {
        self.refused.refuse_as(if self.are_included {
            RecountError::TotalTooSmall
        } else {
            RecountError::Overlap
        })
    }
}

fn check_range(field: &'static str, value: f64) -> Result<(), OpeningRejection> {
    if value < 0.0 {
        return Err(OpeningRejection::Negative(field));
    }
    if value > MAX_OPENING_TOTAL as f64 {
        return Err(OpeningRejection::TooLarge(field));
    }
    Ok(())
}
