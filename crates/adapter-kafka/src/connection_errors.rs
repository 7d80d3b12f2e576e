//! Finds out why a connection failed. The error of a failed call only says "transport failure". The real
//! cause, such as a bad certificate, appears only in librdkafka's log.

use std::sync::{Arc, Mutex, PoisonError};

use kernel::Fault;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::KafkaError;
use rdkafka::{ClientConfig, ClientContext};

use crate::login::Login;
use crate::unavailable;

/// A consumer that joins no group, and keeps its connection errors out of the log.
pub(crate) type Client = BaseConsumer<ConnectionErrors>;

/// Makes clients with the same settings.
#[derive(Clone)]
pub(crate) struct ClientFactory {
    pub(crate) config: ClientConfig,
    pub(crate) login: Login,
}

impl ClientFactory {
    pub(crate) fn create(&self) -> Result<Arc<Client>, Fault> {
        let client: Client =
            self.config.create_with_context(ConnectionErrors::default()).map_err(unavailable)?;
        Ok(self.login.keep_signed_in(client, Consumer::client))
    }
}

#[derive(Default)]
pub(crate) struct ConnectionErrors {
    last_error: Mutex<Option<String>>,
}

impl ConnectionErrors {
    /// Replaces the error of a failed call with the last logged cause, if there is one.
    pub(crate) fn explain<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        let mut last_error = self.last_error.lock().unwrap_or_else(PoisonError::into_inner);
        if result.is_ok() {
            *last_error = None;
        }
        match last_error.clone() {
            Some(cause) => Err(unavailable(cause)),
            None => result,
        }
    }
}

impl ClientContext for ConnectionErrors {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        if facility != "FAIL" {
            return;
        }
        let mut last_error = self.last_error.lock().unwrap_or_else(PoisonError::into_inner);
        // A host may have several addresses. If one of them refuses the connection, that must not replace
        // a more useful error from another, such as a failed handshake.
        if last_error.is_none() || !message.contains("Connection refused") {
            let cause = message.split_once("]: ").map_or(message, |(_thread, cause)| cause);
            *last_error = Some(cause.into());
        }
    }

    /// There is nothing to do here, because `poll` returns the same error.
    fn error(&self, _: KafkaError, _: &str) {}
}

impl ConsumerContext for ConnectionErrors {}
