//! Builds the API from its routes and middleware.

use std::sync::Arc;
use std::time::Duration;

use domain_feeds::Feeds;
use domain_views::{CounterReader, UserViews};
use messaging::dead_letters::DeadLetters;
use poem::endpoint::make_sync;
use poem::http::Extensions;
use poem::middleware::CatchPanic;
use poem::web::Html;
use poem::{Endpoint, EndpointExt, get};
use poem_openapi::{OpenApi, OpenApiService};
use usecases::dev_stats::DevStats;
use usecases::leads::Leads;
use usecases::links::Links;
use usecases::personal_data::PersonalData;
use usecases::popularity::Popularity;
use usecases::roles::DisabledRoles;
use usecases::selections::Selections;
use usecases::status::StatusReader;
use usecases::tracking::Tracker;

use crate::auth::{AuthContext, RateLimiter, TokenVerifier};
use crate::problem::Problem;
use crate::routes::{
    counters, dev_stats, feeds, leads, link_uses, link_visits, ops, personal_data, popularity, selections,
    tracking, user_views,
};
use crate::{Origin, TrustedProxies, body_limit, cors, middleware, static_files};

/// The dependencies of all routes. Each handler extracts only the ones that it uses.
pub struct Api {
    pub verifier: TokenVerifier,
    /// The rate limit on each caller's writes.
    pub write_limit: RateLimiter,
    /// Whether the tracking routes work without a token.
    pub admits_anonymous: bool,
    pub proxies: TrustedProxies,
    pub disabled_roles: DisabledRoles,
    /// The origins that CORS allows.
    pub cors_origins: Vec<Origin>,
    pub max_body_bytes: u64,
    pub idle_timeout: Duration,
    pub serves_demo_page: bool,
    /// It can only read (INV-LVS-006).
    pub counters: Arc<dyn CounterReader>,
    pub popularity: Popularity,
    pub tracker: Tracker,
    pub user_views: Arc<dyn UserViews>,
    pub selections: Selections,
    pub links: Links,
    pub leads: Leads,
    pub feeds: Arc<dyn Feeds>,
    /// It is `None` without a ClickHouse.
    pub dev_stats: Option<DevStats>,
    pub personal_data: PersonalData,
    pub status_reader: Arc<StatusReader>,
    pub dead_letters: Arc<dyn DeadLetters>,
}

fn openapi_service() -> OpenApiService<impl OpenApi, ()> {
    let routes = (
        counters::Routes,
        popularity::Routes,
        tracking::Routes,
        user_views::Routes,
        selections::owner::Routes,
        selections::links::Routes,
        selections::internal::Routes,
        link_uses::Routes,
        leads::Routes,
        link_visits::Routes,
        feeds::Routes,
        dev_stats::Routes,
        personal_data::Routes,
        ops::Routes,
    );
    OpenApiService::new(routes, "pin-engagement", "1")
        .description("View counters and selections of a real-estate platform.")
}

/// Returns the OpenAPI document.
pub fn openapi_json() -> String {
    openapi_service().spec()
}

fn docs_page() -> String {
    // The server is relative to the page, so that requests work under a path prefix.
    let page = openapi_service().server(".").swagger_ui_html();
    let head = r#"<meta name="viewport" content="width=device-width"><title>pin-engagement API<"#;
    page.replacen("<title>Swagger UI<", head, 1)
}

impl Api {
    pub fn endpoint(self) -> impl Endpoint + 'static {
        let service = openapi_service();
        let docs_page = docs_page();
        let routes = static_files::routes(self.serves_demo_page)
            .at("/openapi.json", service.spec_endpoint())
            .at("/docs", get(make_sync(move |_| Html(docs_page.clone()))))
            .nest("/", service);

        let auth_context = AuthContext {
            verifier: self.verifier,
            write_limit: self.write_limit,
            opening_limit: RateLimiter::for_openings(),
            admits_anonymous: self.admits_anonymous,
            proxies: self.proxies,
            disabled_roles: self.disabled_roles,
        };
        let mut dependencies = Extensions::new();
        dependencies.insert(Arc::new(auth_context));
        dependencies.insert(self.counters);
        dependencies.insert(Arc::new(self.popularity));
        dependencies.insert(Arc::new(self.tracker));
        dependencies.insert(self.user_views);
        dependencies.insert(Arc::new(self.selections));
        dependencies.insert(Arc::new(self.links));
        dependencies.insert(Arc::new(self.leads));
        dependencies.insert(self.feeds);
        dependencies.insert(self.dev_stats.map(Arc::new));
        dependencies.insert(Arc::new(self.personal_data));
        dependencies.insert(self.status_reader);
        dependencies.insert(self.dead_letters);

        // Each middleware wraps the ones before it, so a request meets the last one first.
        let with_middleware = routes
            .around(move |routes, mut request| {
                // poem's `data` would add a layer for each of them, and every layer copies the request.
                request.extensions_mut().clone_from(&dependencies);
                body_limit::enforce(routes, request, self.max_body_bytes, self.idle_timeout)
            })
            .with(CatchPanic::new().with_handler(|_panic| Problem::internal()))
            .around(middleware::instrument);
        cors::allow(self.cors_origins, with_middleware)
    }
}
