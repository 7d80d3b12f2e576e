//! Serves the console, the page script and the demo's page, which are compiled into the binary.
//!
//! They contain no data, so they need no token.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use poem::endpoint::make_sync;
use poem::http::{StatusCode, header};
use poem::web::Redirect;
use poem::{Request, Response, Route, get};
use sha2::{Digest, Sha256};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

struct StaticFile {
    url_path: &'static str,
    content_type: &'static str,
    content: &'static str,
}

/// Embeds files from `web`. Each entry reads `URL path: file name as media type`.
macro_rules! static_files {
    ($($url_path:literal: $file_name:literal as $media_type:literal,)*) => {
        &[$(
            StaticFile {
                url_path: $url_path,
                content_type: concat!($media_type, "; charset=utf-8"),
                content: include_str!(concat!("../../../web/", $file_name)),
            }
        ),*]
    };
}

const CONSOLE: &[StaticFile] = static_files! {
    "/console": "console/index.html" as "text/html",
    "/console/vendor/morphdom.js": "console/vendor/morphdom.js" as "text/javascript",
    "/console/console.css": "console/console.css" as "text/css",
    "/console/icon.svg": "console/icon.svg" as "image/svg+xml",
    "/console/main.js": "console/main.js" as "text/javascript",
    "/console/api.js": "console/api.js" as "text/javascript",
    "/console/ages.js": "console/ages.js" as "text/javascript",
    "/console/dom.js": "console/dom.js" as "text/javascript",
    "/console/panel.js": "console/panel.js" as "text/javascript",
    "/console/verdict.js": "console/verdict.js" as "text/javascript",
    "/console/flow.js": "console/flow.js" as "text/javascript",
    "/console/letters.js": "console/letters.js" as "text/javascript",
    "/console/rankings.js": "console/rankings.js" as "text/javascript",
    "/console/look-up.js": "console/look-up.js" as "text/javascript",
    "/console/day-chart.js": "console/day-chart.js" as "text/javascript",
    "/console/format.js": "console/format.js" as "text/javascript",
    "/console/catalogue.js": "console/catalogue.js" as "text/javascript",
};

const PAGE_SCRIPT: &[StaticFile] = static_files! {
    "/track-view.js": "track-view.js" as "text/javascript",
};

const DEMO_PAGE: &[StaticFile] = static_files! {
    "/demo": "demo/index.html" as "text/html",
    "/demo/page.css": "demo/page.css" as "text/css",
    "/demo/page.js": "demo/page.js" as "text/javascript",
    "/demo/flat": "demo/flat.html" as "text/html",
    "/demo/flat.js": "demo/flat.js" as "text/javascript",
    "/demo/selection": "demo/selection.html" as "text/html",
    "/demo/selection.js": "demo/selection.js" as "text/javascript",
};

pub(crate) fn routes(serves_demo_page: bool) -> Route {
    let demo_page = if serves_demo_page { DEMO_PAGE } else { &[] };
    let mut routes = redirect_from_slash(Route::new(), "/docs");
    for file in [CONSOLE, PAGE_SCRIPT, demo_page].into_iter().flatten() {
        let etag = format!("\"{}\"", BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(file.content)));
        let endpoint = make_sync(move |request| file.response(&request, &etag));
        routes = routes.at(file.url_path, get(endpoint));
        if file.content_type.starts_with("text/html") {
            routes = redirect_from_slash(routes, file.url_path);
        }
    }
    routes
}

/// The pages use relative URLs, so that they work under a path prefix. Each can then have only one address.
fn redirect_from_slash(routes: Route, path: &'static str) -> Route {
    let name = path.rsplit('/').next().unwrap_or_default();
    routes.at(format!("{path}/"), get(make_sync(move |_| Redirect::temporary(format!("../{name}")))))
}

impl StaticFile {
    fn response(&self, request: &Request, etag: &str) -> Response {
        let response = Response::builder()
            .header(header::ETAG, etag)
            .header(header::CACHE_CONTROL, "no-cache")
            // A browser loads a module from another origin only with this header.
            .header(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")
            .header(header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY)
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        // The header may list several tags, and a proxy that compresses puts `W/` before ours.
        if request.header(header::IF_NONE_MATCH).is_some_and(|tags| tags.contains(etag)) {
            return response.status(StatusCode::NOT_MODIFIED).finish();
        }
        response.content_type(self.content_type).body(self.content)
    }
}
