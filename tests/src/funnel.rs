//! Counts independently what the funnel of a project must answer.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use time::format_description::well_known::Rfc3339;
use time::macros::offset;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::selections::{self, OwnedSelection};
use crate::views::{file, view_by, with};

pub const PROJECT: Uuid = Uuid::from_u128(0x9000);
/// The deployment must have it as `PIN_POPULARITY_TIME_ZONE`.
pub const ZONE: &str = "+03:00";
pub const GROUPINGS: [&str; 5] = ["day", "month", "building", "layout", "object"];
/// The objects 1 to 8 are in [`PROJECT`], and the next two are in another.
pub const OBJECT_COUNT: u128 = 10;

pub fn user(number: u128) -> Uuid {
    Uuid::from_u128(0xabc000 + number)
}

pub fn funnel_path(query: &str) -> String {
    format!("/api/internal/dev-stats/projects/{PROJECT}/funnel?{query}")
}

/// The events that count, as they count now.
pub struct FunnelModel {
    pub views: Vec<Value>,
    pub items: Vec<Value>,
    /// The project, building and layout of each object.
    pub hierarchy: BTreeMap<Uuid, [Uuid; 3]>,
    pub erased: Vec<Uuid>,
}

impl Default for FunnelModel {
    fn default() -> Self {
        let place = |number: u128| {
            let ids = [0x9000 + number / 9, 0xb000 + number % 2, 0xc000 + number % 3];
            (Uuid::from_u128(number), ids.map(Uuid::from_u128))
        };
        Self {
            views: Vec::new(),
            items: Vec::new(),
            hierarchy: (1..=OBJECT_COUNT).map(place).collect(),
            erased: Vec::new(),
        }
    }
}

impl FunnelModel {
    /// Adds views of users, of sessions and of nobody, at all hours of the last 400 days. Returns their events.
    pub fn add_views(&mut self, count: usize) -> Vec<Value> {
        let first = self.views.len();
        for number in (first as u128..).take(count) {
            let age = Duration::minutes((number * 7919 % (400 * 1440)) as i64);
            let view = view_by(user(number % 7), Uuid::from_u128(1 + number * 7 % OBJECT_COUNT), age);
            let view = with(view, "DurationSeconds", (number % 40) as f64 / 4.0);
            self.views.push(match number % 3 {
                0 => view,
                1 => with(with(view, "UserId", ()), "SessionId", Uuid::from_u128(0x5e00 + number % 11)),
                _ => with(view, "UserId", ()),
            });
        }
        self.views[first..].into()
    }

    pub fn add_items(&mut self, count: usize) -> Vec<Value> {
        let item = |number: usize| {
            let event = selections::event(OwnedSelection::random(), 1, "");
            let event = with(event, "PropertyObjectId", Uuid::from_u128(1 + number as u128 % OBJECT_COUNT));
            with(event, "OccurredAt", crate::views::time_in(-Duration::hours(31 * number as i64)))
        };
        self.items.extend((0..count).map(item));
        self.items.clone()
    }

    pub fn hierarchy_file(&self) -> NamedTempFile {
        let rows = self
            .hierarchy
            .iter()
            .map(|(object, [project, building, layout])| format!("{object};{project};{building};{layout}"));
        file(["property_object_id;project_id;building_id;layout_id".into()].into_iter().chain(rows))
    }

    /// `days` includes both ends.
    pub fn answer(&self, by: &str, days: [&str; 2]) -> Value {
        let mut events_by_key = BTreeMap::<String, Vec<&Value>>::new();
        for event in self.views.iter().chain(&self.items) {
            let object: Uuid = serde_json::from_value(event["PropertyObjectId"].clone()).unwrap();
            let [project, building, layout] = self.hierarchy[&object];
            let time = event.get("LastActivityAt").unwrap_or(&event["OccurredAt"]).as_str().unwrap();
            let day =
                OffsetDateTime::parse(time, &Rfc3339).unwrap().to_offset(offset!(+3)).date().to_string();
            if project == PROJECT && (days[0]..=days[1]).contains(&day.as_str()) {
                let keys = [
                    day.clone(),
                    day[..7].into(),
                    building.to_string(),
                    layout.to_string(),
                    object.to_string(),
                ];
                let (_, key) = GROUPINGS.into_iter().zip(keys).find(|&(name, _)| name == by).unwrap();
                events_by_key.entry(key).or_default().push(event);
            }
        }
        let items = events_by_key.iter().map(|(key, events)| {
            with(self.figures(events), "key", Some(key).filter(|&key| *key != Uuid::nil().to_string()))
        });
        let all = Vec::from_iter(events_by_key.values().flatten().copied());
        json!({"items": Vec::from_iter(items), "total": self.figures(&all)})
    }

    fn figures(&self, events: &[&Value]) -> Value {
        let views = Vec::from_iter(events.iter().filter(|event| event.get("DurationSeconds").is_some()));
        let viewer = |view: &Value| {
            ["UserId", "SessionId", "PropertyObjectViewId"]
                .iter()
                .find_map(|name| view[name].as_str()?.parse().ok())
        };
        let mut viewers = BTreeSet::<Uuid>::from_iter(views.iter().filter_map(|view| viewer(view)));
        viewers.retain(|viewer| !self.erased.contains(viewer));
        json!({
            "views": views.len(),
            "viewers": viewers.len(),
            "totalDurationSeconds": views.iter().fold(0.0, |sum, view| sum + view["DurationSeconds"].as_f64().unwrap()),
            "selections": events.len() - views.len(),
        })
    }
}
