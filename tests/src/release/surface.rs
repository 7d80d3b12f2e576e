//! The outputs that no contract under `openapi/` describes, as lines of text that can be compared: metrics,
//! `--json` reports, error codes and headers.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::repository_root;

const FILE: &str = "releases/outputs.txt";
/// Stands between a feature and its restriction in a line of `outputs.txt`.
const RESTRICTED_BY: &str = " => ";

/// A later release may add features. It may not remove one, and may not add a restriction to one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Surface {
    /// For example `metric pin_outbox_depth`.
    features: BTreeSet<String>,
    /// A feature, and something that its users must do or expect, such as `is split by consumer`.
    restrictions: BTreeSet<(String, String)>,
}

impl Surface {
    pub fn add(&mut self, feature: impl Into<String>) {
        self.features.insert(feature.into());
    }

    fn restrict(&mut self, feature: &str, restriction: impl Into<String>) {
        self.add(feature);
        self.restrictions.insert((feature.into(), restriction.into()));
    }

    /// Adds each metric of an OpenMetrics text, with its type, its labels and their values.
    pub fn add_metrics(&mut self, text: &str) {
        for line in text.lines() {
            if let Some(name_and_type) = line.strip_prefix("# TYPE ") {
                self.add(format!("metric {}", name_and_type.replace(' ', " is a ")));
            } else if !line.starts_with('#') {
                let (series, _value) = line.rsplit_once(' ').unwrap();
                self.add_series(series);
            }
        }
    }

    fn add_series(&mut self, series: &str) {
        let (name, labels) = series.trim_end_matches('}').split_once('{').unwrap_or((series, ""));
        let metric = format!("metric {name}");
        self.add(&metric);
        for (label, value) in labels.split(',').filter_map(|pair| pair.split_once('=')) {
            // A new label would split the series that a query selects.
            self.restrict(&metric, format!("is split by {label}"));
            if label != "version" {
                self.add(format!("{metric} has {label}={value}"));
            }
        }
    }

    /// Adds every field of a JSON value, with its type unless it is null.
    pub fn add_json(&mut self, place: &str, value: &Value) {
        self.add(place);
        match value {
            Value::Null => {}
            Value::Bool(_) => self.add(format!("{place} is a boolean")),
            Value::Number(_) => self.add(format!("{place} is a number")),
            Value::String(_) => self.add(format!("{place} is a string")),
            Value::Array(items) => items.iter().for_each(|item| self.add_json(&format!("{place}[]"), item)),
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| self.add_json(&format!("{place}.{name}"), field));
            }
        }
    }

    /// What would break a program that was written against `released`.
    pub fn breaking_changes_since(&self, released: &Self) -> Vec<String> {
        let removed =
            released.features.difference(&self.features).map(|feature| format!("removed: {feature}"));
        let stricter = self
            .restrictions
            .difference(&released.restrictions)
            .filter(|(feature, _)| released.features.contains(feature))
            .map(|(feature, restriction)| format!("stricter: {feature}{RESTRICTED_BY}{restriction}"));
        removed.chain(stricter).collect()
    }

    /// The outputs of the latest release, which include those of the earlier ones.
    pub fn released() -> Self {
        Self::parse(&std::fs::read_to_string(repository_root().join(FILE)).unwrap())
    }

    pub fn record(&self) {
        std::fs::write(repository_root().join(FILE), self.to_string()).unwrap();
    }

    fn parse(text: &str) -> Self {
        let mut surface = Self::default();
        for line in text.lines() {
            match line.split_once(RESTRICTED_BY) {
                Some((feature, restriction)) => surface.restrict(feature, restriction),
                None => surface.add(line),
            }
        }
        surface
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.features.clone();
        for (feature, restriction) in &self.restrictions {
            lines.insert(format!("{feature}{RESTRICTED_BY}{restriction}"));
        }
        lines.iter().try_for_each(|line| writeln!(formatter, "{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_removal_or_a_new_restriction_on_an_old_feature_breaks() {
        let released = Surface::parse("kept\nloosened => requires a\nremoved\ntightened");
        let today = Surface::parse("kept\nloosened\nnew => requires b\ntightened => requires c");
        assert_eq!(
            today.breaking_changes_since(&released),
            ["removed: removed", "stricter: tightened => requires c"]
        );
        assert_eq!(Surface::parse(&today.to_string()), today);
    }
}
