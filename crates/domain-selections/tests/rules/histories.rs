//! Generated operations on a selection, with a clock that jumps forwards and backwards. A system test uses this file too.

use domain_selections::catalogue::Operation;
use domain_selections::invariants::Step;
use domain_selections::{Details, Event, Objects, PublicCode, Selection, SelectionId, State, UserId};
use proptest::collection::vec;
use proptest::prelude::*;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

const OWNER: Uuid = Uuid::from_u128(1);
const STRANGER: Uuid = Uuid::from_u128(2);

/// An operation, with the arguments that it may use.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) operation: Operation,
    pub(crate) is_from_owner: bool,
    pub(crate) objects: Vec<u128>,
    pub(crate) name: String,
    pub(crate) seconds: i64,
}

fn request(operations: impl Strategy<Value = Operation>) -> impl Strategy<Value = Request> {
    (operations, prop::bool::weighted(0.8), vec(1..5_u128, 0..4), "[ab]", 0..100_i64).prop_map(
        |(operation, is_from_owner, objects, name, seconds)| Request {
            operation,
            is_from_owner,
            objects,
            name,
            seconds,
        },
    )
}

/// A creation, and then any requests of the owner and of a stranger, even after a deletion.
pub(crate) fn lifecycle() -> impl Strategy<Value = (Request, Vec<Request>)> {
    use Operation::*;
    let edit = prop_oneof![8 => prop::sample::select(&[SetDetails, SetItems, Share, Snapshot][..]), 1 => Just(Delete)];
    let creation = request(prop::sample::select(&[Create, CreateFromFavorites][..]));
    (creation.prop_map(|creation| Request { is_from_owner: true, ..creation }), vec(request(edit), 0..12))
}

impl Request {
    fn caller(&self) -> UserId {
        if self.is_from_owner { OWNER.into() } else { STRANGER.into() }
    }

    fn now(&self) -> OffsetDateTime {
        OffsetDateTime::UNIX_EPOCH + Duration::seconds(self.seconds)
    }

    fn details(&self) -> Details {
        Details::new(&self.name, None).unwrap()
    }

    fn objects(&self) -> Objects {
        Objects::new(self.objects.iter().map(|&number| Uuid::from_u128(number).into())).unwrap()
    }

    pub(crate) fn create(&self, id: SelectionId) -> Step {
        let code = PublicCode::new(&id.uuid().simple().to_string()).unwrap();
        let before = State::new(id, self.caller(), self.details(), code, self.now());
        let favorites = (self.operation == Operation::CreateFromFavorites).then(|| self.objects());
        let (selection, events) = Selection::create(before.clone(), favorites, item_ids(&before));
        Step { before, caller: self.caller(), events, after: selection.state().clone() }
    }

    pub(crate) fn apply(&self, before: &State) -> Step {
        let mut selection = Selection::restore(before.clone());
        let events = self.edit(&mut selection).unwrap_or_default();
        Step { before: before.clone(), caller: self.caller(), events, after: selection.state().clone() }
    }

    /// It is `None` if the request is refused.
    fn edit(&self, selection: &mut Selection) -> Option<Vec<Event>> {
        let new_id = item_ids(selection.state());
        let now = self.now();
        let editor = selection.edit_as(self.caller()).ok()?;
        Some(match self.operation {
            Operation::SetDetails => editor.set_details(self.details(), now),
            Operation::SetItems => editor.set_items(self.objects(), now, new_id),
            Operation::Share => {
                let (_share, events) =
                    editor.share(OWNER.into(), STRANGER.into(), PublicCode::new("own").unwrap(), now);
                events
            }
            Operation::Delete => editor.delete(now),
            Operation::Snapshot => {
                assert_eq!(selection.snapshot(OWNER.into(), now).selection, *selection);
                Vec::new()
            }
            other => unreachable!("{other:?}"),
        })
    }
}

/// Ids that no earlier version of the selection has used.
fn item_ids<Id: From<Uuid>>(state: &State) -> impl FnMut() -> Id + use<Id> {
    let mut numbers = state.version as u128 * 100..;
    move || Uuid::from_u128(numbers.next().unwrap()).into()
}
