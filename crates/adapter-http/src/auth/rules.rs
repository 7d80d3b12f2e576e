//! The rules that a route can require its caller to meet.

use poem::http::StatusCode;
use usecases::consumers::{ACTIONS, CRM, DEV_STATS, FUNNEL, POPULARITY, VIEWS};
use usecases::roles::disabled_role_message;
use uuid::Uuid;

use super::claims::NotAUser;
use super::extractor::{Caller, Rule};
use super::rate_limit::RateLimitKey;
use crate::problem::{ApiResult, Problem};

/// Defines a rule for each permission, and the list of all permissions.
macro_rules! permissions {
    ($($rule:ident = $permission:literal,)*) => {
        /// Every permission that some route requires.
        pub const PERMISSIONS: &[&str] = &[$($permission),*];

        $(
            #[doc = concat!("The token has the permission `", $permission, "`.")]
            pub(crate) struct $rule;

            impl Rule for $rule {
                fn authorize(caller: &Caller) -> ApiResult<Self> {
                    require_permission(caller, $permission)?;
                    Ok(Self)
                }
            }
        )*
    };
}

permissions! {
    CanReadStats = "user-activity.stats.view",
    CanReadUsers = "user-activity.users.view",
    CanShare = "selections.share",
    CanReadAnySelection = "selections.internal",
    CanReadLeads = "crm.leads.view",
    CanReadFunnel = "dev-stats.view",
    CanReadOps = "ops.view",
    CanHandlePersonalData = "users.personal-data",
}

fn require_permission(caller: &Caller, permission: &str) -> ApiResult<()> {
    if !caller.require_claims()?.has_permission(permission) {
        let claims = Vec::from_iter(
            caller.context.verifier.settings.permission_claims.iter().map(ToString::to_string),
        );
        let claims = claims.join(", ");
        return Err(Problem::forbidden(format!(
            "the token lacks the permission {permission} in its claims {claims}"
        )));
    }
    Ok(())
}

/// Defines a rule for each consumer. A route that reads what a disabled consumer has stored would answer with stale
/// figures, or with zeros.
macro_rules! enabled_roles {
    ($($rule:ident = $role:ident,)*) => {
        $(
            pub(crate) struct $rule;

            impl Rule for $rule {
                fn authorize(caller: &Caller) -> ApiResult<Self> {
                    require_role(caller, $role)?;
                    Ok(Self)
                }
            }
        )*
    };
}

enabled_roles! {
    ViewsEnabled = VIEWS,
    ActionsEnabled = ACTIONS,
    CrmEnabled = CRM,
    FunnelEnabled = FUNNEL,
    DevStatsEnabled = DEV_STATS,
    PopularityEnabled = POPULARITY,
}

fn require_role(caller: &Caller, role: &str) -> ApiResult<()> {
    if caller.context.disabled_roles.contains(role) {
        return Err(Problem::new(StatusCode::NOT_IMPLEMENTED, "ROLE_DISABLED", disabled_role_message(role)));
    }
    Ok(())
}

/// The caller has a valid token. It may be a user or a service.
pub(crate) struct Authenticated {
    /// The token's `sub`, or else its `client_id`. If another claim holds the user's id, it is that id, so that an
    /// erasure can find it.
    pub(crate) subject: String,
}

impl Rule for Authenticated {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        let claims = caller.require_claims()?;
        let subject = &claims.subject;
        if let Ok(user_id) = claims.user_id
            && contracts::scalar::id(subject) != Ok(user_id)
        {
            return Ok(Self { subject: user_id.to_string() });
        }
        if subject.contains('\0') {
            return Err(Problem::forbidden("the token's sub or client_id contains a NUL character"));
        }
        Ok(Self { subject: subject.clone() })
    }
}

/// The caller is a user, not a service.
pub(crate) struct User {
    pub(crate) user_id: Uuid,
}

impl Rule for User {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        let user_claim = &caller.context.verifier.settings.user_claim;
        let cause = match caller.require_claims()?.user_id {
            Ok(user_id) => return Ok(Self { user_id }),
            Err(NotAUser::Service) => {
                "the token is a service's: its claims, such as client_id, name no person".into()
            }
            Err(NotAUser::NoId) => format!("the token's {user_claim} is not a user's UUID"),
        };
        Err(Problem::forbidden(format!("this route is only for users, and {cause}")))
    }
}

/// The caller is a user who is within the rate limit on writes.
pub(crate) struct Writer {
    pub(crate) user_id: Uuid,
}

impl Rule for Writer {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        let User { user_id } = User::authorize(caller)?;
        caller.context.write_limit.check(RateLimitKey::User(user_id))?;
        Ok(Self { user_id })
    }
}

/// The caller meets both rules. They are checked in order.
impl<First: Rule, Second: Rule> Rule for (First, Second) {
    fn authorize(caller: &Caller) -> ApiResult<Self> {
        let first = First::authorize(caller)?;
        let second = Second::authorize(caller)?;
        Ok((first, second))
    }
}
