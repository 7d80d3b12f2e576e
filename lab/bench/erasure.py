"""Measures exporting and erasing a person, and what the tombstones of erasures cost a consumer."""

import uuid

from rig import views
from rig.deployment import Deployment, selection_topic
from rig.kafka import Kafka
from rig.postgres import Postgres, query_int, sql

from .feeds import ACTIONS_TABLE, selection_records
from .measure import Results, Row, in_turn, measure_backlog

OWN_ROWS = 1000
TOMBSTONES = 100_000
# Each statement makes one row for each row of `people`.
INSERTS = (
    f"""INSERT INTO {views.RAW_VIEWS_TABLE}
        SELECT id, id, person, NULL, now(), now(), 0, now() FROM people""",
    f"INSERT INTO {ACTIONS_TABLE} SELECT id, now(), 1, 'AddToSelection', person, id, NULL, id FROM people",
    "INSERT INTO crm.selection_attachments SELECT id, now(), 1, id, person, id, 'Name' FROM people",
    """INSERT INTO selections.selections
       SELECT id, person, 'Name', NULL, replace(id::text, '-', ''), 1, '{}', '{}', '{}', now(), now(), false
       FROM people""",
)


def erasure(scale: float) -> Results:
    """Exports and erases 1,000 rows of a person, among 10,000 and among 10 million rows of others.

    Then it gives the role `actions` a backlog, without tombstones and with 100,000.
    """
    kafka = Kafka()
    postgres = Postgres()
    results = {}
    for others in (10_000, int(10_000_000 * scale)):
        results[f"among {others:,}"] = _measure_commands(Deployment(kafka, postgres.create_database()), others)

    event_count = 500_000
    tombstone_counts = {"no tombstones": 0, f"{TOMBSTONES:,} tombstones": TOMBSTONES}
    for number, name in enumerate(in_turn(list(tombstone_counts))):
        # With two lanes, the rate would depend on how the topic's partitions fall to them.
        deployment = Deployment(kafka, postgres.create_database(), f"{number}.", PIN_CONSUMER_LANES="1")
        kafka.send(kafka.create_topic(f"{number}.{selection_topic('shared')}"), selection_records(event_count))
        results[name] = _measure_consumer(deployment, tombstone_counts[name], event_count)
    return results


def _measure_commands(deployment: Deployment, others: int) -> Row:
    deployment.migrate()
    person = uuid.uuid4()
    people = f"""WITH people AS (
        SELECT lpad(to_hex(n), 32, '0')::uuid AS id,
            CASE WHEN n <= {OWN_ROWS // len(INSERTS)} THEN '{person}'
            ELSE lpad(to_hex(n / 10), 32, '0')::uuid END AS person
        FROM generate_series(1, {(OWN_ROWS + others) // len(INSERTS)}) n)"""
    for insert in INSERTS:
        sql(deployment.database_url, f"{people} {insert}")
    sql(deployment.database_url, "VACUUM ANALYZE")
    sql(deployment.database_url, "CHECKPOINT")
    return {
        f"{command} s": deployment.start_command(f"users {command} {person}").wait_for_success().seconds
        for command in ("export", "erase")
    }


def _measure_consumer(deployment: Deployment, tombstone_count: int, event_count: int) -> Row:
    database_url = deployment.database_url
    deployment.migrate()
    sql(
        database_url,
        f"INSERT INTO engagement.erasures SELECT gen_random_uuid(), now() FROM generate_series(1, {tombstone_count})",
    )
    sql(database_url, "VACUUM ANALYZE engagement.erasures")
    sql(database_url, "CHECKPOINT")
    consumed = "SELECT sum(next_offset) FROM engagement.consumer_offsets"
    return measure_backlog(deployment.serve("actions"), lambda: query_int(database_url, consumed), event_count)
