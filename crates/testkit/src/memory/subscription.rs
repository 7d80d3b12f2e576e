use async_trait::async_trait;
use kernel::Fault;
use messaging::consuming::{Delivery, Offsets, Partition, Polled, Subscription, TopicConsumer};

use super::MemoryBroker;

/// One member of a consumer group.
struct Member {
    broker: MemoryBroker,
    consumer: TopicConsumer,
    index: usize,
    positions: Offsets,
}

impl MemoryBroker {
    /// Joins the consumer's group as the member with this index.
    pub fn join(&self, consumer: &TopicConsumer, index: usize) -> Box<dyn Subscription> {
        Box::new(Member {
            broker: self.clone(),
            consumer: consumer.clone(),
            index,
            positions: Offsets::new(),
        })
    }
}

impl Member {
    fn rebalance(&mut self) -> Option<Polled> {
        let cluster = self.broker.cluster();
        let is_ours = |partition: &Partition| {
            let owner = cluster.assignments.get(&(self.consumer.name, partition.clone())).copied();
            self.consumer.topics.contains(&partition.topic) && owner.unwrap_or(0) == self.index
        };

        let revoked: Vec<_> =
            self.positions.keys().filter(|partition| !is_ours(partition)).cloned().collect();
        if !revoked.is_empty() {
            self.positions.retain(|partition, _| is_ours(partition));
            return Some(Polled::Revoked(revoked));
        }

        let committed = |partition| cluster.committed.get(self.consumer.name)?.get(partition).copied();
        let is_new = |partition: &&Partition| is_ours(partition) && !self.positions.contains_key(partition);
        let new_partitions = cluster.records.keys().filter(is_new);
        let assigned: Offsets =
            new_partitions.map(|partition| (partition.clone(), committed(partition).unwrap_or(0))).collect();
        self.positions.extend(assigned.clone());
        (!assigned.is_empty()).then_some(Polled::Assigned(assigned))
    }
}

#[async_trait]
impl Subscription for Member {
    async fn poll(&mut self, max_records: usize) -> Result<Polled, Fault> {
        self.broker.faults.call(|| ()).await?;
        // A member may go on for a while with partitions that another member has been given.
        if !self.broker.faults.should_fail()
            && let Some(rebalance) = self.rebalance()
        {
            return Ok(rebalance);
        }

        let cluster = self.broker.cluster();
        let mut delivery = Delivery { has_backlog: self.broker.faults.pick(0..3) > 0, ..Delivery::default() };
        for (partition, position) in &mut self.positions {
            let unread = cluster.records[partition].iter().skip(*position as usize);
            let room = max_records - delivery.records.len();
            for record in unread.take(self.broker.faults.pick(0..8).min(room)) {
                *position = record.offset + 1;
                delivery.records.push(record.clone());
                delivery.reached.insert(partition.clone(), *position);
            }
        }
        Ok(Polled::Delivered(delivery))
    }

    async fn check_access(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn rejoin(&mut self) -> Result<(), Fault> {
        self.positions.clear();
        Ok(())
    }

    fn seek(&mut self, partition: &Partition, offset: i64) {
        self.positions.insert(partition.clone(), offset);
    }

    fn acknowledge(&mut self, offsets: &Offsets) {
        if !self.broker.faults.should_fail() {
            self.broker.cluster().committed.entry(self.consumer.name).or_default().extend(offsets.clone());
        }
    }

    fn low_watermark(&self, _: &Partition) -> i64 {
        0
    }
}
