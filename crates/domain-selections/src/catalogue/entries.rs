//! The entries of the catalogue.

use super::{Consumer, Entry, Need, Operation, Status};
use crate::EventKind;

/// Every entry, published or rejected.
pub const ALL: &[Entry] =
    &[CREATED, UPDATED, ITEM_ADDED, DELETED, SHARED, SNAPSHOT_CREATED, LINK_VISITED, LINK_COPIED];

const USER_ACTIVITY: Consumer = Consumer {
    context: "user-activity",
    need: Need::Event {
        because: "records every action of a user, but is not involved in the request that performs the action",
        dedupe_keys: &["MessageId"],
    },
};

const DEV_STATS: Consumer = Consumer {
    context: "dev-stats",
    need: Need::Event {
        because: "counts every addition for its funnel, even if the object is removed again before an API call could see it",
        dedupe_keys: &["MessageId", "SelectionItemId"],
    },
};

const CRM: Consumer = Consumer {
    context: "crm",
    need: Need::Event {
        because: "adds it to the feed of the lead for that agent and investor, and the selections context cannot look up that lead",
        dedupe_keys: &["MessageId"],
    },
};

/// A selection was created.
pub const CREATED: Entry = Entry {
    name: "created",
    topic: "pin.selections.selection-created.v1",
    operations: &[Operation::Create, Operation::CreateFromFavorites],
    consumers: &[USER_ACTIVITY],
    status: Status::Published(EventKind::Created),
    notes: &[],
};

/// A selection's details or its list of objects changed.
pub const UPDATED: Entry = Entry {
    name: "updated",
    topic: "pin.selections.selection-updated.v1",
    operations: &[Operation::SetDetails, Operation::SetItems],
    consumers: &[USER_ACTIVITY],
    status: Status::Published(EventKind::Updated),
    notes: &["A request that changes nothing emits nothing."],
};

/// One object was added to a selection.
pub const ITEM_ADDED: Entry = Entry {
    name: "item-added",
    topic: "pin.selections.selection-item-added.v1",
    operations: &[Operation::CreateFromFavorites, Operation::SetItems],
    consumers: &[DEV_STATS, USER_ACTIVITY],
    status: Status::Published(EventKind::ItemAdded),
    notes: &["There is one event for each new object, not one for the request."],
};

/// A selection was deleted.
pub const DELETED: Entry = Entry {
    name: "deleted",
    topic: "pin.selections.selection-deleted.v1",
    operations: &[Operation::Delete],
    consumers: &[USER_ACTIVITY],
    status: Status::Published(EventKind::Deleted),
    notes: &[],
};

/// An agent sent a selection to an investor.
pub const SHARED: Entry = Entry {
    name: "shared",
    topic: "pin.selections.selection-shared.v1",
    operations: &[Operation::Share],
    consumers: &[CRM, USER_ACTIVITY],
    status: Status::Published(EventKind::Shared),
    notes: &[
        "It is published because sharing is an operation on the server, and that operation has two consumers.",
        "It does not cover copying a public link or a visit through one. See link-copied and link-visited.",
        "It does not cover sending a selection into a deal, which is the CRM's own operation.",
    ],
};

/// A snapshot was taken. This event is rejected, so it has no topic.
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

const LINK_RECORDER: Consumer = Consumer {
    context: "user-activity",
    need: Need::SynchronousApi(&["gets the page's call itself, and stores it before it answers"]),
};

/// Somebody opened a selection through a public link. This event is rejected, so it has no topic.
pub const LINK_VISITED: Entry = Entry {
    name: "link-visited",
    topic: "pin.selections.selection-link-visited.v1",
    operations: &[Operation::VisitLink],
    consumers: &[
        LINK_RECORDER,
        Consumer {
            context: "crm",
            need: Need::SynchronousApi(&["asks user-activity for the visits when a lead is read"]),
        },
    ],
    status: Status::Rejected {
        revisit: "When a context must react to a visit without being asked, such as one that notifies the agent.",
    },
    notes: &["A visit does not change the selection, so it would have no version."],
};

/// A user copied a public link. This event is rejected, so it has no topic.
pub const LINK_COPIED: Entry = Entry {
    name: "link-copied",
    topic: "pin.selections.selection-link-copied.v1",
    operations: &[Operation::CopyLink],
    consumers: &[LINK_RECORDER],
    status: Status::Rejected { revisit: "When a second context has a use for it." },
    notes: &[],
};
