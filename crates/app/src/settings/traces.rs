use std::time::Duration;

use anyhow::Result;
use clap::Args;
use opentelemetry::global;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use secrecy::SecretString;

use super::http::url;

#[derive(Args)]
#[command(next_help_heading = "Traces")]
pub(crate) struct TraceSettings {
    /// A collector that takes OTLP over HTTP, such as http://localhost:4318
    #[arg(long, env = "PIN_OTLP_ENDPOINT", hide_env_values = true, value_name = "URL")]
    otlp_endpoint: Option<SecretString>,
}

/// Exports from a thread of its own, and drops spans when its queue is full. Dropping it sends the rest.
pub(crate) struct Export(SdkTracerProvider);

impl TraceSettings {
    pub(crate) fn start(&self) -> Result<Option<Export>> {
        global::set_text_map_propagator(TraceContextPropagator::new());
        let Some(url) = url("PIN_OTLP_ENDPOINT", self.otlp_endpoint.as_ref())? else { return Ok(None) };
        let endpoint =
            format!("{}/v1/traces", url.as_str().trim_end_matches('/').trim_end_matches("/v1/traces"));
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(SpanExporter::builder().with_http().with_endpoint(endpoint).build()?)
            .with_resource(Resource::builder().with_service_name(env!("CARGO_PKG_NAME")).build())
            .build();
        global::set_tracer_provider(provider.clone());
        Ok(Some(Export(provider)))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        // A collector that is away is no reason to miss the deadline for stopping.
        _ = self.0.shutdown_with_timeout(Duration::from_secs(1));
    }
}
