//! Parses JSON request bodies.
//!
//! We parse them with serde, because the errors of poem-openapi's parser do not say which field is wrong.

use poem::{Request, RequestBody};
use poem_openapi::registry::{MetaMediaType, MetaRequest, Registry};
use poem_openapi::types::Type;
use poem_openapi::{ApiExtractor, ApiExtractorType, ExtractParamOptions};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::problem::{ApiResult, Problem};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A request body that is a JSON object.
///
/// An empty body is read as `{}`, and so are `null` and `""`, which clients send when they have nothing to say.
///  A field name may begin with a capital letter, because .NET writes
/// names that way by default.
pub(crate) struct Body<T>(pub(crate) T);

pub(crate) fn strip_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> ApiResult<T> {
    let fields = parse_object(strip_byte_order_mark(bytes))?;
    let mut camel_case_fields = Map::new();
    for (name, value) in fields {
        let name = lowercase_first_letter(name);
        if camel_case_fields.get(&name).is_some_and(|earlier| *earlier != value) {
            return Err(Problem::invalid(format!("{name:.64}: it is given twice, with different values")));
        }
        camel_case_fields.insert(name, value);
    }
    serde_path_to_error::deserialize(Value::Object(camel_case_fields)).map_err(invalid_field)
}

fn parse_object(json: &[u8]) -> ApiResult<Map<String, Value>> {
    if matches!(json.trim_ascii(), b"" | b"null" | b"\"\"") {
        return Ok(Map::new());
    }
    serde_json::from_slice(json)
        .map_err(|error| Problem::invalid(format!("body: it is not a JSON object: {error}")))
}

fn lowercase_first_letter(mut name: String) -> String {
    if let Some(first_letter) = name.get_mut(..1) {
        first_letter.make_ascii_lowercase();
    }
    name
}

fn invalid_field(error: serde_path_to_error::Error<serde_json::Error>) -> Problem {
    let is_about_whole_body = error.path().iter().next().is_none();
    let field = if is_about_whole_body { "body".to_owned() } else { error.path().to_string() };
    Problem::invalid(format!("{field}: {}", error.inner()))
}

impl<'a, T: Type + DeserializeOwned> ApiExtractor<'a> for Body<T> {
    const TYPES: &'static [ApiExtractorType] = &[ApiExtractorType::RequestObject];

    type ParamType = ();
    type ParamRawType = ();

    fn register(registry: &mut Registry) {
        T::register(registry);
    }

    fn request_meta() -> Option<MetaRequest> {
        let content = vec![MetaMediaType { content_type: "application/json", schema: T::schema_ref() }];
        // The body is optional if an empty one is valid.
        let required = parse::<T>(b"").is_err();
        Some(MetaRequest { description: None, content, required })
    }

    async fn from_request(
        _: &'a Request,
        body: &mut RequestBody,
        _: ExtractParamOptions<()>,
    ) -> poem::Result<Self> {
        let bytes = body.take()?.into_bytes().await?;
        Ok(Self(parse(&bytes)?))
    }
}
