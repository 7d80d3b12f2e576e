//! The health and metrics endpoints. They need no token, so they have their own listener.

use std::sync::Arc;

use messaging::health::Readiness;
use poem::endpoint::make_sync;
use poem::http::StatusCode;
use poem::web::Data;
use poem::{Endpoint, EndpointExt, IntoResponse, Route, get, handler};
use telemetry::Gauge;
use telemetry::metrics::METRICS;
use usecases::status::StatusReader;

use crate::problem::{ApiResult, Problem};

const OPENMETRICS_CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn admin(readiness: Readiness, status: Arc<StatusReader>) -> impl Endpoint + 'static {
    let health = readiness.health.clone();
    let live = make_sync(|_request| "live\n");
    let metrics = make_sync(move |_request| {
        let mut current = status.gauges();
        current.push(health.gauge());
        current.push(Gauge::labelled(
            "build_info",
            "The release that runs",
            "version",
            [(kernel::VERSION, 1)],
        ));
        METRICS.render(current).with_content_type(OPENMETRICS_CONTENT_TYPE)
    });

    Route::new()
        .at("/health/live", get(live))
        .at("/health/ready", get(ready))
        .at("/metrics", get(metrics))
        .data(Arc::new(readiness))
        .catch_all_error(|error| async move { Problem::from_poem_error(&error) })
}

#[handler]
async fn ready(Data(readiness): Data<&Arc<Readiness>>) -> ApiResult<String> {
    match readiness.check().await {
        Ok(warnings) => {
            Ok(warnings.iter().fold("ready\n".into(), |text, warning| format!("{text}warning: {warning}\n")))
        }
        Err(reason) => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "NOT_READY", reason)),
    }
}
