//! Who may call the tracking routes, and how often.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use poem::http::StatusCode;
use poem::http::header::USER_AGENT;
use telemetry::METRICS;
use uuid::Uuid;

use super::AuthContext;
use super::crawlers::is_crawler;
use super::extractor::{Caller, Rule};
use super::proxies::{Client, is_private};
use super::rate_limit::RateLimitKey;
use super::rules::User;
use crate::problem::{ApiResult, Problem};

/// The caller is a user, or has no token while anonymous views are enabled. The handler applies a rate limit.
///
/// A request with an invalid token is refused. It is never treated as anonymous.
pub(crate) struct Visitor {
    /// `None` for an anonymous visitor.
    pub(crate) user_id: Option<Uuid>,
    key: RateLimitKey,
    /// `None` for a user.
    client: Option<Client>,
    context: Arc<AuthContext>,
}

impl Rule for Visitor {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        Self::identify(caller, caller.context.admits_anonymous)
    }
}

impl Visitor {
    fn identify(caller: &Caller, admits_anonymous: bool) -> ApiResult<Self> {
        let context = caller.context.clone();
        if caller.claims.is_none() && admits_anonymous {
            let client = context.proxies.client(caller.request);
            let key = RateLimitKey::Address(client.address);
            return Ok(Self { user_id: None, key, client: Some(client), context });
        }
        let User { user_id } = User::authorize(caller)?;
        Ok(Self { user_id: Some(user_id), key: RateLimitKey::User(user_id), client: None, context })
    }

    /// A visitor who arrives must be within the rate limit on writes. Without a token, it must not be a known crawler.
    fn admit(self, caller: &Caller) -> ApiResult<Self> {
        self.limit_writes()?;
        let user_agent = caller.request.headers().get(USER_AGENT).filter(|_| caller.claims.is_none());
        if user_agent.is_some_and(|value| is_crawler(&String::from_utf8_lossy(value.as_bytes()))) {
            METRICS.crawlers_refused.inc();
            return Err(Problem::new(
                StatusCode::FORBIDDEN,
                "CRAWLER",
                "the visits of crawlers are not counted",
            ));
        }
        Ok(self)
    }

    pub(crate) fn limit_writes(&self) -> ApiResult<()> {
        self.context.write_limit.check(self.key).inspect_err(|_| self.log_refusal())
    }

    /// A private address is not limited, because it may be a proxy that does not name its clients.
    pub(crate) fn limit_openings_of(&self, subject: impl Hash) -> ApiResult<()> {
        match self.key {
            RateLimitKey::Address(address) if !is_private(address) => {
                let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(subject);
                let key = RateLimitKey::OpeningAtAddress(hash, address);
                self.context.opening_limit.check(key).inspect_err(|_| self.log_refusal())
            }
            _ => Ok(()),
        }
    }

    /// Behind a proxy that we do not trust, all visitors have one address. Like any error, it is logged once a minute.
    fn log_refusal(&self) {
        let Some(client) = self.client else { return };
        tracing::warn!(
            error = self.context.proxies.explain(client),
            "an address is over its rate limit; if all visitors share it, check that your proxy sends the header, \
             and that PIN_TRUSTED_PROXIES has its public addresses"
        );
    }

    /// From now on the view has an allowance of its own, so that a crowd at one address does not share one.
    pub(crate) fn remember_view(&self, view: Uuid) {
        _ = self.context.write_limit.check(RateLimitKey::View(view));
    }

    /// Until a call about a view has succeeded on this instance, it counts against its caller.
    pub(crate) async fn limit_by_view(
        &self,
        view: Uuid,
        call: impl Future<Output = ApiResult<()>>,
    ) -> ApiResult<()> {
        let key = RateLimitKey::View(view);
        if self.context.write_limit.knows(key) {
            self.context.write_limit.check(key)?;
            return call.await;
        }
        self.limit_writes()?;
        call.await.inspect(|()| self.remember_view(view))
    }
}

/// The caller is a [`Visitor`] who may open a view.
pub(crate) struct NewVisitor(pub(crate) Visitor);

impl Rule for NewVisitor {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        Visitor::authorize(caller)?.admit(caller).map(Self)
    }
}

/// The caller comes through a public link. It never needs a token, because the link's code is the credential.
pub(crate) struct LinkVisitor(pub(crate) Visitor);

impl Rule for LinkVisitor {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        Visitor::identify(caller, true)?.admit(caller).map(Self)
    }
}
