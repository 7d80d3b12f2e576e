//! Finds a partition that a rebalance has given to no member.
//!
//! The leader of a group assigns the partitions that one broker names at that moment. That broker may not know
//! a new topic yet, or the topic is just being created again. librdkafka does not compare this answer with
//! later ones, so such partitions would stay unread until something else causes a rebalance.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Buf;
use futures_util::FutureExt;
use kernel::{Fault, explain};
use messaging::consuming::Partition;
use rdkafka::consumer::Consumer;
use tokio::task::block_in_place;
use tokio_util::task::AbortOnDropHandle;

use crate::cluster::{REQUEST_TIMEOUT, fetch_topics};
use crate::connection_errors::ClientFactory;
use crate::unavailable;

/// A partition that moves has no owner between two rebalances, so we wait for the second. By then, librdkafka
/// has also noticed a topic that is still missing, and joins again when it appears.
const DELAY: Duration = Duration::from_secs(8);

/// It runs in the background and has its own client, so it never holds up a member's records.
pub(crate) struct OwnerCheck {
    group: Arc<Group>,
    task: Option<AbortOnDropHandle<Option<Partition>>>,
}

struct Group {
    name: String,
    topics: Vec<Arc<str>>,
    clients: ClientFactory,
}

impl OwnerCheck {
    pub(crate) fn new(group: &str, topics: &[Arc<str>], clients: ClientFactory) -> Self {
        let group = Group { name: group.into(), topics: topics.into(), clients };
        Self { group: Arc::new(group), task: None }
    }

    /// Call this after each rebalance. It cancels the check of the previous one.
    pub(crate) fn restart(&mut self) {
        let group = self.group.clone();
        let task = tokio::spawn(async move {
            loop {
                tokio::time::sleep(DELAY).await;
                match block_in_place(|| group.find_unowned()) {
                    Ok(partition) => return partition,
                    Err(fault) => tracing::debug!(error = explain(&fault), "the owners are not known yet"),
                }
            }
        });
        self.task = Some(AbortOnDropHandle::new(task));
    }

    /// Returns a partition without an owner, if the check has ended and found one.
    pub(crate) fn take_unowned(&mut self) -> Option<Partition> {
        let outcome = self.task.as_mut()?.now_or_never()?;
        self.task = None;
        outcome.ok()?
    }
}

impl Group {
    fn find_unowned(&self) -> Result<Option<Partition>, Fault> {
        let client = self.clients.create()?;
        let survey = fetch_topics(client.client(), &self.topics)?;

        // librdkafka's newer call, `DescribeConsumerGroups`, can abort the process when a broker times out.
        let list = client.fetch_group_list(Some(&self.name), REQUEST_TIMEOUT).map_err(unavailable)?;
        let group = list.groups().iter().find(|group| group.state() == "Stable");
        let group = group.ok_or_else(|| unavailable(format!("the group {} is not stable", self.name)))?;
        let mut owned = BTreeSet::new();
        for assignment in group.members().iter().filter_map(|member| member.assignment()) {
            owned.extend(decode_assignment(assignment).unwrap_or_default());
        }

        let mut partitions = survey.ranges.into_keys().chain(survey.without_leader);
        Ok(partitions.find(|partition| !owned.contains(partition)))
    }
}

/// Reads Kafka's `ConsumerProtocolAssignment`. Every version of it starts with the topics and their partitions.
fn decode_assignment(mut bytes: &[u8]) -> Option<Vec<Partition>> {
    let _version = bytes.try_get_i16().ok()?;
    let topic_count = bytes.try_get_i32().ok()?;
    let mut partitions = Vec::new();
    for _ in 0..topic_count {
        let name_length = bytes.try_get_u16().ok()?;
        let name = bytes.split_off(..usize::from(name_length))?;
        let topic: Arc<str> = str::from_utf8(name).ok()?.into();
        let partition_count = bytes.try_get_i32().ok()?;
        for _ in 0..partition_count {
            partitions.push(Partition { topic: topic.clone(), index: bytes.try_get_i32().ok()? });
        }
    }
    Some(partitions)
}
