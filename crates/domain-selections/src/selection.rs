//! The selection aggregate and its operations.

use std::collections::BTreeMap;
use std::iter::once;

use time::OffsetDateTime;

use crate::{
    Change, Details, Event, Fact, ItemId, Link, ObjectId, Objects, PublicCode, SelectionId, SelectionRefusal,
    Share, ShareId, Source, UserId,
};

/// An object in a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// The id stays the same for as long as the object stays in the selection.
    pub id: ItemId,
    /// The property object.
    pub object: ObjectId,
    /// When the object was added.
    pub added_at: OffsetDateTime,
}

/// The stored data of a selection. To restore it, call [`State::new`] and then set the fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// The id of the selection.
    pub id: SelectionId,
    /// The only user who may see or change it, apart from the public link.
    pub owner: UserId,
    /// Its name and description.
    pub details: Details,
    /// The code in its general link. Each share has another.
    pub public_code: PublicCode,
    /// Its objects, in order.
    pub items: Vec<Item>,
    /// The version of its latest event.
    pub version: i64,
    /// When it was created.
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

/// A selection. It is changed through [`Selection::edit_as`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection(State);

impl Selection {
    /// Creates a selection from a [`State::new`]. It is empty, or has a copy of its owner's `favorites`.
    pub fn create(
        state: State,
        favorites: Option<Objects>,
        new_id: impl FnMut() -> ItemId,
    ) -> (Self, Vec<Event>) {
        let now = state.created_at;
        let mut selection = Self(state);
        let source = if favorites.is_some() { Source::Favorites } else { Source::Manual };
        let added = selection.replace_items(favorites.unwrap_or_default(), now, new_id);
        let created = Fact::Created { name: selection.name(), source, items_count: added.len() };
        let events = selection.emit(once(created).chain(added), now);
        (selection, events)
    }

    /// Restores a selection that was read from a store.
    pub fn restore(state: State) -> Self {
        Self(state)
    }

    /// The data of the selection.
    pub fn state(&self) -> &State {
        &self.0
    }

    /// Checks that `user` may see and change the selection. Anyone else is told that it does not exist.
    pub fn open_to(&self, user: UserId) -> Result<(), SelectionRefusal> {
        if self.0.owner == user && !self.0.deleted { Ok(()) } else { Err(SelectionRefusal::NotFound) }
    }

    /// The only way to an operation (INV-SEL-103 and INV-SEL-104).
    pub fn edit_as(&mut self, user: UserId) -> Result<Editor<'_>, SelectionRefusal> {
        self.open_to(user).map(|()| Editor(self))
    }

    /// Checks that the selection is at one of these versions.
    pub fn expect_version(&self, versions: &[i64]) -> Result<(), SelectionRefusal> {
        let current = self.0.version;
        if versions.contains(&current) { Ok(()) } else { Err(SelectionRefusal::StaleVersion { current }) }
    }

    /// Repeats a deletion that a restore has undone. Its event has been sent, so it emits none. A selection that was
    /// created later only has the same id, and stays.
    pub fn repeat_deletion(&mut self, version: i64, deleted_at: OffsetDateTime) {
        if self.0.created_at <= deleted_at {
            self.0.deleted = true;
            self.0.version = self.0.version.max(version);
            self.0.updated_at = self.event_time(deleted_at);
        }
    }

    /// Replaces the items with `objects`, and returns a fact for each object that is new.
    fn replace_items(
        &mut self,
        objects: Objects,
        now: OffsetDateTime,
        mut new_id: impl FnMut() -> ItemId,
    ) -> Vec<Fact> {
        let old_items: BTreeMap<_, _> = self.0.items.iter().map(|item| (item.object, *item)).collect();
        let added_at = self.event_time(now);
        let mut items = Vec::with_capacity(objects.0.len());
        let mut added = Vec::new();
        for object in objects.0 {
            match old_items.get(&object) {
                Some(&item) => items.push(item),
                None => {
                    let id = new_id();
                    items.push(Item { id, object, added_at });
                    added.push(Fact::ItemAdded { item: id, object });
                }
            }
        }
        self.0.items = items;
        added
    }

    /// Turns each fact into an event with the next version (INV-SEL-101).
    fn emit(&mut self, facts: impl IntoIterator<Item = Fact>, now: OffsetDateTime) -> Vec<Event> {
        self.0.updated_at = self.event_time(now);
        let state = &mut self.0;
        let mut events = Vec::new();
        for fact in facts {
            state.version += 1;
            events.push(Event {
                selection: state.id,
                owner: state.owner,
                version: state.version,
                occurred_at: state.updated_at,
                fact,
            });
        }
        events
    }

    /// Consumers sort events by time, so the time of an event must not go back even if the clock does (INV-SEL-102).
    fn event_time(&self, now: OffsetDateTime) -> OffsetDateTime {
        now.max(self.0.updated_at)
    }

    fn updated(&self, change: Change) -> Fact {
        Fact::Updated { name: self.name(), change, items_count: self.0.items.len() }
    }

    fn name(&self) -> String {
        self.0.details.name().into()
    }
}

/// The right to make one change to a selection, whose caller is its owner and which is not deleted. Each operation returns
/// the events that it emits, and none if it changed nothing.
pub struct Editor<'a>(&'a mut Selection);

impl Editor<'_> {
    /// Replaces the name and the description.
    #[must_use]
    pub fn set_details(self, details: Details, now: OffsetDateTime) -> Vec<Event> {
        let Self(selection) = self;
        if details == selection.0.details {
            return Vec::new();
        }
        selection.0.details = details;
        let updated = selection.updated(Change::Details);
        selection.emit([updated], now)
    }

    /// Replaces the list of objects. An object that stays in the list keeps its item.
    #[must_use]
    pub fn set_items(
        self,
        objects: Objects,
        now: OffsetDateTime,
        new_id: impl FnMut() -> ItemId,
    ) -> Vec<Event> {
        let Self(selection) = self;
        let current_objects = selection.0.items.iter().map(|item| &item.object);
        if current_objects.eq(&objects.0) {
            return Vec::new();
        }
        let added = selection.replace_items(objects, now, new_id);
        let updated = selection.updated(Change::Items);
        selection.emit(once(updated).chain(added), now)
    }

    /// Deletes the selection. This cannot be undone.
    #[must_use]
    pub fn delete(self, now: OffsetDateTime) -> Vec<Event> {
        let Self(selection) = self;
        selection.0.deleted = true;
        selection.emit([Fact::Deleted], now)
    }

    /// Sends the selection to an investor.
    #[must_use]
    pub fn share(
        self,
        id: ShareId,
        investor: UserId,
        code: PublicCode,
        now: OffsetDateTime,
    ) -> (Share, Vec<Event>) {
        let Self(selection) = self;
        let shared = Fact::Shared { investor, name: selection.name() };
        let events = selection.emit([shared], now);
        let share = Share {
            id,
            selection: selection.0.id,
            investor,
            shared_at: selection.0.updated_at,
            link: Link::Live(code),
        };
        (share, events)
    }

    /// Replaces the code of the general link. No event may hold a code, so it emits none, and the version stays.
    pub fn replace_public_code(self, code: PublicCode) {
        let Self(selection) = self;
        selection.0.public_code = code;
    }
}
