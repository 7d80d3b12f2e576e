use std::sync::Arc;

use kernel::Fault;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::DefaultProducerContext;

use crate::unavailable;

/// librdkafka's mock broker on loopback, for the demo. It keeps 5 MiB a partition, has no admin
/// API and delivers aborted records, so no test of a guarantee may use it.
pub struct InProcessBroker(MockCluster<'static, DefaultProducerContext>);

impl InProcessBroker {
    pub fn start(topics: &[Arc<str>]) -> Result<Self, Fault> {
        let cluster = MockCluster::new(1).map_err(unavailable)?;
        topics.iter().try_for_each(|topic| cluster.create_topic(topic, 6, 1)).map_err(unavailable)?;
        Ok(Self(cluster))
    }

    pub fn address(&self) -> String {
        self.0.bootstrap_servers()
    }
}
