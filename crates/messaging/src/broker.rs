use std::sync::Arc;

use kernel::Fault;

use crate::consuming::TopicReader;
use crate::topic_admin::TopicAdmin;

/// Makes clients of one Kafka cluster. A reader uses the name of a group only for its ACLs.
pub trait Broker: Send + Sync {
    /// A reader for replays and lanes. For this reader, a partition ends at its first open transaction.
    fn reader(&self, group: &str) -> Result<Arc<dyn TopicReader>, Fault>;

    /// A reader for measuring lag. It also sees the records after an open transaction, because those are waiting to be
    /// consumed too.
    fn uncommitted_reader(&self, group: &str) -> Result<Arc<dyn TopicReader>, Fault>;

    fn topic_admin(&self) -> Result<Arc<dyn TopicAdmin>, Fault>;
}
