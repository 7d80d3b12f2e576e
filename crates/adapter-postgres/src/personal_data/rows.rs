//! Where each category of personal data is stored. In every piece of SQL here, `$1` is the person.

use domain_personal_data::DataCategory;

pub(super) struct Rows {
    pub(super) table: &'static str,
    pub(super) key: &'static str,
    /// The expressions that give the id of a person.
    pub(super) people: &'static [&'static str],
    /// Finds the person's rows through an index.
    pub(super) condition: &'static str,
    /// Whether a row belongs to the person.
    pub(super) is_own: &'static str,
    /// The time of the event that we have emitted for the row.
    pub(super) event_time: &'static str,
    /// When a request has made the row.
    pub(super) made_at: &'static str,
    /// The arguments of `json_build_object` for an export.
    pub(super) json: &'static str,
}

const PLAIN: Rows = Rows {
    table: "",
    key: "id",
    people: &[],
    condition: "",
    is_own: "true",
    event_time: "NULL::timestamptz",
    made_at: "'-infinity'::timestamptz",
    json: "",
};

/// The taker of a snapshot is a token's subject, in whatever spelling the token had. This gives an id's 32 digits.
macro_rules! taker_digits {
    () => {
        "right(lower(translate(taken_by, '{}()-', '')), 32)"
    };
}

macro_rules! is_taker {
    () => {
        concat!(taker_digits!(), " = replace($1::uuid::text, '-', '')")
    };
}

/// The live and the deleted selections have an index each.
macro_rules! is_own_selection {
    () => {
        "((owner_id = $1 AND NOT deleted) OR (owner_id = $1 AND deleted))"
    };
}

macro_rules! items {
    () => {
        "ARRAY (SELECT json_build_object('propertyObjectId', object, 'addedAt', added_at)
                FROM unnest(item_objects, item_added_at) AS item (object, added_at))"
    };
}

pub(super) const ANONYMIZE_SNAPSHOT: &str = concat!(
    "UPDATE selections.snapshots SET
         name = CASE WHEN owner_id = $1 THEN 'Erased' ELSE name END,
         description = CASE WHEN owner_id <> $1 THEN description END,
         owner_id = CASE WHEN owner_id = $1 THEN '00000000-0000-0000-0000-000000000000' ELSE owner_id END,
         taken_by = CASE WHEN ",
    is_taker!(),
    " THEN '' ELSE taken_by END"
);

const RAW_VIEWS: Rows = Rows {
    table: "ONLY user_activity.property_object_views",
    people: &["user_id"],
    made_at: "started_at",
    json: "'id', id, 'propertyObjectId', property_object_id, 'sessionId', session_id, 'startedAt', started_at,
           'lastActivityAt', last_activity_at, 'closedAt', closed_at, 'durationSeconds', engaged_microseconds / 1e6::float8",
    ..PLAIN
};

/// It is `None` for dead letters. No condition finds those, so [`letters`](super::letters) searches their records.
pub(super) fn of(category: DataCategory) -> Option<Rows> {
    Some(match category {
        DataCategory::Shares => Rows {
            table: "selections.shares",
            people: &["investor_id", "(SELECT owner_id FROM selections.selections WHERE id = shares.selection_id)"],
            condition: concat!(
                "investor_id = $1 OR selection_id = ANY (ARRAY (SELECT id FROM selections.selections WHERE ", is_own_selection!(), "))"
            ),
            is_own: "investor_id <> $1",
            event_time: "shared_at",
            made_at: "shared_at",
            json: "'id', id, 'selectionId', selection_id, 'investorId', investor_id, 'sharedAt', shared_at,
                   'linkWithdrawnAt', link_withdrawn_at, 'publicCode', public_code",
            ..PLAIN
        },
        DataCategory::LinkUses => Rows {
            table: "user_activity.link_uses",
            people: &["user_id", "recipient_id", "owner_id"],
            condition: "user_id = $1 OR recipient_id = $1 OR owner_id = $1",
            is_own: "user_id IS NOT DISTINCT FROM $1",
            // A link that a restore has brought back may be used before the erasure is repeated.
            made_at: "CASE WHEN $1 IN (owner_id, recipient_id) THEN '-infinity' ELSE occurred_at END",
            json: "'id', id, 'role', CASE $1 WHEN user_id THEN 'user' WHEN owner_id THEN 'owner' ELSE 'recipient' END,
                   'type', type, 'occurredAt', occurred_at, 'selectionId', selection_id, 'sessionId', session_id",
            ..PLAIN
        },
        DataCategory::Selections => Rows {
            table: "selections.selections",
            people: &["owner_id"],
            condition: is_own_selection!(),
            made_at: "created_at",
            json: concat!(
                "'id', id, 'name', name, 'description', description, 'publicCode', public_code, 'createdAt', created_at,
                 'updatedAt', updated_at, 'deleted', deleted, 'items', ", items!()
            ),
            ..PLAIN
        },
        DataCategory::Snapshots => Rows {
            table: "selections.snapshots",
            key: "snapshot_id",
            people: &["owner_id", concat!("substring(", taker_digits!(), " FROM '^[0-9a-f]{32}$')::uuid")],
            condition: concat!("owner_id = $1 OR ", is_taker!()),
            is_own: "owner_id = $1",
            json: concat!(
                "'id', snapshot_id, 'selectionId', id, 'takenAt', taken_at,
                 'selection', json_build_object('name', name, 'description', description, 'items', ", items!(), ")"
            ),
            ..PLAIN
        },
        DataCategory::OpenViews => Rows { table: "user_activity.open_views", condition: "user_id = $1", ..RAW_VIEWS },
        DataCategory::ClosedViews => {
            Rows { condition: "user_id = $1 AND closed_at IS NOT NULL", event_time: "closed_at", ..RAW_VIEWS }
        }
        DataCategory::Actions => Rows {
            table: "user_activity.user_actions",
            key: "source_message_id",
            people: &["user_id"],
            condition: "user_id = $1",
            json: "'type', type, 'occurredAt', occurred_at, 'selectionId', selection_id, 'selectionName', selection_name,
                   'propertyObjectId', property_object_id, 'sourceMessageId', source_message_id",
            ..PLAIN
        },
        DataCategory::CrmEntries => Rows {
            table: "crm.selection_attachments",
            key: "source_message_id",
            people: &["agent_id", "investor_id"],
            condition: "agent_id = $1 OR investor_id = $1",
            is_own: "agent_id = $1",
            json: "'role', CASE WHEN agent_id = $1 THEN 'agent' ELSE 'investor' END, 'occurredAt', occurred_at,
                   'selectionId', selection_id, 'selectionName', selection_name, 'investorId', investor_id,
                   'sourceMessageId', source_message_id",
            ..PLAIN
        },
        DataCategory::SignIns => Rows {
            table: "popularity.sign_ins",
            key: "session_id",
            people: &["user_id"],
            condition: "user_id = $1",
            json: "'sessionId', session_id, 'firstViewAt', first_view_at",
            ..PLAIN
        },
        DataCategory::PopularityViews => Rows {
            table: "popularity.views",
            people: &["viewer_id"],
            condition: "viewer_id = $1",
            json: "'id', id, 'propertyObjectId', property_object_id, 'date', day,
                   'durationSeconds', duration_microseconds / 1e6::float8",
            ..PLAIN
        },
        DataCategory::DevStatsViews => Rows {
            table: "dev_stats.queued_facts",
            people: &["viewer_id"],
            condition: "viewer_id = $1",
            json: "'id', id, 'propertyObjectId', property_object_id, 'sessionId', session_id, 'lastActivityAt', occurred_at,
                   'durationSeconds', duration_microseconds / 1e6::float8",
            ..PLAIN
        },
        DataCategory::DeadLetters => return None,
    })
}
