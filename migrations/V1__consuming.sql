-- What every consumer shares. The schema `engagement` exists already: it holds the migration history.

-- Everything before next_offset is applied or is a dead letter. It commits with the rows that it
-- stands for, so a restored backup brings back the offsets that belong to it.
CREATE TABLE engagement.consumer_offsets (
    consumer    text    NOT NULL,
    topic       text    NOT NULL,
    partition   integer NOT NULL,
    next_offset bigint  NOT NULL,
    PRIMARY KEY (consumer, topic, partition)
) WITH (fillfactor = 20);

CREATE TABLE engagement.dead_letters (
    id               bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    consumer         text        NOT NULL,
    topic            text        NOT NULL,
    partition        integer     NOT NULL,
    record_offset    bigint      NOT NULL,
    -- Kafka's, in milliseconds. It tells two records apart when a recreated topic reuses an offset.
    record_timestamp bigint      NOT NULL,
    code             text        NOT NULL,
    detail           text        NOT NULL,
    key              bytea,
    value            bytea,
    header_names     bytea[]     NOT NULL,
    header_values    bytea[]     NOT NULL,
    state            text        NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'retried', 'discarded')),
    recorded_at      timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT uq_dead_letters_record UNIQUE (consumer, topic, partition, record_offset, record_timestamp)
);

CREATE INDEX ix_dead_letters_open ON engagement.dead_letters (id) INCLUDE (consumer, code) WHERE state = 'open';
