//! The conditions that routes put on their callers.

use poem::http::StatusCode;

use super::gate::{Caller, Rule};
use crate::problem::{Answer, Problem};

macro_rules! permissions {
    ($($rule:ident = $name:literal,)*) => {
        /// Every permission that some route asks for.
        pub const PERMISSIONS: &[&str] = &[$($name),*];

        $(
            #[doc = concat!("Holds `", $name, "`.")]
            pub(crate) struct $rule;

            impl Rule for $rule {
                fn admit(caller: &Caller) -> Answer<Self> {
                    let granted = caller.claims()?.grant($name);
                    granted.then_some(Self).ok_or_else(|| forbidden(concat!("the token lacks the permission ", $name)))
                }
            }
        )*
    };
}

permissions! {
    ReadsStats = "user-activity.stats.view",
}

fn forbidden(detail: &str) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "FORBIDDEN", detail)
}
