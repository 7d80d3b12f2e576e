use std::error::Error;

type Cause = Box<dyn Error + Send + Sync>;

/// Why a port could not do its work. A broken business rule is never a `Fault`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The same call may succeed later. A write that fails this way may have taken effect.
    #[error("{service} is unavailable")]
    Unavailable {
        /// The service, as a person would name it.
        service: &'static str,
        /// What went wrong.
        #[source]
        cause: Cause,
    },
    /// The store will never take these values. Nothing was written.
    #[error("the data cannot be stored")]
    BadData(#[source] Cause),
}

impl Fault {
    /// A passing fault of `service`.
    pub fn unavailable(service: &'static str, cause: impl Into<Cause>) -> Self {
        Self::Unavailable { service, cause: cause.into() }
    }
}

/// An error with its causes on one line. Alone, a driver's error often says just "db error".
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let mut line = error.to_string();
    for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
        let cause = cause.to_string();
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    line
}
