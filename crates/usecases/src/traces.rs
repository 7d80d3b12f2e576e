//! W3C trace context, from a request through the outbox to the consumers.
//!
//! Without an exporter no span is recorded, and a caller's context is still passed on.

use std::collections::HashMap;
use std::time::SystemTime;

use opentelemetry::trace::{FutureExt, Span, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue, global};

use crate::consuming::{Consumer, Record};

const TRACER: &str = "pin-engagement";
const HEADERS: [&str; 2] = ["traceparent", "tracestate"];
/// A backlog is not worth a span for every record.
const SPANS_A_BATCH: usize = 200;

fn parent<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Context {
    let headers: HashMap<String, String> =
        HEADERS.into_iter().filter_map(|name| Some((name.into(), header(name)?.into()))).collect();
    global::get_text_map_propagator(|propagator| propagator.extract_with_context(&Context::new(), &headers))
}

/// The span of one HTTP request.
pub struct RequestSpan(Context);

impl RequestSpan {
    pub fn begin<'a>(header: impl Fn(&str) -> Option<&'a str>) -> Self {
        let (tracer, parent) = (global::tracer(TRACER), parent(header));
        Self(parent.with_span(
            tracer.span_builder("request").with_kind(SpanKind::Server).start_with_context(&tracer, &parent),
        ))
    }

    /// Events that `work` puts into the outbox belong to this trace.
    pub async fn around<T>(&self, work: impl Future<Output = T>) -> T {
        work.with_context(self.0.clone()).await
    }

    pub fn end(self, operation: &'static str, status: u16) {
        let span = self.0.span();
        span.update_name(operation);
        span.set_attribute(KeyValue::new("http.response.status_code", i64::from(status)));
        if status >= 500 {
            span.set_status(Status::error(""));
        }
        span.end();
    }
}

/// The headers that carry the current trace, if there is one.
pub(crate) fn headers() -> impl Iterator<Item = (String, String)> {
    let mut headers = HashMap::new();
    global::get_text_map_propagator(|propagator| propagator.inject(&mut headers));
    headers.into_iter().filter(|(_, value)| !value.is_empty())
}

/// Records a span for the traced records of a batch that has been committed.
pub(crate) fn consumed(consumer: Consumer, records: &[Record], began: SystemTime) {
    let tracer = global::tracer(TRACER);
    for record in records.iter().filter(|record| header(record, HEADERS[0]).is_some()).take(SPANS_A_BATCH) {
        let attributes = [
            KeyValue::new("messaging.system", "kafka"),
            KeyValue::new("messaging.destination.name", record.partition.topic.clone()),
            KeyValue::new("messaging.destination.partition.id", record.partition.index.to_string()),
            KeyValue::new("messaging.kafka.offset", record.offset),
        ];
        let span = tracer.span_builder(format!("consume {}", consumer.name())).with_kind(SpanKind::Consumer);
        let span = span.with_start_time(began).with_attributes(attributes);
        span.start_with_context(&tracer, &parent(|name| header(record, name))).end();
    }
}

fn header<'a>(record: &'a Record, name: &str) -> Option<&'a str> {
    str::from_utf8(record.headers.iter().find(|header| header.name == name.as_bytes())?.value.as_ref()?).ok()
}
