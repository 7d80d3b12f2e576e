//! The routes for selections, and the mapping from their errors to HTTP problems.

pub(crate) mod internal;
pub(crate) mod links;
pub(crate) mod owner;
mod schemas;

use domain_selections::{PublicCode, SelectionRefusal};
use kernel::explain;
use poem::http::StatusCode;
use usecases::selections::SelectionError;

use crate::problem::Problem;
use crate::wire::Listing;

const SELECTIONS: Listing = Listing("selections");

/// The `publicCode` of a path. What cannot be a code is answered like one that is unknown.
pub(super) fn parse_code(text: &str) -> Result<PublicCode, SelectionRefusal> {
    PublicCode::from_link(text).ok_or(SelectionRefusal::NotFound)
}

impl From<SelectionRefusal> for Problem {
    fn from(refusal: SelectionRefusal) -> Self {
        match refusal {
            SelectionRefusal::NotFound => Self::new(StatusCode::NOT_FOUND, "SELECTION_NOT_FOUND", refusal),
            SelectionRefusal::ShareNotFound => Self::new(StatusCode::NOT_FOUND, "SHARE_NOT_FOUND", refusal),
            SelectionRefusal::IdTaken => Self::new(StatusCode::CONFLICT, "ID_TAKEN", refusal),
            SelectionRefusal::StaleVersion { .. } => {
                Self::new(StatusCode::PRECONDITION_FAILED, "STALE_VERSION", format!("If-Match: {refusal}"))
            }
            SelectionRefusal::TooManyItems => too_many_items("favourites"),
            _ => Self::invalid(refusal),
        }
    }
}

/// `source` says where the items came from: a field of the request, or the favourites.
fn too_many_items(source: &str) -> Problem {
    let detail = format!("{source}: {}", SelectionRefusal::TooManyItems);
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "SELECTION_TOO_MANY_ITEMS", detail)
}

impl From<SelectionError> for Problem {
    fn from(error: SelectionError) -> Self {
        match error {
            SelectionError::Refused(refusal) => refusal.into(),
            SelectionError::Store(fault) => fault.into(),
            SelectionError::Favorites(fault) => {
                tracing::warn!(error = explain(&fault), "a request failed");
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "FAVORITES_UNAVAILABLE", fault)
            }
        }
    }
}
