use contracts::{Fields, scalar};
use domain_views::{Decision, ObjectId, ViewFilter, ViewId, ViewSource, Viewers};
use serde::Serialize;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{Adjuster, AdjustmentError, AdjustmentReport};
use crate::files::FileRows;
use crate::recount::ViewTopic;

/// Which views to void. A view must meet every condition that is set.
#[derive(Default)]
pub struct Void {
    pub views: Vec<ViewId>,
    pub file: Option<FileRows<ViewId>>,
    pub viewers: Option<ViewersOnTopic>,
    pub objects: Vec<ObjectId>,
    pub from: Option<OffsetDateTime>,
    pub until: Option<OffsetDateTime>,
}

/// The ledger has no users or sessions, so we look for their views on the topic and among the raw views.
pub struct ViewersOnTopic {
    pub viewers: Viewers,
    pub topic: ViewTopic,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ViewerSearch {
    pub topic_records: u64,
    /// Offsets that Kafka has deleted from the start of the topic.
    pub deleted_from_topic: u64,
}

impl Adjuster<'_> {
    pub async fn void(&self, void: Void) -> Result<AdjustmentReport, AdjustmentError> {
        let mut run = self.begin().await?;
        let mut filter =
            ViewFilter { id_list_count: 0, objects: void.objects, from: void.from, until: void.until };
        if !void.views.is_empty() {
            run.stage_ids(filter.add_id_list(), &void.views).await?;
        }
        if let Some(mut file) = void.file {
            let list = filter.add_id_list();
            while let Some(ids) = file.next_values(self.progress)? {
                run.stage_ids(list, &ids).await?;
            }
        }
        let mut viewer_search = None;
        if let Some(ViewersOnTopic { viewers, topic }) = void.viewers {
            let read = topic.stage(&mut *run, |fields| source_of(&viewers, fields), self.progress).await?;
            run.stage_views_of(filter.add_id_list(), &viewers).await?;
            viewer_search = Some(ViewerSearch {
                topic_records: read.topic_records,
                deleted_from_topic: read.deleted_from_topic,
            });
        }
        let report = self.decide(run, Decision::Void(filter)).await?;
        Ok(AdjustmentReport { viewer_search, ..report })
    }
}

fn source_of(viewers: &Viewers, fields: &Fields<'_>) -> ViewSource {
    let names_them =
        is_among(fields, "UserId", &viewers.users) && is_among(fields, "SessionId", &viewers.sessions);
    if names_them { ViewSource::Viewer } else { ViewSource::Topic }
}

fn is_among<Id: From<Uuid> + PartialEq>(fields: &Fields<'_>, name: &str, ids: &[Id]) -> bool {
    ids.is_empty() || fields.get(name, scalar::id).is_ok_and(|id| ids.contains(&id.into()))
}
