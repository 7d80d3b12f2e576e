use std::error::Error;

type Cause = Box<dyn Error + Send + Sync>;

/// Why a port could not do its work. A broken business rule is never a `Fault`.
///
/// A consumer traces [`BadData`](Self::BadData) to one record, which becomes a dead letter. It retries
/// every other fault.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// A transient error: the same call may succeed later. A write may still have taken effect.
    #[error("{service} is unavailable")]
    Unavailable {
        /// The name of the service, such as `PostgreSQL`.
        service: &'static str,
        /// What went wrong.
        #[source]
        cause: Cause,
    },
    /// The service answered with an error that is not caused by the data, such as a missing privilege.
    /// The same call may succeed once an operator has removed the cause.
    #[error("{service} reported an error: {reason}")]
    Failed {
        /// The name of the service.
        service: &'static str,
        /// The kind of error. It quotes no data, so it can be shown to any caller.
        reason: &'static str,
        /// The service's own message.
        #[source]
        cause: Cause,
    },
    /// The store will never accept these values. Nothing was written.
    #[error("the data cannot be stored")]
    BadData(#[source] Cause),
}

impl Fault {
    /// A transient error of `service`.
    pub fn unavailable(service: &'static str, cause: impl Into<Cause>) -> Self {
        Self::Unavailable { service, cause: cause.into() }
    }

    /// An error that `service` reported, and that is neither transient nor caused by the data.
    pub fn failed(service: &'static str, reason: &'static str, cause: impl Into<Cause>) -> Self {
        Self::Failed { service, reason, cause: cause.into() }
    }
}

/// Formats an error and its causes as one line.
///
/// Without its causes, a driver's error often says only "db error".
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
