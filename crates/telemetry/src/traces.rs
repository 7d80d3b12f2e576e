//! W3C trace context, from a request through the outbox to the consumers.
//!
//! Without an exporter no span is recorded, but a caller's context is still passed on.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use opentelemetry::trace::{FutureExt, Span, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue, global};
use opentelemetry_otlp::{ExporterBuildError, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;

const TRACER: &str = "pin-engagement";
/// A request or a record belongs to a trace if it has this header.
pub const TRACEPARENT: &str = "traceparent";
const TRACESTATE: &str = "tracestate";

/// `header` gives the value of a header of the request or record, by its name.
fn parent_context<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Context {
    let headers: HashMap<String, String> = [TRACEPARENT, TRACESTATE]
        .into_iter()
        .filter_map(|name| Some((name.into(), header(name)?.into())))
        .collect();
    global::get_text_map_propagator(|propagator| propagator.extract_with_context(&Context::new(), &headers))
}

/// The span of one HTTP request.
pub struct RequestSpan {
    context: Context,
}

impl RequestSpan {
    pub fn begin<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Self {
        let tracer = global::tracer(TRACER);
        let parent = parent_context(header);
        let span =
            tracer.span_builder("request").with_kind(SpanKind::Server).start_with_context(&tracer, &parent);
        Self { context: parent.with_span(span) }
    }

    /// Runs `work` inside the span, so the events that it puts into the outbox belong to this trace.
    pub async fn around<T>(&self, work: impl Future<Output = T>) -> T {
        work.with_context(self.context.clone()).await
    }

    pub fn end(self, operation: &'static str, status: u16) {
        let span = self.context.span();
        span.update_name(operation);
        span.set_attribute(KeyValue::new("http.response.status_code", i64::from(status)));
        if status >= 500 {
            span.set_status(Status::error(""));
        }
        span.end();
    }
}

/// The trace of a request, for work that another task does on its behalf.
pub struct TraceContext(Context);

impl TraceContext {
    pub fn current() -> Self {
        Self(Context::current())
    }

    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.0.clone().attach();
        work()
    }
}

/// The headers that carry the current trace. There are none outside a trace.
pub fn current_headers() -> impl Iterator<Item = (String, String)> {
    let mut headers = HashMap::new();
    global::get_text_map_propagator(|propagator| propagator.inject(&mut headers));
    headers.into_iter().filter(|(_, value)| !value.is_empty())
}

/// The span of one record that a consumer has committed.
pub struct ConsumerSpan {
    pub consumer: &'static str,
    pub topic: Arc<str>,
    pub partition: i32,
    pub offset: i64,
    pub began: SystemTime,
}

impl ConsumerSpan {
    /// Records the span as ending now, in the trace that the record's headers name.
    pub fn end<'a>(self, header: impl Fn(&str) -> Option<&'a str>) {
        let tracer = global::tracer(TRACER);
        let attributes = [
            KeyValue::new("messaging.system", "kafka"),
            KeyValue::new("messaging.destination.name", self.topic),
            KeyValue::new("messaging.destination.partition.id", self.partition.to_string()),
            KeyValue::new("messaging.kafka.offset", self.offset),
        ];
        tracer
            .span_builder(format!("consume {}", self.consumer))
            .with_kind(SpanKind::Consumer)
            .with_start_time(self.began)
            .with_attributes(attributes)
            .start_with_context(&tracer, &parent_context(header))
            .end();
    }
}

/// Exports spans from its own thread, and discards spans when its queue is full. When this value is
/// dropped, it sends the spans that are still in the queue.
pub struct TraceExporter(SdkTracerProvider);

/// Passes trace context on from now on, and exports spans if there is a collector.
pub fn start(collector_url: Option<&str>) -> Result<Option<TraceExporter>, ExporterBuildError> {
    global::set_text_map_propagator(TraceContextPropagator::new());
    let Some(url) = collector_url else { return Ok(None) };
    let base_url = url.trim_end_matches('/').trim_end_matches("/v1/traces");
    let exporter =
        SpanExporter::builder().with_http().with_endpoint(format!("{base_url}/v1/traces")).build()?;
    let resource = Resource::builder().with_service_name(TRACER).build();
    let provider = SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build();
    global::set_tracer_provider(provider.clone());
    Ok(Some(TraceExporter(provider)))
}

impl Drop for TraceExporter {
    fn drop(&mut self) {
        // The process must stop in time even if the collector is unreachable.
        _ = self.0.shutdown_with_timeout(std::time::Duration::from_secs(1));
    }
}
