//! The rows of the tables, and their conversion from and to the domain's types.

use clickhouse::Row;
use clickhouse::serde::time::datetime64::micros;
use clickhouse::serde::uuid as id;
use domain_dev_stats::{
    CountedView, ItemFact, LedgerView, Placement, Standing, StoredView, ViewFact, ViewValues,
};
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
            property_object_id: view.values.object,
            last_activity_at: view.values.last_activity_at,
            id: view.id,
            duration_microseconds: microseconds(view.values),
            viewer_id: viewer.unwrap_or_default(),
            session_id: session.unwrap_or_default(),
            precedence,
            known_erasure_at: known_erasure.unwrap_or(OffsetDateTime::UNIX_EPOCH),
        }
    }
}

impl From<ViewRow> for ViewFact {
    fn from(row: ViewRow) -> Self {
        let values = values(row.property_object_id, row.last_activity_at, row.duration_microseconds);
        Self {
            view: CountedView { id: row.id, values },
            viewer: Some(row.viewer_id).filter(|id| !id.is_nil()),
            session: Some(row.session_id).filter(|id| !id.is_nil()),
            precedence: row.precedence,
            known_erasure: Some(row.known_erasure_at).filter(|&time| time != OffsetDateTime::UNIX_EPOCH),
        }
    }
}

#[derive(Row, Serialize, Deserialize)]
pub(crate) struct StandingRow<'a> {
    #[serde(with = "id")]
    property_object_id: Uuid,
    #[serde(with = "micros")]
    last_activity_at: OffsetDateTime,
    #[serde(with = "id")]
    id: Uuid,
    duration_microseconds: i64,
    standing: &'a str,
    #[serde(with = "id")]
    amended_object_id: Uuid,
    #[serde(with = "micros")]
    amended_at: OffsetDateTime,
    amended_microseconds: i64,
    /// `stored_views.sql` gives zero if the view has a fact.
    version: i64,
}

impl StandingRow<'_> {
    pub(crate) fn new(&LedgerView { counted, standing }: &LedgerView, version: i64) -> Self {
        let (standing, amended) = match standing {
            Standing::Counted => ("counted", counted.values),
            Standing::Void => ("void", counted.values),
            Standing::Amended(values) => ("amended", values),
            Standing::Replaced => ("replaced", counted.values),
            Standing::Lost => ("lost", counted.values),
        };
        Self {
            property_object_id: counted.values.object,
            last_activity_at: counted.values.last_activity_at,
            id: counted.id,
            duration_microseconds: microseconds(counted.values),
            standing,
            amended_object_id: amended.object,
            amended_at: amended.last_activity_at,
            amended_microseconds: microseconds(amended),
            version,
        }
    }
}

impl From<StandingRow<'_>> for StoredView {
    fn from(row: StandingRow<'_>) -> Self {
        let standing = match row.standing {
            "counted" => Standing::Counted,
            "void" => Standing::Void,
            "amended" => {
                Standing::Amended(values(row.amended_object_id, row.amended_at, row.amended_microseconds))
            }
            "lost" => Standing::Lost,
            _ => Standing::Replaced,
        };
        let values = values(row.property_object_id, row.last_activity_at, row.duration_microseconds);
        Self { counted: CountedView { id: row.id, values }, has_fact: row.version == 0, standing }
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

#[derive(Row, Serialize)]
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

impl From<&(Placement, OffsetDateTime)> for PlacementRow {
    fn from(&(placement, imported_at): &(Placement, OffsetDateTime)) -> Self {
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

fn values(object: Uuid, last_activity_at: OffsetDateTime, microseconds: i64) -> ViewValues {
    ViewValues { object, last_activity_at, duration: Duration::microseconds(microseconds) }
}

fn microseconds(values: ViewValues) -> i64 {
    values.duration.whole_microseconds() as i64
}
