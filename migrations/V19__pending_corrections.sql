-- The corrections that an adjustment, a repair or a rebuild has committed, and that have yet to reach their counters.
-- A row says what the counter should have been at a moment when it had the old values.
CREATE TABLE user_activity.pending_corrections (
    id                  uuid    PRIMARY KEY,
    old_views           bigint  NOT NULL,
    old_micros          bigint  NOT NULL,
    old_last_view       timestamptz,
    new_views           bigint  NOT NULL,
    new_micros          bigint  NOT NULL,
    new_last_view       timestamptz,
    -- The counter is written, but the ledger may have a later view than its last one.
    recompute_last_view boolean NOT NULL DEFAULT false
);
