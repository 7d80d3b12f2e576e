//! What a release answered over HTTP about the data that it had stored.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Release;
use super::scenario::USER;
use crate::{Deployment, Instance};

const FILE: &str = "answers.json";

/// The answer to a GET request by the scenario's user.
#[derive(Debug, Serialize, Deserialize)]
pub struct RecordedAnswer {
    pub path: String,
    pub status: u16,
    /// Null for an error, whose sentences may be reworded.
    pub body: Value,
}

impl RecordedAnswer {
    pub async fn fetch(api: &Instance, path: &str) -> Self {
        let response = api.get(path).as_user(USER).await;
        let body = if response.status == 200 { response.expect_status(200) } else { Value::Null };
        Self { path: path.into(), status: response.status, body }
    }

    /// Whether `later` says the same. It may have more fields.
    pub fn is_kept_by(&self, later: &Self) -> bool {
        self.status == later.status && is_contained(&self.body, &later.body)
    }
}

fn is_contained(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(name, old)| match new.get(name) {
                // A cursor is opaque. The request for the next page shows that the old one still works.
                Some(new) if name == "nextCursor" => old.is_null() == new.is_null(),
                Some(new) => name == "nextUpdatedSince" || is_contained(old, new),
                None => false,
            })
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_contained(old, new))
        }
        // serde_json may read the last digit of a fraction differently each time that it has written one.
        (Value::Number(old), Value::Number(new)) if old.is_f64() && new.is_f64() => {
            old.as_f64().zip(new.as_f64()).is_some_and(|(old, new)| (old - new).abs() < 1e-9)
        }
        _ => old == new,
    }
}

impl Release {
    /// Records the answer to each path, and to each later page of a list.
    pub async fn write_answers(&self, deployment: &Deployment, api: &Instance, paths: &[String]) {
        let mut answers = Vec::new();
        for path in paths {
            let mut next_page = Some(path.clone());
            while let Some(page) = next_page {
                let answer = RecordedAnswer::fetch(api, &page).await;
                next_page =
                    answer.body["nextCursor"].as_str().map(|cursor| format!("{path}&cursor={cursor}"));
                answers.push(answer);
            }
        }
        self.write_from(deployment, FILE, &(serde_json::to_string_pretty(&answers).unwrap() + "\n"));
    }

    pub fn answers(&self, deployment: &Deployment) -> Vec<RecordedAnswer> {
        serde_json::from_str(&self.read_for(deployment, FILE)).unwrap()
    }
}
