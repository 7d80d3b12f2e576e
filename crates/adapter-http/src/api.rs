//! Builds the API from its routes and middleware.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain_feeds::Feeds;
use domain_views::{CounterReader, UserViews};
use messaging::dead_letters::DeadLetters;
use poem::endpoint::{BoxEndpoint, make, make_sync};
use poem::http::Method;
use poem::middleware::CatchPanic;
use poem::web::Html;
use poem::{Endpoint, EndpointExt, IntoEndpoint, get};
use poem_openapi::registry::{MetaApi, Registry};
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
use crate::{Origin, TrustedProxies, body_limit, cors, middleware, route_errors, static_files};

/// The dependencies of all routes.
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
    pub popularity: Arc<Popularity>,
    pub tracker: Arc<Tracker>,
    pub user_views: Arc<dyn UserViews>,
    pub selections: Arc<Selections>,
    pub links: Arc<Links>,
    pub leads: Arc<Leads>,
    pub feeds: Arc<dyn Feeds>,
    /// It is `None` without a ClickHouse.
    pub dev_stats: Option<Arc<DevStats>>,
    pub personal_data: Arc<PersonalData>,
    pub status_reader: Arc<StatusReader>,
    pub dead_letters: Arc<dyn DeadLetters>,
}

/// Routes that can be described without their dependencies.
struct Described<Routes>(Option<Routes>);

impl<Routes: OpenApi> OpenApi for Described<Routes> {
    fn meta() -> Vec<MetaApi> {
        let mut groups = Routes::meta();
        let paths = groups.iter_mut().flat_map(|group| &mut group.paths);
        for route in paths.flat_map(|path| &mut path.operations) {
            let errors = route_errors::responses(route);
            route.responses.responses.extend(errors);
        }
        groups
    }

    fn register(registry: &mut Registry) {
        Routes::register(registry);
    }

    fn add_routes(self, table: &mut HashMap<String, HashMap<Method, BoxEndpoint<'static>>>) {
        self.0.into_iter().for_each(|routes| routes.add_routes(table));
    }
}

fn openapi_service(api: Option<&Api>) -> OpenApiService<impl OpenApi + use<>, ()> {
    let routes = api.map(|api| {
        (
            counters::Routes { counters: api.counters.clone() },
            popularity::Routes { popularity: api.popularity.clone() },
            tracking::Routes { tracker: api.tracker.clone() },
            user_views::Routes { views: api.user_views.clone() },
            selections::owner::Routes { selections: api.selections.clone() },
            selections::links::Routes { selections: api.selections.clone() },
            selections::internal::Routes { selections: api.selections.clone() },
            link_uses::Routes { links: api.links.clone() },
            leads::Routes { leads: api.leads.clone() },
            link_visits::Routes { links: api.links.clone() },
            feeds::Routes { feeds: api.feeds.clone() },
            dev_stats::Routes { dev_stats: api.dev_stats.clone(), popularity: api.popularity.clone() },
            personal_data::Routes { personal_data: api.personal_data.clone() },
            ops::Routes { status_reader: api.status_reader.clone(), letters: api.dead_letters.clone() },
        )
    });
    OpenApiService::new(Described(routes), "pin-engagement", kernel::VERSION)
        .description("View counters and selections of a real-estate platform.")
}

/// Returns the OpenAPI document.
pub fn openapi_json() -> String {
    openapi_service(None).spec()
}

fn docs_page() -> String {
    // The server is relative to the page, so that requests work under a path prefix.
    let page = openapi_service(None).server(".").swagger_ui_html();
    // On a phone, the description of a group of routes needs a line of its own.
    let head = r#"<meta name="viewport" content="width=device-width">
        <style>@media (max-width: 34rem) { .opblock-tag { flex-wrap: wrap; font-size: 1rem !important }
            .opblock-tag > small { order: 1; min-width: 100% } }</style>
        <title>pin-engagement API<"#;
    page.replacen("<title>Swagger UI<", head, 1)
}

impl Api {
    pub fn endpoint(self) -> impl Endpoint + 'static {
        let service = openapi_service(Some(&self));
        let docs_page = docs_page();
        let pages = static_files::routes(self.serves_demo_page)
            .at("/openapi.json", service.spec_endpoint())
            .at("/docs", get(make_sync(move |_| Html(docs_page.clone()))));
        let routes = Arc::new((service.into_endpoint(), pages.boxed()));

        let auth_context = Arc::new(AuthContext {
            verifier: self.verifier,
            write_limit: self.write_limit,
            opening_limit: RateLimiter::for_openings(),
            admits_anonymous: self.admits_anonymous,
            proxies: self.proxies,
            disabled_roles: self.disabled_roles,
        });
        let endpoint = make(move |mut request| {
            request.set_data(auth_context.clone());
            let routes = routes.clone();
            async move {
                let (operations, pages) = &*routes;
                let request = body_limit::enforce(request, self.max_body_bytes, self.idle_timeout).await?;
                // Nesting one router in the other would parse and match each path twice.
                let router = if request.uri().path().starts_with("/api/") { operations } else { pages };
                router.call(request).await
            }
        });

        // Each middleware wraps the ones before it, so a request meets the last one first.
        let with_middleware = endpoint
            .with(CatchPanic::new().with_handler(|_panic| Problem::internal()))
            .around(middleware::instrument);
        cors::allow(self.cors_origins, with_middleware)
    }
}
