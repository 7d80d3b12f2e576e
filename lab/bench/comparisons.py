"""Compares the service's view counter with the same counter on Flink and on Kafka Streams.

The three implementations run one after another, on the same Kafka broker and the same PostgreSQL server.
"""

import os
import time
import uuid

from confluent_kafka import Message

from rig import views
from rig.deployment import Deployment
from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import Process, wait_until

from . import peers
from .measure import SERVICE_NAME, Results, Row, in_turn, measure_backlog, paced_range, percentiles

FLINK = "Flink"
KAFKA_STREAMS = "Kafka Streams"
IMPLEMENTATIONS = (SERVICE_NAME, FLINK, KAFKA_STREAMS)

# The peers write their totals to PostgreSQL at these intervals. The service has no such setting.
INGEST_FLUSH_MS = 1000
FRESHNESS_FLUSH_MS = 10

FRESHNESS_TOPIC_PREFIXES = {SERVICE_NAME: "pin-e.", FLINK: "Flink.", KAFKA_STREAMS: "Kafka."}
FRESHNESS_EVENTS_PER_SECOND = 1000
# An implementation has finished starting when it has counted this many events.
START_UP_EVENTS = 300
COMMIT_TIMES = (
    f"SELECT id::text, extract(epoch FROM pg_xact_commit_timestamp(xmin))::float8 FROM {views.COUNTERS_TABLE}"
)


def ingest(scale: float) -> Results:
    """Counts a backlog of 2 million events, and then checks every counter.

    Flink and Kafka Streams may hold their results back for a second.
    """
    kafka = Kafka()
    postgres = Postgres()
    generator = views.ViewGenerator(object_count=200_000)
    kafka.send(kafka.create_topic(views.TOPIC), generator.records(int(2_000_000 * scale)))
    # The first reader is slower than the later ones, because the broker is still compiling its code and
    # PostgreSQL has not touched its memory yet. So the first result is not used.
    _measure_ingest(SERVICE_NAME, kafka, postgres, generator)
    return {name: _measure_ingest(name, kafka, postgres, generator) for name in in_turn(IMPLEMENTATIONS)}


def _create_database_after_checkpoint(postgres: Postgres) -> str:
    """Without the checkpoint, a contestant could pay for writing out the pages of the one before it."""
    database_url = postgres.create_database()
    sql(database_url, "CHECKPOINT")
    os.sync()
    return database_url


def _measure_ingest(name: str, kafka: Kafka, postgres: Postgres, generator: views.ViewGenerator) -> Row:
    database_url = _create_database_after_checkpoint(postgres)
    process = _start_counter(name, kafka, database_url, topic_prefix="", flush_ms=INGEST_FLUSH_MS)
    row = measure_backlog(process, lambda: views.counted_views(database_url), generator.view_count)
    views.assert_counters(database_url, generator.totals_by_object)
    postgres.drop_database(database_url)
    return row


def freshness(scale: float) -> Results:
    """Measures the time from sending an event to the commit of its counter, at 1,000 events per second.

    A warm-up of the same length comes first.
    """
    event_count = int(20_000 * scale)
    kafka = Kafka()
    postgres = Postgres()
    # This first round only warms up the broker, so its result is not used.
    _measure_freshness(SERVICE_NAME, kafka, postgres, "warm.", event_count)

    results = {}
    for name in in_turn(IMPLEMENTATIONS):
        results[name] = _measure_freshness(name, kafka, postgres, FRESHNESS_TOPIC_PREFIXES[name], event_count)
    return results


def _measure_freshness(name: str, kafka: Kafka, postgres: Postgres, topic_prefix: str, event_count: int) -> Row:
    database_url = postgres.create_database()
    producer = kafka.producer(linger_ms=1)
    topic = kafka.create_topic(topic_prefix + views.TOPIC)
    process = _start_counter(name, kafka, database_url, topic_prefix, FRESHNESS_FLUSH_MS)
    kafka.send(topic, [_record_for_new_object() for _ in range(START_UP_EVENTS)])
    wait_until(f"{name} counts", lambda: views.counted_views(database_url) == START_UP_EVENTS)

    warm_up_count = event_count
    send_times = {}
    acknowledgements_ms = []

    def note_acknowledgement(_error: object, record: Message) -> None:
        acknowledgements_ms.append(1000 * (record.latency() or 0))

    for index in paced_range(warm_up_count + event_count, FRESHNESS_EVENTS_PER_SECOND):
        object_id, value = _record_for_new_object()
        if index >= warm_up_count:
            send_times[object_id] = time.time()
        producer.produce(topic, key=object_id, value=value, on_delivery=note_acknowledgement)
        producer.poll(0)
    producer.flush()
    total = START_UP_EVENTS + warm_up_count + event_count
    wait_until(f"{name} catches up", lambda: views.counted_views(database_url) == total, interval=1)
    process.stop()

    commit_times = dict(sql(database_url, COMMIT_TIMES))
    latencies_ms = [(commit_times[object_id] - sent_at) * 1000 for object_id, sent_at in send_times.items()]
    of_broker = percentiles(acknowledgements_ms[warm_up_count:])
    return {**percentiles(latencies_ms), "p99 ms until the broker acknowledges": of_broker["p99 ms"]}


def _record_for_new_object() -> tuple[str, str]:
    """Each event gets its own counter row, so the commit time of the row is the time when the event was counted."""
    new_id = str(uuid.uuid4())
    view = views.View(id=new_id, object_id=new_id, duration_seconds=42, timestamp=views.START_TIME)
    return views.view_ended_record(new_id, view)


def _start_counter(name: str, kafka: Kafka, database_url: str, topic_prefix: str, flush_ms: int) -> Process:
    if name == SERVICE_NAME:
        return Deployment(kafka, database_url, topic_prefix).serve("views")
    topic = topic_prefix + views.TOPIC
    if name == FLINK:
        return peers.start_flink(kafka, database_url, topic, flush_ms)
    return peers.start_kafka_streams(kafka, database_url, topic, flush_ms)
