-- The latest findings of audits, and the instance whose turn it is to audit. It has one row.
CREATE TABLE user_activity.counter_proof (
    is_only_row    boolean     PRIMARY KEY DEFAULT true CHECK (is_only_row),
    expected_since timestamptz NOT NULL DEFAULT now(),
    proved_at      timestamptz,
    drifted_at     timestamptz,
    -- When the counters and the ledger were seen to have shrunk together. An operator's audit clears it.
    lost_at        timestamptz,
    -- The sum of all counters and the size of the ledger, at the last look.
    views          float8      NOT NULL DEFAULT 0,
    ledger_bytes   float8      NOT NULL DEFAULT 0,
    auditor        uuid,
    turn_ends_at   timestamptz NOT NULL DEFAULT '-infinity'
);

INSERT INTO user_activity.counter_proof DEFAULT VALUES;

-- When each worker that has no offsets last took a step.
CREATE TABLE engagement.worker_activity (
    worker      text        PRIMARY KEY,
    attended_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO engagement.worker_activity VALUES ('relay'), ('ranking');

-- The copy of a dead letter that is closed must not wait in the outbox.
DELETE FROM engagement.outbox copy USING engagement.dead_letters letter
WHERE copy.handling = 'copy' AND letter.state <> 'open'
  AND (copy.topic, copy.headers -> 0 ->> 1, copy.headers -> 4 ->> 1, copy.headers -> 5 ->> 1)
    = (letter.topic || '.dlq', letter.consumer, letter.partition::text, letter.record_offset::text);
