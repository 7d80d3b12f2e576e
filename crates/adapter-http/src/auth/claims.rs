//! The claims of a bearer token, and where an identity provider puts them.

use std::fmt;
use std::str::FromStr;

use contracts::scalar;
use serde_json::{Value, json};
use uuid::Uuid;

use super::PERMISSIONS;
use super::token_kind::TokenKind;

/// The exact name of a claim, or a JSON Pointer if it begins with `/`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClaimName(String);

impl FromStr for ClaimName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            "" => Err("expected the name of a claim, or a JSON Pointer such as /realm_access/roles"),
            name => Ok(Self(name.into())),
        }
    }
}

impl fmt::Display for ClaimName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl ClaimName {
    fn find_in<'a>(&self, body: &'a Value) -> Option<&'a Value> {
        let Self(name) = self;
        if name.starts_with('/') { body.pointer(name) } else { body.get(name) }
    }

    pub(super) fn set_in(&self, body: &mut Value, value: Value) {
        let Self(name) = self;
        let keys = match name.strip_prefix('/') {
            Some(pointer) => {
                pointer.split('/').map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
            }
            None => vec![name.clone()],
        };
        let mut place = body;
        for key in keys {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[key];
        }
        *place = value;
    }
}

/// What a token must hold, and where.
#[derive(Clone, Debug)]
pub struct ClaimSettings {
    /// The `iss` that a token must have. If it is `None`, it is not checked.
    pub issuer: Option<String>,
    /// The same for `aud`.
    pub audience: Option<String>,
    /// A permission may be in any of these.
    pub permission_claims: Vec<ClaimName>,
    pub user_claim: ClaimName,
}

/// What we keep of a verified token. It is small, however large the token is.
#[derive(Debug)]
pub(crate) struct Claims {
    /// The token's `sub`, or else its `client_id`.
    pub(crate) subject: String,
    pub(crate) user_id: Result<Uuid, NotAUser>,
    /// In seconds since 1970.
    pub(super) expires_at: u64,
    /// Those of our permissions that the token has.
    permissions: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NotAUser {
    Service,
    /// The user claim is missing, or is not a UUID.
    NoId,
}

impl Claims {
    /// The error says why the token grants no access.
    pub(super) fn read(body: &Value, settings: &ClaimSettings) -> Result<Self, &'static str> {
        let client_id = body["client_id"].as_str().filter(|id| !id.is_empty());
        let subject = if body["sub"].is_null() { client_id } else { body["sub"].as_str() };
        let subject = subject.ok_or("the token has neither a sub nor a client_id")?;

        let user_id = match TokenKind::of(body) {
            TokenKind::NotForAccess => {
                return Err("the token is an ID token or the like; send the access token");
            }
            TokenKind::Service => Err(NotAUser::Service),
            TokenKind::User => {
                let text = settings.user_claim.find_in(body).and_then(Value::as_str);
                text.and_then(|text| scalar::id(text).ok()).ok_or(NotAUser::NoId)
            }
        };

        let claims = Vec::from_iter(settings.permission_claims.iter().filter_map(|name| name.find_in(body)));
        let is_granted = |permission: &&str| claims.iter().any(|claim| grants(claim, permission));
        Ok(Self {
            subject: subject.into(),
            user_id,
            // The library has refused a token without it.
            expires_at: body["exp"].as_f64().unwrap_or_default() as u64,
            permissions: PERMISSIONS.iter().copied().filter(is_granted).collect(),
        })
    }

    pub(crate) fn has_permission(&self, permission: &str) -> bool {
        self.permissions.contains(&permission)
    }
}

/// .NET writes a claim with one value as a string, and a claim with several values as an array.
fn grants(claim: &Value, permission: &str) -> bool {
    match claim {
        Value::String(text) => text.split(' ').any(|value| value == permission),
        Value::Array(values) => values.iter().any(|value| value == permission),
        _ => false,
    }
}
