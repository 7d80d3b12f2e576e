//! Turns the driver's errors into faults. We go by the SQLSTATE code and not by the message, because the
//! language of the message depends on the server's settings.

use std::io;

use deadpool::managed::PoolError;
use kernel::{Fault, explain};
use tokio_postgres::Error;
use tokio_postgres::error::{DbError, SqlState};

use crate::connection::ConnectError;

pub(crate) const SERVICE: &str = "PostgreSQL";
pub(crate) const READ_ONLY: &str = "the database is read-only";
const LOCK_TIMEOUT: &str = "a lock was not granted in time";
const UNIQUE_VIOLATION: &str = "a unique constraint is violated";
const NOT_MIGRATED: &str = "a table or column is missing; run `pin-engagement migrate`";
const FORGOTTEN_POOLER: &str =
    "a prepared statement got lost; behind a pooler in transaction mode, set PIN_DATABASE_POOLER=transaction";

enum Kind {
    /// The values of a record caused the error.
    BadData,
    /// The server is unreachable, restarting or overloaded.
    Unavailable,
    /// The server has a reason that passes by itself, or with a failover.
    Transient(&'static str),
    /// Any other error. It must not turn good records into dead letters.
    Failed(&'static str),
}

/// Prefixes of SQLSTATE codes. The first one that matches is used.
const KIND_BY_CODE: &[(&str, Kind)] = &[
    ("08", Kind::Unavailable),
    ("22", Kind::BadData),
    ("23502", Kind::Failed("a NOT NULL constraint is violated")),
    ("23503", Kind::Failed("a foreign key is violated")),
    ("23505", Kind::Failed(UNIQUE_VIOLATION)),
    ("23514", Kind::BadData),
    ("25006", Kind::Transient(READ_ONLY)),
    ("25P03", Kind::Failed("the transaction was idle for too long")),
    ("26000", Kind::Failed(FORGOTTEN_POOLER)),
    ("28", Kind::Failed("the login was refused")),
    ("3D", Kind::Failed("the database does not exist")),
    ("3F", Kind::Failed(NOT_MIGRATED)),
    ("40", Kind::Transient("the transaction conflicted with another one")),
    ("42501", Kind::Failed("a privilege is missing")),
    ("42703", Kind::Failed(NOT_MIGRATED)),
    ("42P01", Kind::Failed(NOT_MIGRATED)),
    ("42P05", Kind::Failed(FORGOTTEN_POOLER)),
    ("53100", Kind::Transient("the disk is full")),
    ("53", Kind::Unavailable),
    ("55P03", Kind::Transient(LOCK_TIMEOUT)),
    ("57014", Kind::Transient("the statement timed out or was cancelled")),
    ("57", Kind::Unavailable),
];

pub(crate) fn is_network_error(error: &Error) -> bool {
    error.is_closed() || std::error::Error::source(error).is_some_and(|source| source.is::<io::Error>())
}

fn kind_of(state: &SqlState) -> &'static Kind {
    let found = KIND_BY_CODE.iter().find(|(prefix, _)| state.code().starts_with(prefix));
    found.map_or(&Kind::Failed("a statement failed"), |(_, kind)| kind)
}

/// An error of the server, without the parts that can quote a row. Errors reach the log, which cannot be erased.
#[derive(Debug, thiserror::Error)]
#[error("{message} (SQLSTATE {})", code.code())]
struct ServerError {
    code: SqlState,
    message: String,
}

impl From<&DbError> for ServerError {
    fn from(error: &DbError) -> Self {
        // Values are in an error's detail, except that a data exception has them in its message.
        let is_data_exception = error.code().code().starts_with("22");
        let message = if is_data_exception { "a value is not valid" } else { error.message() };
        Self { code: error.code().clone(), message: message.into() }
    }
}

pub(crate) fn classify(error: Error) -> Fault {
    let Some(reported) = error.as_db_error().map(ServerError::from) else {
        if is_network_error(&error) {
            return Fault::unavailable(SERVICE, error);
        }
        return Fault::failed(SERVICE, "the result does not have the expected form", error);
    };
    match kind_of(&reported.code) {
        Kind::BadData => Fault::BadData(reported.into()),
        Kind::Unavailable => Fault::unavailable(SERVICE, reported),
        Kind::Transient(reason) | Kind::Failed(reason) => Fault::failed(SERVICE, reason, reported),
    }
}

/// A record cannot cause a failed connection, so the result is never [`Fault::BadData`].
pub(crate) fn classify_connect(error: PoolError<ConnectError>) -> Fault {
    let PoolError::Backend(error) = error else { return Fault::unavailable(SERVICE, error) };
    match error.refusal().and_then(Error::code).map(kind_of) {
        Some(Kind::BadData) => Fault::failed(SERVICE, "a parameter of the connection is not valid", error),
        Some(Kind::Transient(reason) | Kind::Failed(reason)) => Fault::failed(SERVICE, reason, error),
        _ if error.found_standby() => Fault::failed(SERVICE, READ_ONLY, error),
        _ => Fault::unavailable(SERVICE, error),
    }
}

/// Whether this cause of a fault passes without an operator. A failed TLS handshake does not.
pub(crate) fn is_transient(cause: &(dyn std::error::Error + 'static)) -> bool {
    let passes = |state: &SqlState| matches!(kind_of(state), Kind::Unavailable | Kind::Transient(_));
    if let Some(error) = cause.downcast_ref::<ConnectError>() {
        return error.refusal().is_none_or(|refusal| refusal.code().is_some_and(passes));
    }
    cause.downcast_ref::<ServerError>().is_some_and(|error| passes(&error.code))
        || cause.downcast_ref().is_some_and(is_network_error)
        || cause.is::<io::Error>()
}

pub(crate) fn is_lock_timeout(fault: &Fault) -> bool {
    matches!(fault, Fault::Failed { reason: LOCK_TIMEOUT, .. })
}

pub(crate) fn is_unique_violation(fault: &Fault) -> bool {
    matches!(fault, Fault::Failed { reason: UNIQUE_VIOLATION, .. })
}

/// A copy for each of the callers whose shared transaction has failed.
pub(crate) fn copy_of(fault: &Fault) -> Fault {
    let cause = std::error::Error::source(fault).map(explain).unwrap_or_default();
    match fault {
        Fault::Failed { reason, .. } => Fault::failed(SERVICE, reason, cause),
        Fault::BadData(_) => Fault::BadData(cause.into()),
        _ => Fault::unavailable(SERVICE, cause),
    }
}

pub(crate) fn timed_out(message: &'static str) -> Fault {
    Fault::unavailable(SERVICE, io::Error::new(io::ErrorKind::TimedOut, message))
}
