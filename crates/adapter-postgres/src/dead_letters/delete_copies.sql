-- Deletes the copies of the closed letters among $1 that still wait in the outbox. Kafka may refuse them for ever.
-- The headers are those of `Message::dead_letter`. The rows are locked in the order in which the relay locks them.
DELETE FROM engagement.outbox WHERE id = ANY (ARRAY (
    SELECT copy.id FROM engagement.outbox copy
    JOIN engagement.dead_letters letter
      ON (copy.topic, copy.headers -> 0 ->> 1, copy.headers -> 4 ->> 1, copy.headers -> 5 ->> 1)
       = (letter.topic || '.dlq', letter.consumer, letter.partition::text, letter.record_offset::text)
    WHERE copy.handling = 'copy' AND letter.id = ANY($1) AND letter.state <> 'open'
    ORDER BY copy.id FOR UPDATE OF copy))
