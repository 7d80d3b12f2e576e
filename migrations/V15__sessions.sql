-- It is set on one of a user's views when the user closes that view's session.
ALTER TABLE user_activity.property_object_views ADD session_closed_at timestamptz;

-- The session of an anonymous view, for as long as its viewer is known. The viewer is that session, or its user.
ALTER TABLE popularity.views ADD session_id uuid;

-- The users who have made views in a session.
CREATE TABLE popularity.sign_ins (
    session_id    uuid        NOT NULL,
    user_id       uuid        NOT NULL,
    first_view_at timestamptz NOT NULL,
    latest_day    date        NOT NULL,
    PRIMARY KEY (session_id, user_id)
);

CREATE INDEX ix_sign_ins_user ON popularity.sign_ins (user_id);
CREATE INDEX ix_sign_ins_expiry ON popularity.sign_ins (latest_day);

-- Sessions whose anonymous views may have to change their viewer.
CREATE TABLE popularity.queued_sessions (
    id          bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    session_ids uuid[]      NOT NULL,
    queued_at   timestamptz NOT NULL DEFAULT now()
);
