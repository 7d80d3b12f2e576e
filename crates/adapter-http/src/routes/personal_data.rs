//! The routes that export and erase a person.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use kernel::Fault;
use poem::Body;
use poem_openapi::param::Path;
use poem_openapi::payload::{Binary, Json};
use poem_openapi::{ApiResponse, Object, OpenApi};
use usecases::personal_data::PersonalData;
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::CanHandlePersonalData;
use crate::problem::{ApiResult, Problem};

const ERASURE_DEADLINE: Duration = Duration::from_secs(4);

#[derive(ApiResponse)]
enum ExportResponse {
    /// One JSON document.
    #[oai(status = 200, actual_type = "Json<PersonalDataDocument>")]
    Document(Binary<Body>, #[oai(header = "Cache-Control")] String),
}

/// Beside `userId`, it has an array of objects for each kind of data that an erasure reports.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct PersonalDataDocument {
    user_id: Uuid,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct Erasure {
    /// How many rows this call has removed or emptied, for each kind of data.
    removed: BTreeMap<String, u64>,
    /// Whether ClickHouse may still hold the person. The erasure then reaches it later, without another request.
    clickhouse_pending: bool,
}

pub(crate) struct Routes {
    pub(crate) personal_data: Arc<PersonalData>,
}

#[OpenApi(prefix_path = "/api/internal/users", tag = "Tag::PersonalData")]
impl Routes {
    /// All that is held on a person
    #[oai(path = "/:userId/personal-data", method = "get", operation_id = "exportPersonalData")]
    async fn export(
        &self,
        _auth: Auth<CanHandlePersonalData>,
        #[oai(name = "userId")] Path(user): Path<Uuid>,
    ) -> ApiResult<ExportResponse> {
        let file = tokio::fs::File::from_std(self.personal_data.export(person(user)?).await?);
        Ok(ExportResponse::Document(Binary(Body::from_async_read(file)), "no-store".into()))
    }

    /// Erase a person
    ///
    /// It succeeds for an unknown person too. After a 503, repeat the request until it succeeds. An erasure that has
    /// begun is also finished without that.
    #[oai(path = "/:userId/personal-data", method = "delete", operation_id = "erasePersonalData")]
    async fn erase(
        &self,
        _auth: Auth<CanHandlePersonalData>,
        #[oai(name = "userId")] Path(user): Path<Uuid>,
    ) -> ApiResult<Json<Erasure>> {
        let deadline = Instant::now() + ERASURE_DEADLINE;
        let erasure = self.personal_data.erase(person(user)?, Some(deadline));
        let unfinished =
            |elapsed| Fault::failed("the erasure", "it is not finished yet; repeat the request", elapsed);
        let erased = tokio::time::timeout_at(deadline.into(), erasure).await.map_err(unfinished)??;
        let removed = erased.removed.into_iter().map(|(category, count)| (category.name().into(), count));
        Ok(Json(Erasure { removed: removed.collect(), clickhouse_pending: erased.is_pending }))
    }
}

/// The all-zero id is the owner of every erased snapshot, and not a person.
fn person(id: Uuid) -> ApiResult<Uuid> {
    if id.is_nil() { Err(Problem::invalid("userId: it is the all-zero id")) } else { Ok(id) }
}
