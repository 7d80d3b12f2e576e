use contracts::{Fields, scalar};
use domain_views::{AdjustmentRequest, ObjectId, RecountError, ViewFilter, ViewId, ViewSource, Viewers};
use futures_util::stream;
use serde::Serialize;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{Adjuster, AdjustmentReport};
use crate::files::FileRows;
use crate::recount::{Sources, ViewTopic};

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
    pub async fn void(&self, void: Void) -> Result<AdjustmentReport, RecountError> {
        let mut read = Sources::default();
        let mut filter =
            ViewFilter { objects: void.objects, from: void.from, until: void.until, ..ViewFilter::default() };
        if !void.views.is_empty() {
            filter.id_lists.push(Box::pin(stream::iter([Ok(void.views)])));
        }
        filter.id_lists.extend(void.file.map(|file| file.values(self.progress)));
        if let Some(ViewersOnTopic { viewers, topic }) = &void.viewers {
            let views = topic.views(|fields| source_of(viewers, fields), &mut read, self.progress);
            filter.viewers = Some((viewers.clone(), views));
        }
        let report = self.decide(AdjustmentRequest::Void(filter), false).await?;
        let viewer_search = void.viewers.map(|_| ViewerSearch {
            topic_records: read.topic_records,
            deleted_from_topic: read.deleted_from_topic,
        });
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
