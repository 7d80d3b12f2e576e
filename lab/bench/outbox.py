"""Compares the service's outbox relay with Debezium, on the same Kafka broker, PostgreSQL server and events."""

import time
import uuid
from collections.abc import Callable

import psycopg

from rig import views
from rig.deployment import NO_RATE_LIMIT, Deployment, Instance, selection_topic
from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import Process, wait_until

from . import peers
from .measure import SERVICE_NAME, Results, Row, paced_range, percentiles

# The backlog of item-added events gives the throughput. Single created events then give the latency.
ITEM_ADDED_TOPIC = selection_topic("item-added")
CREATED_TOPIC = selection_topic("created")
SERVICE_PREFIX = "ours."
DEBEZIUM_PREFIX = "peer."

ITEMS_PER_SELECTION = 100
MAX_ITEMS_PER_SELECTION = 500
LINK_DELAY_SECONDS = 0.005
BACKLOG_TIMEOUT_SECONDS = 600
WRITES_PER_SECOND = 100
TOTAL_WRITES = 3000
WARM_UP_WRITES = 1000
BROKER_WARM_UP_RECORDS = 500_000
BROKER_WARM_UP_BATCH = 100
# The outbox holds the events of one selection. This copies them for more selections, each with its own id.
COPY_SELECTION = """
    INSERT INTO engagement.outbox (topic, key, value, headers, handling)
    SELECT topic, copy.id::bytea, replace(encode(value, 'escape'), encode(key, 'escape'), copy.id)::bytea,
        headers, handling
    FROM (SELECT number, gen_random_uuid()::text AS id FROM generate_series(1, %s) number) copy, engagement.outbox
    ORDER BY copy.number, outbox.id"""
INSERT_INTO_DEBEZIUM_OUTBOX = (
    "INSERT INTO outbox (aggregatetype, aggregateid, payload) SELECT %s, unnest(%s::text[]), unnest(%s::text[])"
)


def outbox(scale: float) -> Results:
    """Publishes a backlog of 400,000 events, 100 for each selection.

    Then it measures the time from a write to the broker, at 100 writes per second.
    """
    selection_count = int(4000 * scale)
    kafka = Kafka()
    postgres = Postgres("wal_level=logical")
    _warm_up_broker(kafka)
    for topic in (CREATED_TOPIC, ITEM_ADDED_TOPIC):
        kafka.create_topic(SERVICE_PREFIX + topic)
        kafka.create_topic(DEBEZIUM_PREFIX + topic)

    # The service must run first, because Debezium's backlog is a copy of the events that the service published.
    results = {}
    results[SERVICE_NAME] = _measure_service(kafka, postgres.create_database(), selection_count)
    results["Debezium"] = _measure_debezium(kafka, postgres.create_database(), selection_count)
    return results


def distant(scale: float) -> Results:
    """Publishes a backlog of 200,000 events of one selection, to a broker that is 5 ms away."""
    fill_count = int(400 * scale)
    backlog = fill_count * MAX_ITEMS_PER_SELECTION
    kafka = Kafka(behind_link=True)
    postgres = Postgres("wal_level=logical")
    _warm_up_broker(kafka)
    kafka.create_topic(SERVICE_PREFIX + ITEM_ADDED_TOPIC)
    kafka.create_topic(DEBEZIUM_PREFIX + ITEM_ADDED_TOPIC)
    assert kafka.link
    kafka.link.delay_seconds = LINK_DELAY_SECONDS

    results = {SERVICE_NAME: _measure_one_selection(kafka, postgres.create_database(), fill_count)}

    database_url = postgres.create_database()
    _copy_backlog_for_debezium(kafka, database_url, events_per_transaction=MAX_ITEMS_PER_SELECTION)
    peers.start_debezium(kafka, database_url, DEBEZIUM_PREFIX)
    _wait_for_backlog(kafka, DEBEZIUM_PREFIX, backlog)
    results["Debezium"] = {"events/s": _arrival_rate(kafka, DEBEZIUM_PREFIX + ITEM_ADDED_TOPIC)}
    return results


def _measure_one_selection(kafka: Kafka, database_url: str, fill_count: int) -> Row:
    deployment = Deployment(kafka, database_url, SERVICE_PREFIX, **NO_RATE_LIMIT)
    api = deployment.serve("api").wait_until_ready()
    selection_id = str(uuid.uuid4())
    _create_selection(api, selection_id)
    for _ in range(fill_count):
        _fill_selection(api, selection_id, MAX_ITEMS_PER_SELECTION)

    relay = deployment.serve("relay")
    _wait_for_backlog(kafka, SERVICE_PREFIX, fill_count * MAX_ITEMS_PER_SELECTION)
    relay.stop()
    api.stop()
    return {"events/s": _arrival_rate(kafka, SERVICE_PREFIX + ITEM_ADDED_TOPIC)}


def _warm_up_broker(kafka: Kafka) -> None:
    """Makes the JVM compile the broker's code now. Otherwise that would slow down the relay that runs first."""
    topic = kafka.create_topic("warm-up")
    producer = kafka.producer(linger_ms=0)
    generator = views.ViewGenerator(object_count=1000)
    for index, (key, value) in enumerate(generator.records(BROKER_WARM_UP_RECORDS)):
        producer.produce(topic, key=key, value=value)
        if index % BROKER_WARM_UP_BATCH == 0:
            producer.flush()


def _measure_service(kafka: Kafka, database_url: str, selection_count: int) -> Row:
    deployment = Deployment(kafka, database_url, SERVICE_PREFIX)
    # This instance has no relay, so its events stay in the outbox and form the backlog.
    api_only = deployment.serve("api").wait_until_ready()
    selection_id = str(uuid.uuid4())
    _create_selection(api_only, selection_id)
    _fill_selection(api_only, selection_id, ITEMS_PER_SELECTION)
    api_only.stop()
    sql(database_url, COPY_SELECTION, selection_count - 1)

    relay = deployment.serve("api,relay").wait_until_ready()
    return _measure_relay(
        kafka,
        relay,
        topic_prefix=SERVICE_PREFIX,
        item_added_backlog=selection_count * ITEMS_PER_SELECTION,
        created_backlog=selection_count,
        write_created_event=lambda selection_id: _create_selection(relay, selection_id),
    )


def _create_selection(instance: Instance, selection_id: str) -> None:
    # Each selection has its own user, so that no user reaches the rate limit.
    instance.request_json("POST", "/api/selections", {"id": selection_id, "name": "Race"}, user=selection_id)


def _fill_selection(instance: Instance, selection_id: str, item_count: int) -> None:
    body = {"propertyObjectIds": [str(uuid.uuid4()) for _ in range(item_count)]}
    instance.request_json("PUT", f"/api/selections/{selection_id}/items", body, user=selection_id)


def _copy_backlog_for_debezium(kafka: Kafka, database_url: str, events_per_transaction: int) -> list[str]:
    """Fills Debezium's outbox with the events that the service has published, and returns their payloads."""
    peers.create_debezium_outbox(database_url)
    records = kafka.read_all(SERVICE_PREFIX + ITEM_ADDED_TOPIC)
    keys = [(record.key() or b"").decode() for record in records]
    payloads = [(record.value() or b"").decode() for record in records]
    with psycopg.connect(database_url, autocommit=True) as connection:
        for start in range(0, len(keys), events_per_transaction):
            end = start + events_per_transaction
            connection.execute(INSERT_INTO_DEBEZIUM_OUTBOX, [ITEM_ADDED_TOPIC, keys[start:end], payloads[start:end]])
    return payloads


def _measure_debezium(kafka: Kafka, database_url: str, selection_count: int) -> Row:
    payloads = _copy_backlog_for_debezium(kafka, database_url, events_per_transaction=ITEMS_PER_SELECTION)
    with psycopg.connect(database_url, autocommit=True) as connection:

        def write_created_event(selection_id: str) -> None:
            # Debezium does not parse the payload, so any payload of a realistic size will do.
            connection.execute(INSERT_INTO_DEBEZIUM_OUTBOX, [CREATED_TOPIC, [selection_id], payloads[:1]])

        relay = peers.start_debezium(kafka, database_url, DEBEZIUM_PREFIX)
        return _measure_relay(
            kafka,
            relay,
            topic_prefix=DEBEZIUM_PREFIX,
            item_added_backlog=selection_count * ITEMS_PER_SELECTION,
            created_backlog=0,
            write_created_event=write_created_event,
        )


def _measure_relay(
    kafka: Kafka,
    relay: Process,
    topic_prefix: str,
    item_added_backlog: int,
    created_backlog: int,
    write_created_event: Callable[[str], None],
) -> Row:
    """Waits until a running relay has published its backlog, writes single events, and then stops the relay."""
    item_added_topic = topic_prefix + ITEM_ADDED_TOPIC
    created_topic = topic_prefix + CREATED_TOPIC
    _wait_for_backlog(kafka, topic_prefix, item_added_backlog)

    write_times_ms = {}
    for index in paced_range(TOTAL_WRITES, WRITES_PER_SECOND):
        selection_id = str(uuid.uuid4())
        if index >= WARM_UP_WRITES:
            write_times_ms[selection_id.encode()] = time.time() * 1000
        write_created_event(selection_id)
    wait_until("the last write arrives", lambda: kafka.record_count(created_topic) >= created_backlog + TOTAL_WRITES)
    peak_megabytes = relay.peak_megabytes()
    relay.stop()

    arrival_times_ms = {}
    for record in kafka.read_all(created_topic):
        _timestamp_type, arrived_at = record.timestamp()
        arrival_times_ms[record.key()] = arrived_at
    latencies_ms = [arrival_times_ms[key] - written_at for key, written_at in write_times_ms.items()]
    return {"events/s": _arrival_rate(kafka, item_added_topic), **percentiles(latencies_ms), "MB": peak_megabytes}


def _wait_for_backlog(kafka: Kafka, topic_prefix: str, event_count: int) -> None:
    wait_until(
        "the backlog is published",
        lambda: kafka.record_count(topic_prefix + ITEM_ADDED_TOPIC) >= event_count,
        timeout=BACKLOG_TIMEOUT_SECONDS,
        interval=0.5,
    )


def _arrival_rate(kafka: Kafka, topic: str) -> float:
    """Returns the records per second that reached the broker. The first arrival only starts the clock."""
    arrival_times_ms = []
    for record in kafka.read_all(topic):
        _timestamp_type, arrived_at = record.timestamp()
        arrival_times_ms.append(arrived_at)
    first_ms = min(arrival_times_ms)
    last_ms = max(arrival_times_ms)
    later_records = len(arrival_times_ms) - arrival_times_ms.count(first_ms)
    return later_records / (last_ms - first_ms) * 1000
