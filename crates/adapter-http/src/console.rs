//! The console's files, which are part of the binary. They hold no data, so they need no token.

use poem::endpoint::make_sync;
use poem::http::header;
use poem::{Response, Route, get};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($path:literal: $name:literal as $kind:literal,)*) => {
        &[$(($path, concat!($kind, "; charset=utf-8"), include_str!(concat!("../../../web/console/", $name)))),*]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "/console": "index.html" as "text/html",
    "/console/": "index.html" as "text/html",
    "/console/console.css": "console.css" as "text/css",
    "/console/icon.svg": "icon.svg" as "image/svg+xml",
    "/console/main.js": "main.js" as "text/javascript",
    "/console/api.js": "api.js" as "text/javascript",
    "/console/dom.js": "dom.js" as "text/javascript",
    "/console/flow.js": "flow.js" as "text/javascript",
    "/console/letters.js": "letters.js" as "text/javascript",
    "/console/objects.js": "objects.js" as "text/javascript",
    "/console/catalogue.js": "catalogue.js" as "text/javascript",
};

pub(crate) fn routes() -> Route {
    FILES.iter().fold(Route::new(), |routes, &(path, kind, text)| {
        let file = move |_| {
            Response::builder()
                .content_type(kind)
                .header(header::CONTENT_SECURITY_POLICY, POLICY)
                .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
                .header(header::CACHE_CONTROL, "no-cache")
                .body(text)
        };
        routes.at(path, get(make_sync(file)))
    })
}
