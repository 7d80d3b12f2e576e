-- The latest findings of audits, and the instance whose turn it is to audit. It has one row.
CREATE TABLE user_activity.counter_proof (
    is_only_row    boolean     PRIMARY KEY DEFAULT true CHECK (is_only_row),
    expected_since timestamptz NOT NULL DEFAULT now(),
    proved_at      timestamptz,
    drifted_at     timestamptz,
    auditor        uuid,
    turn_ends_at   timestamptz NOT NULL DEFAULT '-infinity'
);

INSERT INTO user_activity.counter_proof DEFAULT VALUES;

-- When a relay last had its turn. It has one row. An idle relay holds no lock that would show it.
CREATE TABLE engagement.relay_activity (
    is_only_row boolean     PRIMARY KEY DEFAULT true CHECK (is_only_row),
    attended_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO engagement.relay_activity DEFAULT VALUES;

-- The copy of a dead letter that is closed must not wait in the outbox.
DELETE FROM engagement.outbox copy USING engagement.dead_letters letter
WHERE copy.handling = 'copy' AND letter.state <> 'open'
  AND (copy.topic, copy.headers -> 0 ->> 1, copy.headers -> 4 ->> 1, copy.headers -> 5 ->> 1)
    = (letter.topic || '.dlq', letter.consumer, letter.partition::text, letter.record_offset::text);
