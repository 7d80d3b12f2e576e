//! Parses the `ids` of a query or of a body.

use std::collections::HashSet;

use poem_openapi::Object;
use poem_openapi::types::Example;
use serde::Deserialize;
use uuid::Uuid;

use crate::problem::{ApiResult, Problem};

const MAX_IDS: usize = 500;

/// Ids that may be too many for a URL. By default, nginx refuses a URL with 220 of them.
#[derive(Deserialize, Object)]
#[oai(example)]
pub(crate) struct IdList {
    /// 1 to 500 UUIDs.
    pub(crate) ids: Vec<String>,
}

impl Example for IdList {
    fn example() -> Self {
        Self { ids: vec!["0b1ec700-0000-4000-8000-000000000001".into()] }
    }
}

/// Returns the distinct ids in the order of the request.
///
/// The parameter may be repeated, and each value may be a comma-separated list: `ids=a,b&ids=c`.
pub(crate) fn parse_ids<Id: From<Uuid>>(values: &[String]) -> ApiResult<Vec<Id>> {
    let texts = values.iter().flat_map(|value| value.split(',')).map(str::trim);

    let mut ids = Vec::new();
    let mut seen = HashSet::new();
    for text in texts.filter(|text| !text.is_empty()) {
        let Ok(id) = Uuid::try_parse(text) else {
            return Err(Problem::invalid(format!("ids: \"{text:.64}\" is not a UUID")));
        };
        if seen.insert(id) {
            ids.push(id.into());
        }
        if ids.len() > MAX_IDS {
            return Err(Problem::invalid(format!("ids: over the limit of {MAX_IDS} ids")));
        }
    }

    if ids.is_empty() {
        return Err(Problem::invalid(format!("ids: give 1 to {MAX_IDS} ids")));
    }
    Ok(ids)
}
