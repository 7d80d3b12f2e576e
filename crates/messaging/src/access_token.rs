//! The tokens with which this service identifies itself to Kafka and to other services.

use async_trait::async_trait;
use kernel::Fault;
use secrecy::SecretString;
use time::OffsetDateTime;

#[derive(Clone)]
pub struct AccessToken {
    pub secret: SecretString,
    pub expires_at: OffsetDateTime,
}

#[async_trait]
pub trait TokenSource: Send + Sync {
    /// A token that has not expired. Ask for each use, because the source keeps and renews it.
    async fn token(&self) -> Result<AccessToken, Fault>;
}
