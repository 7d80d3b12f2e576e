//! Where ClickHouse is, how long we wait for it, and what its errors mean.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use clickhouse::Client;
use clickhouse::error::Error;
use kernel::Fault;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::settings;

const SERVICE: &str = "ClickHouse";
/// A lane that waits longer than a minute in all is removed from its group.
const TIMEOUT: Duration = Duration::from_secs(20);
pub(crate) const STATEMENT_FAILED: &str = "a statement has failed";
const BAD_URL: &str = "expected a URL such as https://user:password@host:8443/database, without parameters";

/// The limits of one query of the funnel.
#[derive(Clone, Copy, Debug)]
pub struct QueryLimits {
    pub seconds: u32,
    pub megabytes: u32,
}

impl QueryLimits {
    pub const DEFAULT: Self = Self { seconds: 10, megabytes: 1024 };
}

#[derive(Clone)]
pub struct ClickHouse {
    /// It names no database, so it works before ours exists.
    pub(crate) server: Client,
    pub(crate) client: Client,
    pub(crate) database: String,
    pub(crate) limits: QueryLimits,
}

impl ClickHouse {
    /// It does not connect yet. The error does not quote the URL, which may hold a password.
    pub fn new(url: &str, limits: QueryLimits) -> Result<Self, &'static str> {
        let url: Url = url.parse().map_err(|_| BAD_URL)?;
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if !matches!(url.scheme(), "http" | "https") || url.query().is_some() {
            return Err(BAD_URL);
        }
        // What stands before the database is the path under which a proxy serves ClickHouse.
        let (prefix, database) = url.path().trim_end_matches('/').rsplit_once('/').unwrap_or(("", "default"));

        let address = format!("{}{prefix}/", url.origin().ascii_serialization());
        let mut server = settings::pin(Client::default().with_url(address));
        // The crate's own headers for a user take only ASCII.
        if !url.username().is_empty() || url.password().is_some() {
            let user = if url.username().is_empty() { "default".into() } else { decode(url.username()) };
            let credentials = format!("{user}:{}", decode(url.password().unwrap_or_default()));
            server =
                server.with_header("Authorization", format!("Basic {}", BASE64_STANDARD.encode(credentials)));
        }
        let database = decode(database);
        let client = server.clone().with_database(&database);
        Ok(Self { server, client, database, limits })
    }
}

pub(crate) async fn run<T>(call: impl Future<Output = Result<T, Error>>) -> Result<T, Fault> {
    within(TIMEOUT, call).await.map_err(to_fault)
}

pub(crate) async fn within<T>(
    limit: Duration,
    call: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    tokio::time::timeout(limit, call).await.unwrap_or(Err(Error::TimedOut))
}

/// The number of the server's error.
pub(crate) fn error_code(error: &Error) -> Option<u32> {
    let Error::BadResponse(text) = error else { return None };
    text.split_once("Code: ")?.1.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

pub(crate) fn to_fault(error: Error) -> Fault {
    let reason = match (&error, error_code(&error)) {
        // An answer without a code is a proxy's. The codes are those of a server that is overloaded or lacks its replicas.
        (Error::Network(_) | Error::TimedOut | Error::BadResponse(_), None)
        | (_, Some(202 | 209 | 210 | 242 | 252 | 285 | 286 | 319 | 999)) => {
            return Fault::unavailable(SERVICE, error);
        }
        (_, Some(60 | 81)) => "its tables are missing, and the role dev-stats creates them",
        (_, Some(192..=194 | 516)) => "it refuses the user or the password",
        (_, Some(164 | 497)) => "the user lacks a grant",
        (_, Some(452)) => "the user's profile forbids a setting that we need",
        _ => STATEMENT_FAILED,
    };
    Fault::failed(SERVICE, reason, error)
}
