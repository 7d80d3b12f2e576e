-- The lists of view ids in a void's filter.
CREATE TEMPORARY TABLE staged_ids (list integer NOT NULL, id uuid NOT NULL);

CREATE TEMPORARY TABLE staged_amendments (
    line                  bigint      NOT NULL,
    id                    uuid        NOT NULL,
    property_object_id    uuid        NOT NULL,
    duration_microseconds bigint      NOT NULL,
    last_activity_at      timestamptz NOT NULL
);

CREATE TEMPORARY TABLE staged_totals (
    line                  bigint NOT NULL,
    property_object_id    uuid   NOT NULL,
    views_count           bigint NOT NULL,
    duration_microseconds bigint NOT NULL,
    last_viewed_at        timestamptz,
    -- The total may include the views up to this time.
    included_until        timestamptz
);

-- The views that the operator has named. The ledger may lack some of them.
CREATE TEMPORARY TABLE named_views (id uuid NOT NULL);

-- The views that the decision is about. For a void, the last three columns are NULL.
CREATE TEMPORARY TABLE selected_views (
    id                    uuid NOT NULL,
    property_object_id    uuid,
    duration_microseconds bigint,
    last_activity_at      timestamptz
);
