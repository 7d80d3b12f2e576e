//! The roles that an installation does without. They are a [stored setting](crate::settings), so that every instance
//! and command agrees.

use std::collections::BTreeSet;

use tokio::sync::watch;

use crate::consumers::{DEV_STATS, POPULARITY, RELAY, declarations};

/// Ends abandoned views, computes the ranking, and deletes what is too old.
pub const JOBS: &str = "jobs";

/// The roles that do their work in the background. Only these can be disabled.
pub fn background_roles() -> Vec<&'static str> {
    let with_own_role = declarations().into_iter().filter(|consumer| consumer.role == consumer.name);
    [RELAY, JOBS].into_iter().chain(with_own_role.map(|consumer| consumer.role)).collect()
}

/// Checks the list that an operator has given, and returns it as it is stored.
pub fn parse_disabled_roles(list: &str) -> Result<String, String> {
    let roles = split_roles(list);
    let known = background_roles();
    if let Some(unknown) = roles.iter().find(|role| !known.contains(&role.as_str())) {
        return Err(format!("{unknown} cannot be disabled; use none, or some of {}", known.join(", ")));
    }

    // `dev-stats` is off unless it is given a ClickHouse, so nobody has to name it.
    for follower in
        declarations().iter().filter(|consumer| consumer.role != DEV_STATS && !roles.contains(consumer.role))
    {
        if let Some(upstream) = follower.follows.filter(|&upstream| roles.contains(upstream)) {
            return Err(format!("{} cannot work without {upstream}, so disable it too", follower.role));
        }
    }
    if roles.contains(JOBS) && !roles.contains(POPULARITY) {
        return Err(format!("{POPULARITY} cannot work without {JOBS}, so disable it too"));
    }
    Ok(Vec::from_iter(roles).join(","))
}

pub fn split_roles(list: &str) -> BTreeSet<String> {
    list.split(',').map(str::trim).filter(|role| !matches!(*role, "" | "none")).map(Into::into).collect()
}

/// The roles that are disabled now. Clones share them.
#[derive(Clone, Default)]
pub struct DisabledRoles(watch::Sender<BTreeSet<String>>);

impl DisabledRoles {
    pub fn contains(&self, role: &str) -> bool {
        self.0.borrow().contains(role)
    }

    pub async fn wait_until_enabled(&self, role: &str) {
        if self.contains(role) {
            tracing::info!(role, "the role is in PIN_DISABLED_ROLES, and does not run");
        }
        _ = self.0.subscribe().wait_for(|disabled| !disabled.contains(role)).await;
    }

    pub(crate) fn replace(&self, roles: BTreeSet<String>) {
        self.0.send_replace(roles);
    }
}

pub fn disabled_role_message(role: &str) -> String {
    format!(
        "the role {role} is disabled in this installation. To enable it, start an instance with a PIN_DISABLED_ROLES \
         that leaves it out, or with the value none"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_list_that_leaves_every_other_role_able_to_work_is_accepted() {
        assert_eq!(parse_disabled_roles(" funnel, crm,").unwrap(), "crm,funnel");
        assert_eq!(parse_disabled_roles("none").unwrap(), "");
        assert_eq!(parse_disabled_roles("views,popularity").unwrap(), "popularity,views");
        assert!(parse_disabled_roles("views").unwrap_err().contains("popularity cannot work without views"));
        assert!(parse_disabled_roles("jobs").unwrap_err().contains("popularity cannot work without jobs"));
        assert!(parse_disabled_roles("api").unwrap_err().contains("api cannot be disabled"));
    }
}
