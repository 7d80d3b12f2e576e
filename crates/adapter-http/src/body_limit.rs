//! The limit on request bodies. poem's own answers 411 to the chunked bodies that .NET sends.

use std::sync::Arc;
use std::time::Duration;

use poem::http::StatusCode;
use poem::http::header::CONTENT_LENGTH;
use poem::{Endpoint, IntoResponse, Request, Response};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::problem::Problem;

const TIME_TO_SEND: Duration = Duration::from_secs(30);
const LINGER: Duration = Duration::from_secs(1);

/// Reads the body into memory, unless it has more than `limit` bytes.
pub(crate) async fn enforce(
    routes: Arc<impl Endpoint>,
    mut request: Request,
    limit: u64,
) -> poem::Result<Response> {
    let body = request.take_body();
    if !body.is_empty() {
        let (mut reader, mut bytes) = (body.into_async_read(), Vec::new());
        let announced = request.header(CONTENT_LENGTH).and_then(|length| length.parse().ok()).unwrap_or(0);
        if announced <= limit {
            let read = timeout(TIME_TO_SEND, (&mut reader).take(limit + 1).read_to_end(&mut bytes)).await;
            read.ok()
                .and_then(Result::ok)
                .ok_or_else(|| Problem::invalid("body: it did not arrive whole"))?;
        }
        if announced.max(bytes.len() as u64) > limit {
            // Closing on a client that is still sending would reset the connection, and lose our answer.
            tokio::spawn(async move {
                timeout(LINGER, tokio::io::copy(&mut reader, &mut tokio::io::sink())).await
            });
            let detail = format!("body: it is over the limit of {limit} bytes");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "PAYLOAD_TOO_LARGE", detail).into());
        }
        request.set_body(bytes);
    }
    routes.call(request).await.map(IntoResponse::into_response)
}
