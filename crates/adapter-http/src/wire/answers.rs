use poem_openapi::ApiResponse;
use poem_openapi::payload::Json;
use poem_openapi::types::ToJSON;

/// The answer to a POST that creates.
#[derive(ApiResponse)]
pub(crate) enum Made<T: ToJSON> {
    /// Created.
    #[oai(status = 201)]
    New(Json<T>),
    /// A repeat with the same `id`. Nothing was created or emitted.
    #[oai(status = 200)]
    Repeat(Json<T>),
}

/// The answer to a write that has nothing to show.
#[derive(ApiResponse)]
pub(crate) enum Done {
    /// Done.
    #[oai(status = 204)]
    NoContent,
}
