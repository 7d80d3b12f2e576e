//! Everything that another program can depend on, as lines of text that can be compared.

mod command_line;
mod documents;
mod outputs;

use std::collections::BTreeSet;
use std::fmt;

/// Stands between a feature and its restriction in a line of `surface.txt`.
const RESTRICTED_BY: &str = " => ";

/// A later release may add features. It may not remove one, and may not add a restriction to one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Surface {
    /// For example `command serve --roles`.
    features: BTreeSet<String>,
    /// A feature, and something that its users must do or expect, such as `requires --database-url`.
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

    pub(super) fn parse(text: &str) -> Self {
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
