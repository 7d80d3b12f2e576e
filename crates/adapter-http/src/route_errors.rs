//! Which routes can give each error, for the OpenAPI document.
//!
//! In a debug build, an answer that is missing here panics. So the tests keep this table complete.

use itertools::Itertools;
use poem_openapi::registry::{MetaOperation, MetaResponse};

use self::Routes::{All, Named, WithBody, WithHeader, WithInput, WithToken};
use crate::problem::Problem;

enum Routes {
    All,
    WithToken,
    /// Those with a body or a parameter.
    WithInput,
    WithBody,
    WithHeader(&'static str),
    /// Operation ids, separated by spaces.
    Named(&'static str),
}

/// The status, the code, its meaning and its routes, in the order of the status.
const ERRORS: &[(u16, &str, &str, Routes)] = &[
    (400, "INVALID_REQUEST", "`detail` names the field.", WithInput),
    (401, "UNAUTHORIZED", "The token is missing, has expired or is not valid.", WithToken),
    (403, "FORBIDDEN", "The token does not allow this.", WithToken),
    (403, "CRAWLER", "The caller is a known crawler without a token.", Named("openView visitLink")),
    (404, "DEAD_LETTER_NOT_FOUND", "There is no such letter.", Named("getDeadLetter")),
    (404, "LEAD_NOT_FOUND", "The agent has sent nothing to this investor.", Named("getLead")),
    (404, "SELECTION_NOT_FOUND", "It does not exist, is deleted, or is another user's.", Named(ON_SELECTION)),
    (404, "SHARE_NOT_FOUND", "The selection has no such share.", Named("withdrawLink")),
    (404, "SNAPSHOT_NOT_FOUND", "There is no such snapshot.", Named("getSnapshot")),
    (404, "VIEW_NOT_FOUND", "It does not exist, or is another user's.", Named(ON_VIEW)),
    (409, "ID_TAKEN", "Something else has this `id`.", Named(CREATING)),
    (409, "VIEW_CLOSED", "The view has ended.", Named("heartbeatView")),
    (410, "RANKING_EXPIRED", "The cursor is too old. Start again.", Named("rankPopularity")),
    (412, "STALE_VERSION", "`If-Match` does not name the current version.", WithHeader("If-Match")),
    (413, "PAYLOAD_TOO_LARGE", "The body is over `PIN_MAX_BODY_BYTES`.", WithBody),
    (422, "QUERY_TOO_LARGE", "It needs too much time or memory.", Named("getProjectFunnel")),
    (422, "SELECTION_TOO_MANY_ITEMS", "It would have over 500 objects.", Named(FILLING)),
    (429, "RATE_LIMITED", "Wait for `Retry-After`.", Named(RATE_LIMITED)),
    (500, "INTERNAL_ERROR", "The cause is in the service's log.", All),
    (
        501,
        "ROLE_DISABLED",
        "This installation does without a role that the route needs.",
        Named(NEEDING_ROLE),
    ),
    (503, "SERVICE_UNAVAILABLE", "A service that we need fails. Wait for `Retry-After`.", All),
    (503, "FAVORITES_UNAVAILABLE", "The favourites service fails.", Named("createSelectionFromFavorites")),
];

const ON_SELECTION: &str = "getSelection setSelectionDetails setSelectionItems deleteSelection shareSelection \
    listShares withdrawLink replacePublicCode getPublicSelection getAnySelection takeSnapshot visitLink copyLink \
    getLinkStats";
const ON_VIEW: &str = "openView heartbeatView closeView";
const CREATING: &str =
    "openView createSelection createSelectionFromFavorites shareSelection takeSnapshot visitLink copyLink";
const FILLING: &str = "setSelectionItems createSelectionFromFavorites";
const RATE_LIMITED: &str = "openView heartbeatView closeView closeSession createSelection \
    createSelectionFromFavorites setSelectionDetails setSelectionItems deleteSelection shareSelection withdrawLink \
    replacePublicCode visitLink copyLink";
const NEEDING_ROLE: &str = "getViewStats queryViewStats rankViewStats getPopularity queryPopularity \
    getPopularityByDay rankPopularity listLeads getLead listLeadFeed listUserActions getFunnelSelections \
    queryFunnelSelections getProjectFunnel";

impl Routes {
    fn include(&self, route: &MetaOperation) -> bool {
        let mut parameters = route.params.iter().map(|parameter| parameter.name.as_str());
        match *self {
            All => true,
            WithToken => !route.security.is_empty(),
            WithInput => route.request.is_some() || !route.params.is_empty(),
            WithBody => route.request.is_some(),
            WithHeader(header) => parameters.contains(&header),
            Named(ids) => ids.split(' ').any(|id| route.operation_id == Some(id)),
        }
    }
}

/// One response for each status with which this route can fail.
pub(crate) fn responses(route: &MetaOperation) -> Vec<MetaResponse> {
    let errors = ERRORS.iter().filter(|(.., routes)| routes.include(route));
    let mut responses = Vec::new();
    for (status, errors) in &errors.chunk_by(|(status, ..)| *status) {
        let description = errors.map(|(_, code, meaning, _)| format!("`{code}`: {meaning}")).join("\n\n");
        // poem wants texts that live for ever. It builds the document only at the start.
        responses.push(Problem::documented(status, description.leak()));
    }
    responses
}

/// It checks the errors that are listed for some routes by name.
pub(crate) fn is_listed(operation_id: &str, problem: &Problem) -> bool {
    ERRORS.iter().any(|(status, code, _, routes)| {
        let has_route = !matches!(routes, Named(ids) if !ids.split(' ').contains(&operation_id));
        *status == problem.status && *code == problem.code && has_route
    })
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_route_lists_only_its_own_errors_and_every_named_route_exists() {
        let text = crate::openapi_json();
        let document: Value = serde_json::from_str(&text).unwrap();
        let statuses = |path: &str, method: &str| {
            document["paths"][path][method]["responses"].as_object().unwrap().keys().join(" ")
        };
        assert_eq!(statuses("/api/selections/public/{publicCode}", "get"), "200 400 404 500 503");
        assert_eq!(statuses("/api/selections/{id}", "delete"), "204 400 401 403 404 412 429 500 503");

        for (.., routes) in ERRORS {
            let Named(ids) = routes else { continue };
            for id in ids.split(' ') {
                assert!(text.contains(&format!(r#""operationId": "{id}""#)), "there is no route {id}");
            }
        }
    }
}
