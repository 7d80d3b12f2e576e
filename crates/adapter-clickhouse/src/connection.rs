//! Where ClickHouse is, how long we wait for it, and what its errors mean.

use std::time::Duration;

use clickhouse::Client;
use clickhouse::error::Error;
use kernel::Fault;
use percent_encoding::percent_decode_str;
use url::Url;

const SERVICE: &str = "ClickHouse";
const TIMEOUT: Duration = Duration::from_secs(60);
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
        let path = url.path().trim_matches('/');
        if !matches!(url.scheme(), "http" | "https") || url.query().is_some() || path.contains('/') {
            return Err(BAD_URL);
        }

        let mut server = Client::default().with_url(url.origin().ascii_serialization());
        if !url.username().is_empty() {
            server = server.with_user(decode(url.username()));
        }
        if let Some(password) = url.password() {
            server = server.with_password(decode(password));
        }
        let database = if path.is_empty() { "default".into() } else { decode(path) };
        // A server's profile may make an insert answer before it is stored.
        let client = server.clone().with_database(&database).with_setting("async_insert", "0");
        // Otherwise the server would go on with a statement that we have given up.
        let client = client.with_setting("max_execution_time", TIMEOUT.as_secs().to_string());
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
    let reason = match error_code(&error) {
        None => return Fault::unavailable(SERVICE, error),
        Some(60 | 81) => "its tables are missing, and the role dev-stats creates them",
        Some(192..=194 | 516) => "it refuses the user or the password",
        Some(164 | 497) => "the user lacks a grant",
        Some(_) => "a statement has failed",
    };
    Fault::failed(SERVICE, reason, error)
}
