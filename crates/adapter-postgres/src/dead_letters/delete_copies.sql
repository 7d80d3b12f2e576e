-- Deletes the copies of the closed letters among $1 that still wait in the outbox. Kafka may refuse them for ever.
-- The headers are those of `Message::dead_letter`. The rows are locked in the order in which the relay locks them.
DELETE FROM engagement.outbox WHERE id = ANY (ARRAY (
    SELECT id FROM engagement.outbox WHERE id = ANY (ARRAY (
        SELECT copy.id FROM engagement.dead_letters letter, LATERAL (
            SELECT id FROM engagement.outbox
            WHERE handling = 'copy' AND (headers -> 5 ->> 1, headers -> 4 ->> 1, headers -> 0 ->> 1, topic)
                = (record_offset::text, partition::text, consumer, letter.topic || '.dlq') OFFSET 0) copy
        WHERE letter.id = ANY($1) AND state <> 'open'))
    ORDER BY id FOR UPDATE))
