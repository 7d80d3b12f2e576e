//! The services of one installation, and the use cases that a command or a role makes from them.

use std::sync::Arc;

use async_trait::async_trait;
use contracts::DecisionCopy;
use domain_dev_stats::{FactSource, FactStore, ItemFact};
use domain_feeds::{Action, AddedToSelection, Attachment};
use domain_personal_data::{PersonalDataStore, WithOrigin};
use domain_popularity::PopularityStore;
use domain_views::{AdjustmentLog, RecountStore, View};
use kernel::Fault;
use messaging::backlog::LagReader;
use messaging::broker::Broker;
use messaging::clock::SystemClock;
use messaging::consuming::{BatchHandler, ConsumerProgress, Inbox, TopicConsumer, TopicReader, handler};
use messaging::dead_letters::DeadLetters;
use messaging::topics::TopicPrefix;

use crate::consumers::{
    ACTIONS, CRM, DECISIONS, DEV_STATS, DEV_STATS_ITEMS, FUNNEL, POPULARITY, VIEWS, declarations,
};
use crate::decisions::DecisionDecoder;
use crate::dev_stats::{DevStats, ItemDecoder, ViewEvent, ViewEventDecoder};
use crate::personal_data::{PersonalData, PersonalTopics};
use crate::popularity::{ViewerDecoder, ViewerOfView};
use crate::settings::CurrentLimits;
use crate::status::{StatusCache, StatusReader, StatusStore};
use crate::views::ViewDecoder;
use crate::{catalogue, feeds};

/// The database, as the commands and the consumers need it.
#[async_trait]
pub trait Store:
    AdjustmentLog
    + ConsumerProgress
    + DeadLetters
    + FactSource
    + PersonalDataStore
    + PopularityStore
    + RecountStore
    + StatusStore
    + Inbox<View>
    + Inbox<WithOrigin<Action>>
    + Inbox<WithOrigin<Attachment>>
    + Inbox<AddedToSelection>
    + Inbox<ViewerOfView>
    + Inbox<ViewEvent>
    + Inbox<ItemFact>
    + Inbox<DecisionCopy>
{
    /// A command calls this before it writes. It could otherwise undo what a newer release has stored, such as an
    /// adjustment of a kind that it does not know.
    async fn require_same_schema(&self) -> Result<(), Fault>;
}

/// ClickHouse, and the inboxes that insert into it.
#[derive(Clone)]
pub struct Analytics {
    pub store: Arc<dyn FactStore>,
    pub views: Arc<dyn Inbox<ViewEvent>>,
    pub items: Arc<dyn Inbox<ItemFact>>,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    /// The process was not told where the service is.
    #[error("{0}: it is not set")]
    NotSet(&'static str),
    #[error(transparent)]
    Fault(#[from] Fault),
}

#[derive(Clone)]
pub struct Installation {
    pub store: Arc<dyn Store>,
    pub prefix: TopicPrefix,
    pub broker: Option<Arc<dyn Broker>>,
    pub analytics: Option<Analytics>,
}

impl Installation {
    /// Joins a consumer's decoder with its inbox.
    fn handler(&self, name: &str, limits: &CurrentLimits) -> Arc<dyn BatchHandler> {
        let store = self.store.clone();
        let clock = Arc::new(SystemClock);
        match name {
            VIEWS => handler(ViewDecoder { limits: limits.clone(), clock }, store),
            ACTIONS => handler(feeds::ActionDecoder, store),
            CRM => handler(feeds::AttachmentDecoder, store),
            FUNNEL => handler(feeds::FunnelDecoder, store),
            POPULARITY => handler(ViewerDecoder(clock), store),
            DEV_STATS => handler(ViewEventDecoder(ViewerDecoder(clock)), store),
            DEV_STATS_ITEMS => handler(ItemDecoder(clock), store),
            DECISIONS => handler(DecisionDecoder, store),
            _ => unreachable!("the consumer {name} is declared, but has no handler"),
        }
    }

    pub fn consumers(&self, limits: &CurrentLimits) -> Vec<TopicConsumer> {
        let consumers = declarations().into_iter().map(|declared| TopicConsumer {
            name: declared.name,
            role: declared.role,
            topics: declared.topics.iter().map(|topic| self.prefix.topic(topic)).collect(),
            freshness: declared.freshness,
            follows: declared.follows,
            may_join_late: [POPULARITY, DEV_STATS].contains(&declared.role),
            max_batch: declared.max_batch,
            is_paced: declared.role == DEV_STATS,
            handler: self.handler(declared.name, limits),
            progress: self.store.clone(),
        });
        consumers.collect()
    }

    pub fn consumer(&self, name: &str, limits: &CurrentLimits) -> TopicConsumer {
        let found = self.consumers(limits).into_iter().find(|consumer| consumer.name == name);
        found.expect("the name is that of a declaration")
    }

    /// The consumers that are expected to run.
    pub fn expected_consumers(&self) -> Vec<TopicConsumer> {
        // The limits only affect decoding, and no caller decodes.
        let mut consumers = self.consumers(&CurrentLimits::default());
        consumers.retain(|consumer| consumer.role != DEV_STATS || self.analytics.is_some());
        consumers
    }

    /// They insert into ClickHouse. Those that [`consumers`](Self::consumers) gives only queue their facts.
    pub fn dev_stats_consumers(&self) -> Result<[TopicConsumer; 2], ServiceError> {
        let Analytics { views, items, .. } = self.analytics()?.clone();
        let with =
            |name, handler| TopicConsumer { handler, ..self.consumer(name, &CurrentLimits::default()) };
        let clock = Arc::new(SystemClock);
        Ok([
            with(DEV_STATS, handler(ViewEventDecoder(ViewerDecoder(clock.clone())), views)),
            with(DEV_STATS_ITEMS, handler(ItemDecoder(clock), items)),
        ])
    }

    /// It reads as that consumer's group, and moves no offset.
    pub fn reader(&self, consumer: &str) -> Result<Arc<dyn TopicReader>, ServiceError> {
        Ok(self.broker()?.reader(&self.prefix.group(consumer))?)
    }

    pub fn lag_reader(&self) -> Result<LagReader, ServiceError> {
        let topic_reader = self.broker()?.uncommitted_reader(&self.prefix.group(VIEWS))?;
        Ok(LagReader { consumers: self.expected_consumers(), topic_reader })
    }

    pub fn status_reader(&self) -> Result<StatusReader, ServiceError> {
        Ok(StatusReader {
            store: self.store.clone(),
            lag: self.lag_reader()?,
            topic_admin: self.broker()?.topic_admin()?,
            topics: catalogue::wanted_topics(&self.prefix, None),
            dev_stats: self.dev_stats_if_any(),
            cache: StatusCache::default(),
        })
    }

    pub fn personal_data(&self) -> Result<PersonalData, Fault> {
        let reader = self.broker.as_ref().map(|broker| broker.uncommitted_reader(&self.prefix.group(VIEWS)));
        Ok(PersonalData {
            store: self.store.clone(),
            clock: Arc::new(SystemClock),
            topics: reader.transpose()?.map(|reader| PersonalTopics::new(reader, &self.prefix)),
            dev_stats: Some(self.dev_stats_if_any()),
        })
    }

    pub fn dev_stats(&self) -> Result<DevStats, ServiceError> {
        self.analytics().map(|_| self.dev_stats_if_any())
    }

    /// It also works without the address of ClickHouse, as far as it can.
    fn dev_stats_if_any(&self) -> DevStats {
        let store = self.analytics.as_ref().map(|analytics| analytics.store.clone());
        DevStats { source: self.store.clone(), store, clock: Arc::new(SystemClock) }
    }

    fn broker(&self) -> Result<&dyn Broker, ServiceError> {
        self.broker.as_deref().ok_or(ServiceError::NotSet("PIN_KAFKA_BROKERS"))
    }

    fn analytics(&self) -> Result<&Analytics, ServiceError> {
        self.analytics.as_ref().ok_or(ServiceError::NotSet("PIN_CLICKHOUSE_URL"))
    }
}
