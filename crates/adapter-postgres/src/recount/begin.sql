-- A comparison works in temporary tables, which are dropped when its connection ends for any reason.
SET statement_timeout = 0;
SET idle_session_timeout = 0;
SET work_mem = '64MB';
-- We read every row of a cursor. By default its plan would be the quickest to its first rows.
SET cursor_tuple_fraction = 1;
SET client_min_messages = warning;

-- The views that were read from the topic and from a file. `read_order` is the order of reading.
CREATE TEMPORARY TABLE staged (
    id                    uuid        NOT NULL,
    property_object_id    uuid        NOT NULL,
    duration_microseconds bigint      NOT NULL,
    last_activity_at      timestamptz NOT NULL,
    sent_order            bigint      NOT NULL,
    read_order            bigint      NOT NULL,
    from_topic            boolean     NOT NULL,
    names_viewer          boolean     NOT NULL,
    is_unread             boolean     NOT NULL
);

-- What the opening totals and the amended views add to each object. An object may have several rows.
CREATE TEMPORARY TABLE adjusted_sums (
    property_object_id uuid   NOT NULL,
    views              bigint NOT NULL,
    micros             bigint NOT NULL,
    last_view          timestamptz
);
