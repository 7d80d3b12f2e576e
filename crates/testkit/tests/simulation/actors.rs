//! The actors of a simulation: the service's own workers, and the traffic around them.

use std::pin::Pin;
use std::sync::Arc;

use contracts::selections::Updated;
use contracts::{Contract, ViewEnded};
use domain_selections::invariants::Step;
use domain_selections::{Details, PublicCode, Selection, State};
use domain_views::Heartbeat;
use domain_views::invariants::tracking::Call;
use messaging::consuming::{Decoder, Inbox, Lane, TopicConsumer, handler};
use messaging::publishing::Relay;
use messaging::topics::TopicPrefix;
use messaging::worker::Worker;
use serde_json::json;
use testkit::memory::{MemoryDatabase, yield_once};
use testkit::samples::{START, id};
use time::Duration;
use usecases::feeds::ActionDecoder;
use usecases::personal_data::PersonalData;
use usecases::popularity::ViewerDecoder;
use usecases::selections::event_message;
use usecases::tracking::{OpenView, Tracker, closer};
use usecases::views::ViewDecoder;
use uuid::Uuid;

use crate::checker::Request;
use crate::world::World;

/// This person views objects, and owns the selection with the same number.
pub(crate) const ERASED_PERSON: u128 = 2;

/// Dropping an actor has the same effect as `kill -9`.
pub(crate) struct Actor<'a> {
    pub(crate) task: Task<'a>,
    /// Only a browser has one.
    pub(crate) request: Option<Request>,
}

type Task<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// A consumer, with its number among the members of its group.
    Views(usize),
    Actions(usize),
    Popularity(usize),
    Eraser,
    Relay,
    Closer,
    Browser,
}

impl World {
    pub(crate) fn start(&self, role: Role) -> Actor<'_> {
        let store = Arc::new(self.database.clone());
        let clock = self.clock.clone();
        let task = match role {
            Role::Views(member) => {
                let decoder = ViewDecoder { limits: Default::default(), clock };
                self.lane(self.consumer("views", ViewEnded::TOPIC, decoder), member)
            }
            Role::Actions(member) => {
                self.lane(self.consumer("actions", Updated::TOPIC, ActionDecoder), member)
            }
            Role::Popularity(member) => {
                let consumer = self.consumer("popularity", ViewEnded::TOPIC, ViewerDecoder(clock));
                self.lane(TopicConsumer { follows: Some("views"), ..consumer }, member)
            }
            Role::Eraser => {
                Box::pin(self.erase(PersonalData { store, clock, topics: None, dev_stats: None }))
            }
            Role::Relay => forever(Relay::new(store, Arc::new(self.broker.clone()), clock)),
            Role::Closer => forever(closer(store, clock, Default::default())),
            Role::Browser => return self.browse(Tracker { store, clock, limits: Default::default() }),
        };
        Actor { task, request: None }
    }

    fn lane(&self, consumer: TopicConsumer, member: usize) -> Task<'_> {
        let subscription = self.broker.join(&consumer, member);
        forever(Lane::new(consumer, subscription, Arc::new(self.broker.clone()), self.clock.clone()))
    }

    fn consumer<D: Decoder>(&self, name: &'static str, topic: &str, decoder: D) -> TopicConsumer
    where
        MemoryDatabase: Inbox<D::Event>,
    {
        TopicConsumer {
            name,
            role: name,
            topics: vec![topic.into()],
            freshness: Duration::MINUTE,
            follows: None,
            may_join_late: false,
            max_batch: 20,
            is_paced: false,
            progress: Arc::new(self.database.clone()),
            handler: handler(decoder, Arc::new(self.database.clone())),
        }
    }

    /// Repeats the erasure until it succeeds, and then never again, so that it cannot hide a row that comes back.
    async fn erase(&self, personal_data: PersonalData) {
        while !self.is_erased.get() {
            let restores = self.restores.get();
            let has_succeeded = personal_data.erase(id(ERASED_PERSON), None).await.is_ok();
            self.is_erased.set(has_succeeded && restores == self.restores.get());
            yield_once().await;
        }
    }

    /// Makes one tracking call about one of a few views, whether that view is unknown, open or closed.
    fn browse(&self, tracker: Tracker) -> Actor<'_> {
        let number = self.faults.pick(100..106) as u128;
        let engaged =
            (self.faults.pick(0..2) == 0).then(|| Duration::seconds(self.faults.pick(0..100) as i64));
        let caller = [None, None, Some(id(1)), Some(id(3))][self.faults.pick(0..4)];
        let heartbeat = Heartbeat { caller, session: Some(id(number)), engaged };
        let opening =
            OpenView { id: Some(id(number)), object: id(1 + number % 3), heartbeat, is_closed: false };
        let kind = self.faults.pick(0..6);
        let task = Box::pin(async move {
            _ = match kind {
                5 => tracker.close_session(id(number), caller).await.map_err(Into::into),
                0 | 1 => tracker.open(opening).await.map(drop),
                2 | 3 => tracker.heartbeat(id(number), heartbeat).await,
                _ => tracker.close(id(number), heartbeat).await,
            };
        });
        let call = if kind == 5 { Call::CloseSession(id(number)) } else { Call::Page };
        Actor { task, request: Some(Request { call, caller }) }
    }

    /// Sends an event as another service would. It may be invalid, or a repeat with another duration.
    pub(crate) fn produce_view(&self) {
        let number = self.faults.pick(1..20) as u128;
        let object: Uuid = id(1 + number % 3);
        let event = json!({
            "PropertyObjectViewId": id::<Uuid>(number), "PropertyObjectId": object, "ContractVersion": 1,
            "UserId": id::<Uuid>(self.faults.pick(0..4) as u128),
            "DurationSeconds": self.faults.pick(0..10) as i64 - 1,
            "LastActivityAt": format!("2026-03-01T00:0{}:00Z", self.faults.pick(0..10)),
        });
        self.broker.produce(
            ViewEnded::TOPIC,
            Some(object.to_string().into()),
            Some(event.to_string().into()),
        );
    }

    /// One of the two owners asks for a change, which makes one ordered event if the selection is theirs.
    pub(crate) fn rename(&self, selection: &mut Selection) {
        let before = selection.state().clone();
        let caller = id(self.faults.pick(1..3) as u128);
        let name = Details::new(&before.version.to_string(), None).unwrap();
        let events =
            selection.edit_as(caller).map(|editor| editor.set_details(name, START)).unwrap_or_default();
        for event in &events {
            self.database.state().append(&event_message(&TopicPrefix::default(), event));
        }
        let step = Step { before, caller, events, after: selection.state().clone() };
        step.check().unwrap_or_else(|violation| panic!("{violation}"));
    }
}

pub(crate) fn selection(number: u128) -> Selection {
    let details = Details::new("New", None).unwrap();
    let code = PublicCode::new(&"a".repeat(32)).unwrap();
    Selection::restore(State::new(id(number), id(number), details, code, START))
}

/// Repeats a worker's step as `worker::repeat` does, but without pauses.
fn forever<'a>(mut worker: impl Worker + 'a) -> Task<'a> {
    Box::pin(async move {
        loop {
            _ = worker.run_once().await;
            yield_once().await;
        }
    })
}
