use std::collections::HashMap;
use std::sync::Arc;

use domain_popularity::{Audience, Calendar, Day, DayFigures, DayRange, PopularityReader, Window};
use kernel::Fault;
use messaging::clock::Clock;
use uuid::Uuid;

use crate::settings::CurrentLimits;

pub struct Popularity {
    pub reader: Arc<dyn PopularityReader>,
    pub clock: Arc<dyn Clock>,
    /// It is used only until a time zone is stored.
    pub default_calendar: Calendar,
    pub limits: CurrentLimits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ObjectPopularity {
    pub object: Uuid,
    /// In the order of [`Window::ALL`].
    pub windows: [Audience; 3],
    pub viewing_now: i64,
}

impl Popularity {
    /// One item for each object, in their order. An unknown object has zeros.
    pub async fn of_objects(&self, objects: &[Uuid]) -> Result<Vec<ObjectPopularity>, Fault> {
        let now = self.clock.now();
        let (calendar, found) = self.reader.windows(objects, now - self.limits.get().presence_time()).await?;
        let today = calendar.as_ref().unwrap_or(&self.default_calendar).day_of(now);
        let by_object: HashMap<_, _> = found.iter().map(|found| (found.object, found)).collect();
        let popularity_of = |&object| {
            let found = by_object.get(&object);
            let figures = found.and_then(|found| found.figures.as_ref());
            ObjectPopularity {
                object,
                windows: Window::ALL
                    .map(|window| figures.map(|figures| figures.on(today, window)).unwrap_or_default()),
                viewing_now: found.map_or(0, |found| found.viewing_now),
            }
        };
        Ok(objects.iter().map(popularity_of).collect())
    }

    pub async fn today(&self) -> Result<Day, Fault> {
        Ok(self.calendar().await?.day_of(self.clock.now()))
    }

    pub async fn calendar(&self) -> Result<Calendar, Fault> {
        Ok(self.reader.calendar().await?.unwrap_or_else(|| self.default_calendar.clone()))
    }

    /// Every day of the range, oldest first.
    pub async fn days(&self, object: Uuid, range: DayRange) -> Result<Vec<(Day, DayFigures)>, Fault> {
        let stored = HashMap::<_, _>::from_iter(self.reader.days(object, range).await?);
        Ok(range.days().map(|day| (day, stored.get(&day).copied().unwrap_or_default().capped())).collect())
    }
}
