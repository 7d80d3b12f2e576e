//! The catalogue's data.

use super::{Consumer, Entry, Need, Operation, Status};
use crate::EventKind;

/// Every entry, published or rejected.
pub const ALL: &[Entry] = &[CREATED, UPDATED, ITEM_ADDED, DELETED, SHARED, SNAPSHOT_CREATED];

const USER_ACTIVITY: Consumer = Consumer {
    context: "user-activity",
    need: Need::Event {
        because: "records every action of a user, and takes no part in the request that makes one",
        dedupe_keys: &["MessageId"],
    },
};

const DEV_STATS: Consumer = Consumer {
    context: "dev-stats",
    need: Need::Event {
        because: "counts each addition for its funnel, also of an object that is removed before anyone could ask",
        dedupe_keys: &["MessageId", "SelectionItemId"],
    },
};

const CRM: Consumer = Consumer {
    context: "crm",
    need: Need::Event {
        because: "puts it in the feed of an agent and investor pair, whose lead selections cannot resolve",
        dedupe_keys: &["MessageId"],
    },
};

/// A selection was made.
pub const CREATED: Entry = Entry {
    name: "created",
    topic: "pin.selections.selection-created.v1",
    operations: &[Operation::Create, Operation::CreateFromFavorites],
    consumers: &[USER_ACTIVITY],
    status: Status::Published(EventKind::Created),
    notes: &[],
};

/// Its details or its list changed.
pub const UPDATED: Entry = Entry {
    name: "updated",
    topic: "pin.selections.selection-updated.v1",
    operations: &[Operation::SetDetails, Operation::SetItems],
    consumers: &[USER_ACTIVITY],
    status: Status::Published(EventKind::Updated),
    notes: &["A request that changes nothing emits nothing."],
};

/// One object joined it.
pub const ITEM_ADDED: Entry = Entry {
    name: "item-added",
    topic: "pin.selections.selection-item-added.v1",
    operations: &[Operation::CreateFromFavorites, Operation::SetItems],
    consumers: &[DEV_STATS, USER_ACTIVITY],
    status: Status::Published(EventKind::ItemAdded),
    notes: &["There is one event for each new object, not one for the request."],
};

/// It was deleted.
pub const DELETED: Entry = Entry {
    name: "deleted",
    topic: "pin.selections.selection-deleted.v1",
    operations: &[Operation::Delete],
    consumers: &[USER_ACTIVITY],
    status: Status::Published(EventKind::Deleted),
    notes: &[],
};

/// An agent sent it to an investor.
pub const SHARED: Entry = Entry {
    name: "shared",
    topic: "pin.selections.selection-shared.v1",
    operations: &[Operation::Share],
    consumers: &[CRM, USER_ACTIVITY],
    status: Status::Published(EventKind::Shared),
    notes: &[
        "It was rejected while sharing had no server operation. The share route gave it two consumers.",
        "It does not cover copying the public link or visits through it, which are the client's and user-activity's.",
        "It does not cover sending a selection into a deal, which is the CRM's own operation.",
    ],
};

/// A frozen copy was taken. Rejected.
pub const SNAPSHOT_CREATED: Entry = Entry {
    name: "snapshot-created",
    topic: "pin.selections.snapshot-created.v1",
    operations: &[Operation::Snapshot],
    consumers: &[
        Consumer {
            context: "news",
            need: Need::SynchronousApi(&[
                "is its only consumer, calls synchronously, and gets the snapshot's id in the answer",
                "stores that id in its own transaction, which an event would only put out of step",
            ]),
        },
        Consumer {
            context: "user-activity",
            need: Need::Nothing("has no use for it: a technical copy would be noise among a user's actions"),
        },
    ],
    status: Status::Rejected {
        revisit: "When a second consumer appears, such as dev-stats. Add the topic then.",
    },
    notes: &[],
};
