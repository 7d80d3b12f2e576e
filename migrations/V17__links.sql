-- Each share has a link of its own. A share that an older release has made has no `public_code`, and its code is a hash
-- of `code_seed` and its id. A link that is withdrawn has neither.
--
-- A default that differs from row to row would rewrite the table, while every writer waits. So the rows that exist
-- share one random seed.
DO $$ BEGIN
    EXECUTE format('ALTER TABLE selections.shares ADD code_seed uuid DEFAULT %L', gen_random_uuid());
END $$;

ALTER TABLE selections.shares
    ALTER code_seed SET DEFAULT gen_random_uuid(),
    ADD public_code text,
    ADD link_withdrawn_at timestamptz;

-- One row for each visit through a public link, and for each time that a user has copied one.
CREATE TABLE user_activity.link_uses (
    id           uuid        PRIMARY KEY,
    type         text        NOT NULL,
    occurred_at  timestamptz NOT NULL,
    selection_id uuid        NOT NULL,
    owner_id     uuid        NOT NULL,
    -- The investor for whom the link was made. A selection's general link has none.
    recipient_id uuid,
    user_id      uuid,
    session_id   uuid
);

CREATE INDEX ix_link_uses_selection ON user_activity.link_uses (selection_id);
CREATE INDEX ix_link_uses_lead ON user_activity.link_uses (owner_id, recipient_id) INCLUDE (type, occurred_at);
CREATE INDEX ix_link_uses_recipient ON user_activity.link_uses (recipient_id) WHERE recipient_id IS NOT NULL;
CREATE INDEX ix_link_uses_user ON user_activity.link_uses (user_id, occurred_at, id) WHERE user_id IS NOT NULL;
CREATE INDEX ix_link_uses_expiry ON user_activity.link_uses (occurred_at);
