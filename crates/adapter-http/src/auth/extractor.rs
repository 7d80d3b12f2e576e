//! The [`Auth`] extractor, which a handler uses to declare who may call it.

use std::sync::Arc;

use poem::http::header::AUTHORIZATION;
use poem::{Request, RequestBody};
use poem_openapi::registry::{MetaSecurityScheme, Registry};
use poem_openapi::{ApiExtractor, ApiExtractorType, ExtractParamOptions};

use usecases::roles::DisabledRoles;

use super::claims::Claims;
use super::{RateLimiter, TokenVerifier};
use crate::TrustedProxies;
use crate::problem::{ApiResult, Problem};

const SCHEME: &str = "bearer";

/// A handler argument that refuses the request unless the caller meets the rule `R`.
///
/// Make it the first argument. Arguments are extracted in order, and 401 and 403 must come before 400.
pub(crate) struct Auth<R>(pub(crate) R);

/// A condition that the caller must meet. A value of the type holds what the handler learns about the caller.
pub(crate) trait Rule: Sized {
    fn authorize(caller: &Caller) -> ApiResult<Self>;
}

/// What is needed to authorize a request. All requests share it.
pub(crate) struct AuthContext {
    pub(crate) verifier: TokenVerifier,
    pub(crate) write_limit: RateLimiter,
    pub(crate) opening_limit: RateLimiter,
    pub(crate) admits_anonymous: bool,
    pub(crate) proxies: TrustedProxies,
    pub(crate) disabled_roles: DisabledRoles,
}

/// What a rule knows about one request.
pub(crate) struct Caller<'a> {
    pub(super) context: &'a Arc<AuthContext>,
    pub(super) request: &'a Request,
    /// The claims of the verified token, or `None` if the request has no token.
    pub(super) claims: Option<Arc<Claims>>,
}

impl Caller<'_> {
    pub(super) fn require_claims(&self) -> ApiResult<&Claims> {
        self.claims.as_deref().ok_or_else(|| Problem::unauthorized("the Authorization header is missing"))
    }
}

impl AuthContext {
    /// Verifies the request's token, if it has one.
    async fn authenticate(&self, request: &Request) -> ApiResult<Option<Arc<Claims>>> {
        let Some(header) = request.headers().get(AUTHORIZATION) else {
            return Ok(None);
        };

        let header = header.to_str().unwrap_or_default();
        match header.split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case(SCHEME) => {
                let claims = self.verifier.verify(token.trim()).await?;
                Ok(Some(claims))
            }
            _ => Err(Problem::unauthorized("the Authorization header is not `Bearer <token>`")),
        }
    }
}

impl<'a, R: Rule> ApiExtractor<'a> for Auth<R> {
    const TYPES: &'static [ApiExtractorType] = &[ApiExtractorType::SecurityScheme];

    type ParamType = ();
    type ParamRawType = ();

    fn register(registry: &mut Registry) {
        let scheme = MetaSecurityScheme {
            ty: "http",
            scheme: Some(SCHEME),
            bearer_format: Some("JWT"),
            description: Some(
                "By default, a user's `sub` is their UUID, and permissions come from `permissions` or `scope`.",
            ),
            name: None,
            key_in: None,
            flows: None,
            openid_connect_url: None,
        };
        registry.create_security_scheme(SCHEME, scheme);
    }

    fn security_schemes() -> Vec<&'static str> {
        vec![SCHEME]
    }

    async fn from_request(
        request: &'a Request,
        _: &mut RequestBody,
        _: ExtractParamOptions<()>,
    ) -> poem::Result<Self> {
        let context = request.data::<Arc<AuthContext>>().ok_or_else(Problem::internal)?;
        let claims = context.authenticate(request).await?;

        let caller = Caller { context, request, claims };
        Ok(Self(R::authorize(&caller)?))
    }
}
