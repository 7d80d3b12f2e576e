//! Limits the size of request bodies.
//!
//! poem has a middleware for this, but it responds with 411 to the chunked bodies that .NET sends.

use std::time::Duration;

use poem::http::StatusCode;
use poem::http::header::CONTENT_LENGTH;
use poem::{Body, Request};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::timeout;

use crate::problem::{ApiResult, Problem};

/// The longest that a client may take to send the body.
const MAX_READ_TIME: Duration = Duration::from_secs(30);
/// How long we go on reading a body that we have refused.
const DISCARD_TIMEOUT: Duration = Duration::from_secs(1);

/// Reads the body into memory. A body of more than `max_bytes` gets 413.
pub(crate) async fn enforce(
    mut request: Request,
    max_bytes: u64,
    idle_timeout: Duration,
) -> ApiResult<Request> {
    let body = request.take_body();
    if !body.is_empty() {
        let content_length = request.header(CONTENT_LENGTH).and_then(|length| length.parse().ok());
        let bytes = read_body(body, content_length, max_bytes, MAX_READ_TIME.min(idle_timeout)).await?;
        request.set_body(bytes);
    }
    Ok(request)
}

async fn read_body(
    body: Body,
    content_length: Option<u64>,
    max_bytes: u64,
    read_time: Duration,
) -> ApiResult<Vec<u8>> {
    let mut reader = body.into_async_read();
    if content_length.is_some_and(|length| length > max_bytes) {
        discard_in_background(reader);
        return Err(too_large(max_bytes));
    }

    // One extra byte is enough to show that the body is over the limit.
    let mut limited_reader = (&mut reader).take(max_bytes + 1);
    let mut bytes = Vec::new();
    let Ok(Ok(length)) = timeout(read_time, limited_reader.read_to_end(&mut bytes)).await else {
        return Err(Problem::invalid("body: it was cut off or took too long to arrive"));
    };

    if length as u64 > max_bytes {
        discard_in_background(reader);
        return Err(too_large(max_bytes));
    }
    Ok(bytes)
}

/// If we closed the connection while the client is still sending, the client would get a TCP reset
/// and lose our response.
fn discard_in_background(mut reader: impl AsyncRead + Unpin + Send + 'static) {
    tokio::spawn(async move {
        let mut sink = tokio::io::sink();
        timeout(DISCARD_TIMEOUT, tokio::io::copy(&mut reader, &mut sink)).await
    });
}

fn too_large(max_bytes: u64) -> Problem {
    let detail = format!("body: it is over the limit of {max_bytes} bytes");
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "PAYLOAD_TOO_LARGE", detail)
}
