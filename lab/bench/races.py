"""The product against its peers, one after another, on the same Kafka, PostgreSQL and events."""

import time
import uuid
from collections.abc import Callable

import psycopg

from rig import views
from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import Process, until
from rig.product import Deployment, Instance, selection_topic

from . import rivals
from .measuring import OURS, Figures, drain, paced, percentiles

COUNTERS = (OURS, "Flink", "Kafka Streams")
CREATED, ADDED = selection_topic("created"), selection_topic("item-added")


def _start(name: str, kafka: Kafka, database: str, prefix: str, interval_ms: int) -> Process:
    if name == OURS:
        return Deployment(kafka, database, prefix).serve("views")
    return (rivals.flink if name == "Flink" else rivals.kafka_streams)(
        kafka, database, prefix + views.TOPIC, interval_ms
    )


def _warm_up(kafka: Kafka) -> None:
    """Whoever came first would otherwise pay for compiling the broker's code."""
    topic, producer = kafka.create("warm-up"), kafka.producer(linger_ms=0)
    for index, (key, value) in enumerate(views.Load(objects=1000).records(500_000)):
        producer.produce(topic, key=key, value=value)
        if index % 100 == 0:
            producer.flush()


def ingest(scale: float) -> Figures:
    """Drains 2 million events. Peers may hold results back for a second. Every counter is checked."""
    kafka, postgres, load = Kafka(), Postgres(), views.Load(objects=200_000)
    kafka.send(kafka.create(views.TOPIC), load.records(int(2_000_000 * scale)))

    def race(name: str) -> dict[str, float]:
        database = postgres.database()
        figures = drain(_start(name, kafka, database, "", 1000), lambda: views.counted(database), load.views)
        views.assert_exact(database, load.totals)
        postgres.drop(database)
        return figures

    return {name: race(name) for name in COUNTERS}


def freshness(scale: float) -> Figures:
    """From the producer's call to the commit, at 1,000 events a second, after as long a warm-up."""
    kafka, postgres, count = Kafka(), Postgres(), int(20_000 * scale)
    commits = f"SELECT id::text, extract(epoch FROM pg_xact_commit_timestamp(xmin))::float8 FROM {views.COUNTERS}"

    def event() -> tuple[str, str]:
        new = str(uuid.uuid4())
        return views.record(new, new, new, 42, views.START)

    def race(name: str, prefix: str) -> dict[str, float]:
        database, producer, sent = postgres.database(), kafka.producer(linger_ms=1), {}
        topic = kafka.create(prefix + views.TOPIC)
        process = _start(name, kafka, database, prefix, 10)
        kafka.send(topic, [event() for _ in range(300)])
        until(f"{name} counts", lambda: views.counted(database) == 300)
        for index in paced(2 * count, 1000):
            key, value = event()
            if index >= count:
                sent[key] = time.time()
            producer.produce(topic, key=key, value=value)
            producer.poll(0)
        producer.flush()
        until(f"{name} catches up", lambda: views.counted(database) == 300 + 2 * count, every=1)
        process.stop()
        committed = dict(sql(database, commits))
        return percentiles([(committed[key] - at) * 1000 for key, at in sent.items()])

    # A first round warms the broker, and is thrown away.
    race(OURS, "warm.")
    return {name: race(name, f"{name[:5]}.") for name in COUNTERS}


def outbox(scale: float) -> Figures:
    """Drains 400,000 events, 100 a selection. Then the delay to the broker at 100 writes a second."""
    kafka, postgres, selections = Kafka(), Postgres("wal_level=logical"), int(4000 * scale)

    def race(prefix: str, process: Process, write: Callable[[str], object]) -> dict[str, float]:
        until("the backlog is published", lambda: kafka.size(prefix + ADDED) >= selections * 100, 600, 0.5)
        sent = {}
        for index in paced(3000, 100):
            key = str(uuid.uuid4())
            if index >= 1000:
                sent[key.encode()] = time.time() * 1000
            write(key)
        until("the last write arrives", lambda: kafka.size(prefix + CREATED) >= 3000 + (prefix == "ours.") * selections)
        megabytes = process.peak_megabytes()
        process.stop()
        arrived = {record.key(): record.timestamp()[1] for record in kafka.read(prefix + CREATED)}
        times = sorted(record.timestamp()[1] for record in kafka.read(prefix + ADDED))
        rate = sum(at > times[0] for at in times) / (times[-1] - times[0]) * 1000
        return {"events/s": rate, **percentiles([arrived[key] - at for key, at in sent.items()]), "MB": megabytes}

    def create(instance: Instance, key: str) -> None:
        instance.json("POST", "/api/selections", {"id": key, "name": "Race"}, by=key)

    _warm_up(kafka)
    for topic in (CREATED, ADDED):
        kafka.create("ours." + topic)
        kafka.create("peer." + topic)
    deployment = Deployment(kafka, postgres.database(), "ours.")
    api = deployment.serve("api").ready()
    for key in (str(uuid.uuid4()) for _ in range(selections)):
        create(api, key)
        api.json(
            "PUT", f"/api/selections/{key}/items", {"propertyObjectIds": [str(uuid.uuid4()) for _ in range(100)]}, key
        )
    api.stop()
    relay = deployment.serve("api,relay").ready()
    figures = {OURS: race("ours.", relay, lambda key: create(relay, key))}

    database = postgres.database()
    rivals.debezium_outbox(database)
    insert = (
        "INSERT INTO outbox (aggregatetype, aggregateid, payload) SELECT %s, unnest(%s::text[]), unnest(%s::text[])"
    )
    records = kafka.read("ours." + ADDED)
    keys, values = [(it.key() or b"").decode() for it in records], [(it.value() or b"").decode() for it in records]
    with psycopg.connect(database, autocommit=True) as connection:
        for at in range(0, len(keys), 100):
            connection.execute(insert, [ADDED, keys[at : at + 100], values[at : at + 100]])
        peer = rivals.debezium(kafka, database, "peer.")
        figures["Debezium"] = race("peer.", peer, lambda key: connection.execute(insert, [CREATED, [key], values[:1]]))
    return figures
