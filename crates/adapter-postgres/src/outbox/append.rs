use std::sync::atomic::Ordering::Relaxed;

use kernel::Fault;
use messaging::publishing::Message;

use super::handling;
use crate::columns::column;
use crate::connection::Connection;

const APPEND: &str = "
    INSERT INTO engagement.outbox (topic, key, value, headers, handling)
    SELECT unnest($1::text[]), unnest($2::bytea[]), unnest($3::bytea[]), unnest($4::text[])::json, unnest($5::text[])";

impl Connection {
    /// Appends in this order. Lock the aggregate first, or ids will not follow the order of commits.
    pub(crate) async fn append(&self, messages: &[Message]) -> Result<(), Fault> {
        if messages.is_empty() {
            return Ok(());
        }
        let topics = column(messages, |message| &*message.record().topic);
        let keys = column(messages, |message| &message.record().key);
        let values = column(messages, |message| &message.record().value);
        let headers = column(messages, |message| serde_json::to_string(&message.record().headers).ok());
        let handlings = column(messages, |message| handling(message.mode()));
        self.execute(APPEND, &[&topics, &keys, &values, &headers, &handlings]).await?;
        self.appended.store(true, Relaxed);
        Ok(())
    }
}
