//! Tells from its claims what a token is. Identity providers sign all kinds with the same keys.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// An access token that acts for a person.
    User,
    /// An access token of an application, from the client credentials grant.
    Service,
    /// An ID token, a refresh token or a logout token. It is meant for the client, and grants no access.
    NotForAccess,
}

impl TokenKind {
    pub(super) fn of(claims: &Value) -> Self {
        let claims = ClaimSet(claims);
        if claims.is_meant_for_the_client() {
            Self::NotForAccess
        } else if claims.names_a_service() {
            Self::Service
        } else {
            Self::User
        }
    }
}

struct ClaimSet<'a>(&'a Value);

impl ClaimSet<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|&name| !self.0[name].is_null())
    }

    fn names_a_service(&self) -> bool {
        let Some(subject) = self.text("sub") else { return true };
        // RFC 9068 gives a token without a user the client's id as its subject.
        let is_its_own_subject =
            self.text("client_id").is_some_and(|client| client.eq_ignore_ascii_case(subject));
        let is_auth0_client = self.text("gty") == Some("client-credentials") || subject.ends_with("@clients");
        is_its_own_subject
            || is_auth0_client
            || self.is_keycloak_service_account()
            || self.is_entra_application()
    }

    /// Each of the two marks comes from a client scope, which an administrator can remove.
    fn is_keycloak_service_account(&self) -> bool {
        let account = self.text("preferred_username").and_then(|name| name.strip_prefix("service-account-"));
        let is_named_after_its_client = account
            .zip(self.text("azp"))
            .is_some_and(|(account, client)| account.eq_ignore_ascii_case(client));
        is_named_after_its_client || self.has_any(&["clientHost", "clientAddress"])
    }

    /// `idtyp` is optional. Without it, an application's token has no scopes, and its subject is its object id.
    fn is_entra_application(&self) -> bool {
        match self.text("idtyp") {
            Some(kind) => kind == "app",
            None => self.text("oid") == self.text("sub") && !self.has_any(&["scp"]),
        }
    }

    fn is_meant_for_the_client(&self) -> bool {
        // Keycloak and Cognito state the kind.
        match self.text("typ").or(self.text("token_use")) {
            Some("ID" | "id" | "Refresh" | "Offline" | "Logout") => return true,
            Some("Bearer" | "access") => return false,
            _ => {}
        }
        // Some providers copy the nonce into the access token, but an ID token never has scopes.
        let has_scopes = self.has_any(&["scope", "scp"]);
        let has_openid_claim =
            self.has_any(&["at_hash", "c_hash", "s_hash"]) || (self.has_any(&["nonce"]) && !has_scopes);
        // An access token of Entra ID always names the application that has asked for it.
        let is_from_entra = self.has_any(&["tid"]) && self.has_any(&["ver"]);
        let names_an_application = self.has_any(&["azp", "appid"]) || self.is_entra_application();
        has_openid_claim || (is_from_entra && !has_scopes && !names_an_application)
    }
}
