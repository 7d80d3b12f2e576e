CREATE SCHEMA IF NOT EXISTS selections;

-- The aggregate is one row, so one lock covers it and one read sees it whole. The three item arrays
-- run side by side, in the selection's order.
CREATE TABLE selections.selections (
    id            uuid          PRIMARY KEY,
    owner_id      uuid          NOT NULL,
    name          text          NOT NULL,
    description   text,
    public_code   text          NOT NULL UNIQUE,
    version       bigint        NOT NULL,
    item_ids      uuid[]        NOT NULL,
    item_objects  uuid[]        NOT NULL,
    item_added_at timestamptz[] NOT NULL,
    created_at    timestamptz   NOT NULL,
    updated_at    timestamptz   NOT NULL,
    deleted       boolean       NOT NULL,
    CONSTRAINT chk_selections_items_side_by_side
        CHECK (cardinality(item_ids) = cardinality(item_objects) AND cardinality(item_ids) = cardinality(item_added_at))
);

CREATE INDEX ix_selections_owner ON selections.selections (owner_id, created_at, id) WHERE NOT deleted;

CREATE TABLE selections.shares (
    id           uuid        PRIMARY KEY,
    selection_id uuid        NOT NULL REFERENCES selections.selections,
    investor_id  uuid        NOT NULL,
    shared_at    timestamptz NOT NULL
);

-- A selection's row as it was. Never updated.
CREATE TABLE selections.snapshots (
    snapshot_id uuid        PRIMARY KEY,
    taken_at    timestamptz NOT NULL,
    -- The caller's `sub`, which tells a repeat from a clash of ids.
    taken_by    text        NOT NULL,
    LIKE selections.selections
);
