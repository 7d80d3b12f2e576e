-- Whether the partition has ever lost records that the consumer had applied, other than through retention.
ALTER TABLE engagement.consumer_offsets ADD log_has_changed boolean NOT NULL DEFAULT false;

-- Erasures and adjustments have a second copy on Kafka, from which they return after a restore.
ALTER TABLE engagement.erasures
    -- For each topic, the end offsets of its partitions after the erasure. It is NULL until Kafka has told them.
    ADD topic_ends       jsonb DEFAULT '{}',
    -- The `erased_at` of the latest copy.
    ADD copied_erased_at timestamptz,
    -- Set when the marker has returned from its copy, until the person has been erased again.
    ADD restored_at      timestamptz;

CREATE INDEX ix_erasures_unfinished ON engagement.erasures (person_hash)
    WHERE topic_ends IS NULL OR restored_at IS NOT NULL;
CREATE INDEX ix_erasures_uncopied ON engagement.erasures (person_hash)
    WHERE copied_erased_at IS DISTINCT FROM erased_at;

ALTER TABLE user_activity.view_adjustments
    ADD is_copied      boolean NOT NULL DEFAULT false,
    ADD is_undo_copied boolean NOT NULL DEFAULT false,
    -- The adjustment or its undoing has returned from its copy, and the counters do not show it yet.
    ADD awaits_recount boolean NOT NULL DEFAULT false;

-- The copies of adjustments that the database has lost. They wait here until all their parts have arrived.
CREATE TABLE user_activity.lost_adjustments (
    -- It identifies the adjustment. After a restore, its id may have been given to another one.
    made_at     timestamptz NOT NULL,
    -- The parts are numbered from 1. An undoing has the number 0.
    part        integer     NOT NULL,
    body        jsonb       NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (made_at, part)
);

-- The latest adjustment wins. One that has returned from its copy gets the highest id, so only its time tells.
CREATE OR REPLACE VIEW user_activity.live_adjusted_views AS
SELECT adjusted.*, made_at FROM user_activity.adjusted_views adjusted
JOIN user_activity.view_adjustments ON id = adjustment_id AND undone_at IS NULL;

CREATE OR REPLACE VIEW user_activity.live_opening_totals AS
SELECT totals.*, made_at FROM user_activity.opening_totals totals
JOIN user_activity.view_adjustments ON id = adjustment_id AND undone_at IS NULL;
