//! The middleware that traces and counts every API request, and keeps its answer out of caches.

use std::sync::Arc;
use std::time::Instant;

use poem::http::HeaderValue;
use poem::http::header::CACHE_CONTROL;
use poem::{Endpoint, IntoResponse, Request, Response};
use poem_openapi::OperationId;
use telemetry::metrics::{METRICS, RequestLabels};
use telemetry::traces::RequestSpan;

use crate::problem::Problem;
use crate::route_errors;

const NO_OPERATION: &str = "other";

/// Calls `routes`, and records a span and metrics. An error is first turned into a problem document,
/// so the recorded status is the one that the client gets.
///
/// The label is the id of the OpenAPI operation. The path cannot be a label, because callers could
/// then create any number of time series.
pub(crate) async fn instrument(routes: Arc<impl Endpoint>, request: Request) -> poem::Result<Response> {
    let began = Instant::now();
    let span = RequestSpan::begin(|name| request.header(name));

    let result = span.around(routes.call(request)).await.map(IntoResponse::into_response);
    let operation = operation_label(&result);
    let mut response = result.unwrap_or_else(|error| {
        let problem = Problem::from_poem_error(&error);
        debug_assert!(
            operation == NO_OPERATION || route_errors::is_listed(operation, &problem),
            "route_errors.rs must list {} for {operation}",
            problem.code
        );
        problem.into_response()
    });
    // A cache would go on answering for a link that has been withdrawn. Only the static files have another rule.
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));

    let status = response.status().as_u16();
    span.end(operation, status);
    METRICS.http_requests.get_or_create(&RequestLabels { operation, status }).inc();
    let seconds = began.elapsed().as_secs_f64();
    METRICS.http_seconds.get_or_create(&[("operation", operation)]).observe(seconds);

    Ok(response)
}

fn operation_label(result: &poem::Result<Response>) -> &'static str {
    let operation_id = match result {
        Ok(response) => response.data::<OperationId>(),
        Err(error) => error.data::<OperationId>(),
    };
    match operation_id {
        Some(OperationId(id)) => id,
        None => NO_OPERATION,
    }
}
