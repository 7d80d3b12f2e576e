//! The read-only routes that the console calls.

use std::sync::Arc;

use kernel::Cursor;
use messaging::dead_letters::{DeadLetters, Letter, LetterDetails, LetterFilter};
use poem::http::StatusCode;
use poem_openapi::OpenApi;
use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Json;
use time::OffsetDateTime;
use usecases::catalogue::{self, EventDescription};
use usecases::status::{Status, StatusReader};
use uuid::Uuid;

use super::Tag;
use crate::auth::Auth;
use crate::auth::rules::CanReadOps;
use crate::problem::{ApiResult, Problem};
use crate::wire::{Items, Listing, Paged, Report};

const LETTERS: Listing = Listing("letters");

fn parse_consumer_name(status_reader: &StatusReader, name: &str) -> ApiResult<&'static str> {
    let known_names: Vec<_> = status_reader.lag.consumers.iter().map(|consumer| consumer.name).collect();
    match known_names.iter().find(|&&known_name| known_name == name) {
        Some(known_name) => Ok(known_name),
        None => Err(Problem::invalid(format!("consumer: it must be one of {}", known_names.join(", ")))),
    }
}

/// Dead letters are sorted by id alone, so the other fields of the cursor are placeholders.
fn letter_cursor(letter: &Letter) -> Cursor {
    Cursor { at: OffsetDateTime::UNIX_EPOCH, number: letter.id, id: Uuid::nil() }
}

pub(crate) struct Routes {
    pub(crate) status_reader: Arc<StatusReader>,
    pub(crate) letters: Arc<dyn DeadLetters>,
}

#[OpenApi(prefix_path = "/api/internal/ops", tag = "Tag::Operations")]
impl Routes {
    /// Lag, the outbox and open dead letters
    ///
    /// The status is 200 even while Kafka or PostgreSQL is unreachable. The body then says which one is.
    #[oai(path = "/status", method = "get", operation_id = "getStatus")]
    async fn status(&self, _auth: Auth<CanReadOps>) -> ApiResult<Json<Report<Status>>> {
        Ok(Json(Report(self.status_reader.read().await)))
    }

    /// The open dead letters, oldest first
    #[oai(path = "/dead-letters", method = "get", operation_id = "listDeadLetters")]
    async fn letters(
        &self,
        _auth: Auth<CanReadOps>,
        /// The name of a consumer role.
        Query(consumer): Query<Option<String>>,
        #[oai(validator(pattern = "^[A-Z0-9_]{1,100}$"))] Query(code): Query<Option<String>>,
        Query(cursor): Query<Option<String>>,
        Query(limit): Query<Option<i64>>,
    ) -> ApiResult<Json<Paged<Report<Letter>>>> {
        let consumer = consumer.map(|name| parse_consumer_name(&self.status_reader, &name)).transpose()?;
        let filter = LetterFilter { consumer, code, ..LetterFilter::default() };
        let page_request = LETTERS.page_request(cursor.as_deref(), limit)?;

        let after_id = page_request.after.map_or(0, |cursor| cursor.number);
        let max_rows = page_request.rows().unsigned_abs();
        let found = self.letters.list(&filter, after_id, max_rows).await?;

        let page = page_request.cut(found, letter_cursor);
        Ok(LETTERS.response(page))
    }

    /// One dead letter with its record
    #[oai(path = "/dead-letters/:id", method = "get", operation_id = "getDeadLetter")]
    async fn letter(
        &self,
        _auth: Auth<CanReadOps>,
        Path(id): Path<i64>,
    ) -> ApiResult<Json<Report<LetterDetails>>> {
        let Some(letter) = self.letters.find(id).await? else {
            let detail = "there is no such dead letter";
            return Err(Problem::new(StatusCode::NOT_FOUND, "DEAD_LETTER_NOT_FOUND", detail));
        };
        Ok(Json(Report(LetterDetails::from(letter))))
    }

    /// The event catalogue, including the rejected events
    #[oai(path = "/events", method = "get", operation_id = "listEvents")]
    async fn events(&self, _auth: Auth<CanReadOps>) -> ApiResult<Json<Items<Report<EventDescription>>>> {
        let items = catalogue::events().into_iter().map(Report).collect();
        Ok(Json(Items { items }))
    }
}
