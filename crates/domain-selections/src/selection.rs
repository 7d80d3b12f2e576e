//! The aggregate.

use std::collections::BTreeMap;

use time::OffsetDateTime;

use crate::{
    Change, Details, Event, Fact, ItemId, ObjectId, Objects, PublicCode, Refusal, SelectionId, ShareId,
    Source, UserId,
};

/// An object's place in a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// It stays the same for as long as the object does.
    pub id: ItemId,
    /// The object.
    pub object: ObjectId,
    /// When the object joined.
    pub added_at: OffsetDateTime,
}

/// One sending of a selection to an investor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// The sending.
    pub id: ShareId,
    /// What was sent.
    pub selection: SelectionId,
    /// To whom.
    pub investor: UserId,
    /// When.
    pub shared_at: OffsetDateTime,
}

/// All that a selection is, as a store keeps it. Start from [`State::new`] and set the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// The selection.
    pub id: SelectionId,
    /// The only user who may see or change it, apart from the public link.
    pub owner: UserId,
    /// Its name and description.
    pub details: Details,
    /// Its public link.
    pub public_code: PublicCode,
    /// Its objects, in order.
    pub items: Vec<Item>,
    /// The version of its latest event.
    pub version: i64,
    /// When it was made.
    pub created_at: OffsetDateTime,
    /// The time of its latest event.
    pub updated_at: OffsetDateTime,
    /// A deleted selection is kept, so that its id stays taken.
    pub deleted: bool,
}

impl State {
    /// A selection before its first event.
    pub fn new(
        id: SelectionId,
        owner: UserId,
        details: Details,
        public_code: PublicCode,
        at: OffsetDateTime,
    ) -> Self {
        Self {
            id,
            owner,
            details,
            public_code,
            items: Vec::new(),
            version: 0,
            created_at: at,
            updated_at: at,
            deleted: false,
        }
    }
}

/// A selection. Each operation returns the events that it emits, and none if it changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(State);

impl Selection {
    /// Makes a selection out of [`State::new`]: empty, or with a copy of its owner's `favorites`.
    pub fn create(
        new: State,
        favorites: Option<Objects>,
        new_id: impl FnMut() -> ItemId,
    ) -> (Self, Vec<Event>) {
        let now = new.created_at;
        let mut selection = Self(new);
        let source = if favorites.is_some() { Source::Favorites } else { Source::Manual };
        let added = selection.place(favorites.unwrap_or_default(), now, new_id);
        let created = Fact::Created { name: selection.name(), source, items_count: added.len() };
        let events = selection.emit([created].into_iter().chain(added), now);
        (selection, events)
    }

    /// A selection from a store.
    pub fn restore(state: State) -> Self {
        Self(state)
    }

    /// What it holds.
    pub fn state(&self) -> &State {
        &self.0
    }

    /// Whether `user` may see and change it. To anyone else it does not exist.
    pub fn open_to(&self, user: UserId) -> Result<(), Refusal> {
        if self.0.owner == user && !self.0.deleted { Ok(()) } else { Err(Refusal::NotFound) }
    }

    /// Refuses unless it is at one of these versions.
    pub fn expect_version(&self, versions: &[i64]) -> Result<(), Refusal> {
        let current = self.0.version;
        if versions.contains(&current) { Ok(()) } else { Err(Refusal::StaleVersion { current }) }
    }

    /// Replaces the name and the description.
    #[must_use]
    pub fn set_details(&mut self, details: Details, now: OffsetDateTime) -> Vec<Event> {
        if details == self.0.details {
            return Vec::new();
        }
        self.0.details = details;
        self.emit([self.updated(Change::Details)], now)
    }

    /// Replaces the list. An object that stays keeps its item.
    #[must_use]
    pub fn set_items(
        &mut self,
        objects: Objects,
        now: OffsetDateTime,
        new_id: impl FnMut() -> ItemId,
    ) -> Vec<Event> {
        if self.0.items.iter().map(|item| &item.object).eq(&objects.0) {
            return Vec::new();
        }
        let added = self.place(objects, now, new_id);
        self.emit([self.updated(Change::Items)].into_iter().chain(added), now)
    }

    /// Deletes it for good.
    #[must_use]
    pub fn delete(&mut self, now: OffsetDateTime) -> Vec<Event> {
        self.0.deleted = true;
        self.emit([Fact::Deleted], now)
    }

    /// Sends it to an investor.
    #[must_use]
    pub fn share(&mut self, id: ShareId, investor: UserId, now: OffsetDateTime) -> (Share, Vec<Event>) {
        let events = self.emit([Fact::Shared { investor, name: self.name() }], now);
        (Share { id, selection: self.0.id, investor, shared_at: self.0.updated_at }, events)
    }

    /// Makes `objects` the list, and returns a fact for each that is new.
    fn place(
        &mut self,
        objects: Objects,
        now: OffsetDateTime,
        mut new_id: impl FnMut() -> ItemId,
    ) -> Vec<Fact> {
        let present: BTreeMap<_, _> = self.0.items.iter().map(|item| (item.object, *item)).collect();
        let (added_at, mut added) = (self.moment(now), Vec::new());
        let item = |object| {
            present.get(&object).copied().unwrap_or_else(|| {
                let id = new_id();
                added.push(Fact::ItemAdded { item: id, object });
                Item { id, object, added_at }
            })
        };
        self.0.items = objects.0.into_iter().map(item).collect();
        added
    }

    /// Gives each fact the next version.
    fn emit(&mut self, facts: impl IntoIterator<Item = Fact>, now: OffsetDateTime) -> Vec<Event> {
        self.0.updated_at = self.moment(now);
        let state = &mut self.0;
        let event = |fact| {
            state.version += 1;
            Event {
                selection: state.id,
                owner: state.owner,
                version: state.version,
                occurred_at: state.updated_at,
                fact,
            }
        };
        facts.into_iter().map(event).collect()
    }

    /// Consumers sort by time, so it may not go back when a clock does.
    fn moment(&self, now: OffsetDateTime) -> OffsetDateTime {
        now.max(self.0.updated_at)
    }

    fn updated(&self, change: Change) -> Fact {
        Fact::Updated { name: self.name(), change, items_count: self.0.items.len() }
    }

    fn name(&self) -> String {
        self.0.details.name().into()
    }
}
