//! Response types that several routes return.

use kernel::Saved;
use poem::{IntoResponse, Response};
use poem_openapi::ApiResponse;
use poem_openapi::payload::Json;
use poem_openapi::registry::{MetaResponses, Registry};
use poem_openapi::types::ToJSON;
use serde::Serialize;

/// The response to a POST request that creates a resource.
#[derive(ApiResponse)]
pub(crate) enum Created<T: ToJSON> {
    /// The resource was created.
    #[oai(status = 201)]
    New(Json<T>),
    /// An earlier request had the same `id`. Nothing was created and no event was emitted.
    #[oai(status = 200)]
    Repeat(Json<T>),
}

impl<T: ToJSON> Created<T> {
    pub(crate) fn from_saved<Value>(saved: Saved<Value>, to_body: impl FnOnce(Value) -> T) -> Self {
        match saved {
            Saved::New(value) => Self::New(Json(to_body(value))),
            Saved::Existing(value) => Self::Repeat(Json(to_body(value))),
        }
    }
}

/// The response to a write that returns no body.
#[derive(ApiResponse)]
pub(crate) enum EmptyResponse {
    /// The request succeeded.
    #[oai(status = 204)]
    NoContent,
}

/// A faster [`Json`] for the routes with large answers. `Json` builds a `serde_json::Value` first, while this
/// type serializes straight to bytes.
pub(crate) struct SerdeJson<T>(pub(crate) T);

impl<T: Serialize + Send> IntoResponse for SerdeJson<T> {
    fn into_response(self) -> Response {
        poem::web::Json(self.0).into_response()
    }
}

impl<T: ToJSON> ApiResponse for SerdeJson<T> {
    fn meta() -> MetaResponses {
        Json::<T>::meta()
    }

    fn register(registry: &mut Registry) {
        T::register(registry);
    }
}
