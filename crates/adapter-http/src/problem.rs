//! Turns every error into an `application/problem+json` response, as RFC 9457 defines it.

use std::fmt;

use kernel::{Fault, explain};
use poem::http::{StatusCode, header};
use poem::{IntoResponse, Response};
use poem_openapi::error::ParsePathError;
use poem_openapi::registry::{MetaMediaType, MetaResponse, MetaResponses, Registry};
use poem_openapi::types::{ToJSON, Type};
use poem_openapi::{ApiResponse, Object};

const CONTENT_TYPE: &str = "application/problem+json";

pub(crate) type ApiResult<T> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    pub(crate) code: &'static str,
    detail: String,
}

/// An error in the format of RFC 9457.
#[derive(Object)]
#[oai(rename = "Problem")]
struct ProblemDocument {
    /// Always `about:blank`. Use `code` to tell the kinds of error apart.
    r#type: String,
    title: String,
    status: u16,
    /// A stable code for programs to check.
    code: String,
    /// A message for people. It names the field and the cause.
    detail: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, code: &'static str, detail: impl fmt::Display) -> Self {
        Self { status, code, detail: detail.to_string() }
    }

    pub(crate) fn invalid(detail: impl fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "INVALID_REQUEST", detail)
    }

    pub(crate) fn unauthorized(detail: impl fmt::Display) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "UNAUTHORIZED", detail)
    }

    pub(crate) fn forbidden(detail: impl fmt::Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "FORBIDDEN", detail)
    }

    pub(crate) fn internal() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL_ERROR", "the cause is in the service's log")
    }

    /// How the OpenAPI document describes the problems with one status.
    pub(crate) fn documented(status: u16, description: &'static str) -> MetaResponse {
        let content =
            vec![MetaMediaType { content_type: CONTENT_TYPE, schema: ProblemDocument::schema_ref() }];
        MetaResponse { description, status: Some(status), status_range: None, content, headers: Vec::new() }
    }

    /// A `poem::Error` either wraps one of our problems or comes from poem itself.
    pub(crate) fn from_poem_error(error: &poem::Error) -> Self {
        if let Some(problem) = error.downcast_ref::<Self>() {
            return problem.clone();
        }
        if let Some(path_error) = error.downcast_ref::<ParsePathError>() {
            return Self::from_path_error(path_error);
        }

        let status = error.status();
        match status {
            StatusCode::NOT_FOUND => Self::new(status, "NOT_FOUND", "there is no such route"),
            StatusCode::METHOD_NOT_ALLOWED => {
                Self::new(status, "METHOD_NOT_ALLOWED", "the route does not support this method")
            }
            StatusCode::FORBIDDEN => Self::forbidden(error),
            _ if status.is_client_error() => Self::new(status, "INVALID_REQUEST", error),
            _ => {
                tracing::error!(%error, "a request failed");
                Self::internal()
            }
        }
    }

    /// poem names path parameters only by their position: `param0`, `param1`. In our paths, the only
    /// parameters that can fail to parse are ids.
    fn from_path_error(error: &ParsePathError) -> Self {
        let position = if error.name == "param0" { "first" } else { "second" };
        let expected = if error.reason.contains("uuid") { "a UUID" } else { "a whole number" };
        Self::invalid(format!("path: its {position} id is not {expected}"))
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        tracing::warn!(error = explain(&fault), "a request failed");
        match fault {
            Fault::Unavailable { .. } | Fault::Failed { .. } => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "SERVICE_UNAVAILABLE", fault)
            }
            Fault::BadData(_) => Self::internal(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

impl poem::error::ResponseError for Problem {
    fn status(&self) -> StatusCode {
        self.status
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let response = Response::builder().status(self.status).content_type(CONTENT_TYPE);
        let response = match self.status {
            StatusCode::UNAUTHORIZED => response.header(header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                response.header(header::RETRY_AFTER, "1")
            }
            _ => response,
        };

        let document = ProblemDocument {
            r#type: "about:blank".into(),
            title: self.status.canonical_reason().unwrap_or_default().into(),
            status: self.status.as_u16(),
            code: self.code.into(),
            detail: self.detail,
        };
        response.body(document.to_json_string())
    }
}

impl ApiResponse for Problem {
    /// They depend on the route, so `route_errors` adds them.
    fn meta() -> MetaResponses {
        MetaResponses { responses: Vec::new() }
    }

    fn register(registry: &mut Registry) {
        ProblemDocument::register(registry);
    }
}
