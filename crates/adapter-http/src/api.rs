//! The API put together.

use std::sync::Arc;

use domain_views::CounterReader;
use poem::middleware::CatchPanic;
use poem::{Endpoint, EndpointExt, Route};
use poem_openapi::{OpenApi, OpenApiService};

use crate::auth::{Gate, Verifier};
use crate::problem::Problem;
use crate::{middleware, routes};

/// What the routes need. Each handler takes only its own part.
pub struct Api {
    pub verifier: Verifier,
    pub counters: Arc<dyn CounterReader>,
}

fn service() -> OpenApiService<impl OpenApi, ()> {
    let routes = routes::counters::Routes;
    OpenApiService::new(routes, "pin-engagement", "1")
        .description("View counters and selections of a real-estate platform.")
}

/// The OpenAPI document.
pub fn openapi_json() -> String {
    service().spec()
}

impl Api {
    pub fn endpoint(self) -> impl Endpoint + 'static {
        let service = service();
        Route::new()
            .at("/openapi.json", service.spec_endpoint())
            .nest("/docs", service.swagger_ui())
            .nest("/", service)
            .data(Arc::new(Gate { verifier: self.verifier }))
            .data(self.counters)
            .with(CatchPanic::new().with_handler(|_| Problem::internal()))
            .around(middleware::answer)
    }
}
