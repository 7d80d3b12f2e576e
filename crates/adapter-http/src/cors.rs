//! Which sites' pages may call the API.

use std::str::FromStr;
use std::sync::Arc;

use poem::http::{HeaderValue, header};
use poem::middleware::Cors;
use poem::{Endpoint, EndpointExt, Response};
use reqwest::Url;

/// A site, spelt as a browser sends it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(String);

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_site = |url: &Url| ["http", "https"].contains(&url.scheme()) && url.path() == "/";
        let url = text.parse().ok().filter(|url| is_site(url) && !text.contains('*'));
        url.map(|url| Self(url.origin().ascii_serialization()))
            .ok_or("expected a site such as https://example.com, with no path and no *")
    }
}

/// Requests from other origins pass by without CORS headers, and the browser withholds the answer.
/// poem would refuse them, and with them the POSTs of our own Swagger UI.
pub(crate) fn allow(
    origins: Vec<Origin>,
    routes: impl Endpoint<Output = Response> + 'static,
) -> impl Endpoint {
    let routes = Arc::new(routes);
    let cors = Cors::new().expose_headers([header::ETAG, header::RETRY_AFTER]);
    let open = Arc::new(routes.clone().with(cors));
    routes.around(move |closed, request| {
        let listed = origins.iter().any(|origin| request.header(header::ORIGIN) == Some(&origin.0));
        let (open, varies) = (open.clone(), !origins.is_empty());
        async move {
            let mut response = if listed { open.call(request).await } else { closed.call(request).await }?;
            if varies {
                response.headers_mut().insert(header::VARY, HeaderValue::from_static("Origin"));
            }
            Ok(response)
        }
    })
}
