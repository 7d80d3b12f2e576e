//! The rows of the tables, and their conversion from and to the domain's types.

use std::borrow::Cow;

use clickhouse::Row;
use clickhouse::serde::time::datetime64::micros;
use clickhouse::serde::uuid as id;
use domain_dev_stats::{
    FactStatus, ImportedPlacement, ItemFact, Placement, StoredView, ViewFact, ViewStatus,
};
use kernel::ViewValues;
use serde::{Deserialize, Serialize};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

#[derive(Row, Serialize, Deserialize)]
pub(crate) struct ViewRow {
    #[serde(with = "id")]
    property_object_id: Uuid,
    #[serde(with = "micros")]
    last_activity_at: OffsetDateTime,
    #[serde(with = "id")]
    id: Uuid,
    duration_microseconds: i64,
    #[serde(with = "id")]
    viewer_id: Uuid,
    #[serde(with = "id")]
    session_id: Uuid,
    precedence: i64,
    #[serde(with = "micros")]
    known_erasure_at: OffsetDateTime,
}

impl From<&ViewFact> for ViewRow {
    fn from(&ViewFact { view, viewer, session, precedence, known_erasure }: &ViewFact) -> Self {
        Self {
            property_object_id: view.object.uuid(),
            last_activity_at: view.last_activity_at,
            id: view.id.uuid(),
            duration_microseconds: microseconds(view),
            viewer_id: viewer.unwrap_or_default(),
            session_id: session.unwrap_or_default(),
            precedence,
            known_erasure_at: known_erasure.unwrap_or(OffsetDateTime::UNIX_EPOCH),
        }
    }
}

impl From<ViewRow> for ViewFact {
    fn from(row: ViewRow) -> Self {
        let view = values(row.id, row.property_object_id, row.last_activity_at, row.duration_microseconds);
        Self {
            view,
            viewer: unless_nil(row.viewer_id),
            session: unless_nil(row.session_id),
            precedence: row.precedence,
            known_erasure: Some(row.known_erasure_at).filter(|&time| time != OffsetDateTime::UNIX_EPOCH),
        }
    }
}

#[derive(Row, Serialize, Deserialize)]
pub(crate) struct StatusRow {
    #[serde(with = "id")]
    property_object_id: Uuid,
    #[serde(with = "micros")]
    last_activity_at: OffsetDateTime,
    #[serde(with = "id")]
    id: Uuid,
    duration_microseconds: i64,
    standing: Cow<'static, str>,
    #[serde(with = "id")]
    amended_object_id: Uuid,
    #[serde(with = "micros")]
    amended_at: OffsetDateTime,
    amended_microseconds: i64,
    /// `stored_views.sql` gives zero for a fact.
    version: i64,
}

impl StatusRow {
    pub(crate) fn new(&FactStatus { counted, status }: &FactStatus, read_at: OffsetDateTime) -> Self {
        let (name, amended) = match status {
            ViewStatus::Counted => ("counted", counted),
            ViewStatus::Void => ("void", counted),
            ViewStatus::Amended(values) => ("amended", values),
            ViewStatus::Replaced => ("replaced", counted),
            ViewStatus::Lost => ("lost", counted),
        };
        Self {
            property_object_id: counted.object.uuid(),
            last_activity_at: counted.last_activity_at,
            id: counted.id.uuid(),
            duration_microseconds: microseconds(counted),
            standing: name.into(),
            amended_object_id: amended.object.uuid(),
            amended_at: amended.last_activity_at,
            amended_microseconds: microseconds(amended),
            version: unix_microseconds(read_at),
        }
    }
}

impl From<StatusRow> for StoredView {
    fn from(row: StatusRow) -> Self {
        let status = match &*row.standing {
            "counted" => ViewStatus::Counted,
            "void" => ViewStatus::Void,
            "amended" => ViewStatus::Amended(values(
                row.id,
                row.amended_object_id,
                row.amended_at,
                row.amended_microseconds,
            )),
            "lost" => ViewStatus::Lost,
            _ => ViewStatus::Replaced,
        };
        let counted = values(row.id, row.property_object_id, row.last_activity_at, row.duration_microseconds);
        Self { counted, has_fact: row.version == 0, status }
    }
}

#[derive(Row, Serialize)]
pub(crate) struct ItemRow {
    #[serde(with = "id")]
    property_object_id: Uuid,
    #[serde(with = "id")]
    selection_item_id: Uuid,
    #[serde(with = "micros")]
    added_at: OffsetDateTime,
    precedence: i64,
}

impl From<&ItemFact> for ItemRow {
    fn from(&ItemFact { item, object, added_at }: &ItemFact) -> Self {
        let precedence = i64::MAX - added_at.unix_timestamp();
        Self { property_object_id: object, selection_item_id: item, added_at, precedence }
    }
}

#[derive(Row, Serialize, Deserialize)]
pub(crate) struct PlacementRow {
    #[serde(with = "id")]
    property_object_id: Uuid,
    #[serde(with = "id")]
    project_id: Uuid,
    #[serde(with = "id")]
    building_id: Uuid,
    #[serde(with = "id")]
    layout_id: Uuid,
    #[serde(with = "micros")]
    imported_at: OffsetDateTime,
}

impl From<&ImportedPlacement> for PlacementRow {
    fn from(&ImportedPlacement { placement, imported_at }: &ImportedPlacement) -> Self {
        let Placement { object, project, building, layout } = placement;
        Self {
            property_object_id: object,
            project_id: project,
            building_id: building,
            layout_id: layout,
            imported_at,
        }
    }
}

impl From<PlacementRow> for ImportedPlacement {
    fn from(row: PlacementRow) -> Self {
        let placement = Placement {
            object: row.property_object_id,
            project: row.project_id,
            building: row.building_id,
            layout: row.layout_id,
        };
        Self { placement, imported_at: row.imported_at }
    }
}

pub(crate) fn unless_nil(id: Uuid) -> Option<Uuid> {
    (!id.is_nil()).then_some(id)
}

pub(crate) fn unix_microseconds(time: OffsetDateTime) -> i64 {
    (time - OffsetDateTime::UNIX_EPOCH).whole_microseconds() as i64
}

fn values(id: Uuid, object: Uuid, last_activity_at: OffsetDateTime, microseconds: i64) -> ViewValues {
    ViewValues {
        id: id.into(),
        object: object.into(),
        last_activity_at,
        duration: Duration::microseconds(microseconds),
    }
}

fn microseconds(values: ViewValues) -> i64 {
    values.duration.whole_microseconds() as i64
}
