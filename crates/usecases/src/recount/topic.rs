//! Reads the views of the topic, for a rebuild or for a void by user or session.

use std::collections::HashMap;
use std::sync::Arc;

use async_stream::try_stream;
use contracts::Fields;
use domain_views::{StagedView, ViewSource};
use kernel::RowStream;
use messaging::clock::Clock;
use messaging::consuming::{Checkpoints, Record, TopicConsumer, TopicHistory, TopicReader};
use telemetry::Progress;

use super::Sources;
use crate::settings::CommandLimits;
use crate::views::read_view;

pub struct ViewTopic {
    /// The consumer that counts views. Records whose dead letter is open or discarded are skipped.
    pub consumer: TopicConsumer,
    pub reader: Arc<dyn TopicReader>,
    pub clock: Arc<dyn Clock>,
    pub limits: CommandLimits,
}

impl ViewTopic {
    /// The valid views. At their end, `sources` says what was read.
    pub(crate) fn views<'a>(
        &'a self,
        source_of: impl Fn(&Fields<'_>) -> ViewSource + Send + Sync + 'a,
        sources: &'a mut Sources,
        progress: &'a dyn Progress,
    ) -> RowStream<'a, StagedView> {
        Box::pin(try_stream! {
            let checkpoints = self.consumer.checkpoints().await?;
            let topic = self.consumer.topics[0].clone();
            let mut history = TopicHistory::open(&self.consumer, &*self.reader, topic, progress).await?;
            let mut latest_timestamps = HashMap::new();
            while let Some(records) = history.next().await? {
                let views = self.read_views(&records, &checkpoints, &mut latest_timestamps, &source_of);
                sources.poison += (records.len() - views.len()) as u64;
                yield views;
            }
            sources.topic_records = history.read;
            sources.set_aside = history.skipped;
            sources.deleted_from_topic = history.deleted;
            let checkpoints = self.consumer.checkpoints().await?;
            sources.is_topic_whole = history.is_whole(&checkpoints).await?;
        })
    }

    fn read_views(
        &self,
        records: &[Record],
        checkpoints: &Checkpoints,
        latest_timestamps: &mut HashMap<i32, i64>,
        source_of: impl Fn(&Fields<'_>) -> ViewSource,
    ) -> Vec<StagedView> {
        let now = self.clock.now();
        let mut views = Vec::with_capacity(records.len());
        for record in records {
            // Only timestamps can order two partitions. Within one, they must not go back.
            let latest = latest_timestamps.entry(record.partition.index).or_insert(record.timestamp);
            *latest = record.timestamp.max(*latest);
            let is_unread =
                checkpoints.get(&record.partition).is_none_or(|stored| record.offset >= stored.next_offset);
            let limits = if is_unread { &self.limits.current } else { &self.limits.past };
            if let Ok(fields) = Fields::parse(record.value.as_deref())
                && let Ok(view) = read_view(&fields, limits, now)
            {
                views.push(StagedView { view, source: source_of(&fields), sent_order: *latest, is_unread });
            }
        }
        views
    }
}
