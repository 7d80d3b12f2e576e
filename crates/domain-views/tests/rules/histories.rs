//! Generated histories, as small numbers, so that a failing one is easy to read. The port suites use this file too.

use std::collections::BTreeMap;

use domain_views::invariants::tracking::Call;
use domain_views::{Heartbeat, Limits, TrackedView, TrackingRefusal, UserId, View, ViewValues};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

pub(crate) const START: OffsetDateTime = datetime!(2026-03-01 0:00 UTC);

fn id<Id: From<Uuid>>(number: u128) -> Id {
    Uuid::from_u128(number).into()
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    id: u128,
    object: u128,
    microseconds: i64,
    /// In seconds after [`START`].
    ended_at: i64,
}

/// A view that the domain rejects never reaches a store.
pub(crate) fn admitted(batch: &[Sample]) -> Vec<View> {
    let admit = |sample: &Sample| {
        let values = ViewValues {
            id: id(sample.id),
            object: id(sample.object),
            duration: Duration::microseconds(sample.microseconds),
            last_activity_at: START + Duration::seconds(sample.ended_at),
        };
        View::admit(values, &Limits::default(), values.last_activity_at).ok()
    };
    batch.iter().filter_map(admit).collect()
}

/// Batches that are committed at the same time.
pub(crate) type Round = Vec<Vec<Sample>>;

/// There are so few ids and objects that both repeat often. A repeat may differ from its original.
pub(crate) fn batch() -> impl Strategy<Value = Vec<Sample>> {
    let sample = (1..40_u128, 1..5_u128, 0..=86_400_000_000_i64, 0..1000_i64)
        .prop_map(|(id, object, microseconds, ended_at)| Sample { id, object, microseconds, ended_at });
    vec(sample, 1..8)
}

pub(crate) fn rounds() -> impl Strategy<Value = Vec<Round>> {
    // Any batch of a round may commit first, so there a repeat must equal its original.
    let overlapping = vec(batch(), 2..4).prop_map(|mut round| {
        let mut originals = BTreeMap::new();
        for sample in round.iter_mut().flatten() {
            *sample = *originals.entry(sample.id).or_insert(*sample);
        }
        round
    });
    vec(prop_oneof![vec(batch(), 1), overlapping], 1..6)
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    /// The number is that of the view.
    Heartbeat(u128),
    Close(u128),
    /// The number is that of the session.
    CloseSession(u128),
    EndIdleViews,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TrackingCall {
    /// How far the clock moves before the call.
    pub(crate) minutes: i64,
    pub(crate) request: Request,
    user: Option<u128>,
    session: Option<u128>,
}

impl TrackingCall {
    pub(crate) fn caller(self) -> Option<UserId> {
        self.user.map(id)
    }

    /// What it is for this view.
    pub(crate) fn call_for(self, view: TrackedView) -> Call {
        match self.request {
            Request::Heartbeat(number) | Request::Close(number) if view.id == id(number) => Call::Page,
            Request::CloseSession(number) => Call::CloseSession(id(number)),
            _ => Call::Nothing,
        }
    }

    pub(crate) fn apply(
        self,
        view: TrackedView,
        now: OffsetDateTime,
    ) -> Result<TrackedView, TrackingRefusal> {
        let limits = Limits { max_idle: Duration::HOUR, ..Limits::default() };
        let heartbeat = Heartbeat { caller: self.caller(), session: self.session.map(id), engaged: None };
        match self.request {
            Request::Heartbeat(number) if view.id == id(number) => view.heartbeat(heartbeat, now, &limits),
            Request::Close(number) if view.id == id(number) => view.close(heartbeat, now, &limits),
            Request::Heartbeat(_) | Request::Close(_) => Ok(view),
            Request::CloseSession(number) => Ok(view.close_with_session(id(number), self.caller(), now)),
            Request::EndIdleViews => Ok(view.close_if_idle(now, &limits)),
        }
    }
}

/// Two views that were opened at [`START`], and the calls of two users and an anonymous visitor in two sessions.
pub(crate) fn tracking_calls() -> impl Strategy<Value = (Vec<TrackedView>, Vec<TrackingCall>)> {
    let one_of_two = || option::weighted(0.7, 1..3_u128);
    let open = |number| {
        (one_of_two(), one_of_two()).prop_map(move |(user, session)| {
            TrackedView::open(id(number), id(1), user.map(id), session.map(id), START)
        })
    };
    let request = prop_oneof![
        6 => (1..3_u128).prop_map(Request::Heartbeat),
        1 => (1..3_u128).prop_map(Request::Close),
        2 => (1..3_u128).prop_map(Request::CloseSession),
        1 => Just(Request::EndIdleViews),
    ];
    let minutes = prop_oneof![4 => 0..2_i64, 2 => 29..32_i64, 1 => 1409..1412_i64];
    let call = (minutes, request, one_of_two(), one_of_two())
        .prop_map(|(minutes, request, user, session)| TrackingCall { minutes, request, user, session });
    (vec![open(1), open(2)], vec(call, 1..10))
}
