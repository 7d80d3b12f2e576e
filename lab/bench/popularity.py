"""Measures the role `popularity`, its reads and its ranking."""

import random
import signal
import time
from collections.abc import Iterator

from rig import views
from rig.deployment import Deployment, token
from rig.kafka import Kafka
from rig.postgres import Postgres, query_int, sql
from rig.processes import wait_until

from .api import CLIENTS, IDS_PER_READ
from .ledger import OBJECT_COUNT
from .measure import Results, elapsed_seconds, measure_backlog, wrk

PERIOD_SECONDS = 29 * 86_400
VIEWS_PER_VIEWER = 5
CHANGED_OBJECTS = 1000
OFFSETS = "SELECT coalesce(sum(next_offset), 0) FROM engagement.consumer_offsets WHERE consumer = %s"


def popularity(scale: float) -> Results:
    """Reads 10 million views of 30 days, first with the role `views` and then with `popularity`.

    The hottest of the 200,000 objects has over 100,000 viewers. Reads and the ranking are timed afterwards.
    """
    view_count = int(10_000_000 * scale)
    generator = views.ViewGenerator(OBJECT_COUNT)
    kafka = Kafka()
    deployment = Deployment(kafka, Postgres().create_database())
    database_url = deployment.database_url
    deployment.migrate()
    kafka.send(kafka.create_topic(views.TOPIC), viewer_records(generator, view_count))

    results = {}
    for role in ("views", "popularity"):

        def consumed(consumer: str = role) -> int:
            return int(sql(database_url, OFFSETS, consumer)[0][0])

        results[role] = measure_backlog(deployment.serve(role), consumed, view_count)
        sql(database_url, "VACUUM ANALYZE")

    api = deployment.serve("api").wait_until_ready()
    ids = ",".join([generator.object_ids[0], *random.Random(1).sample(generator.object_ids, IDS_PER_READ - 1)])
    script = f'wrk.headers["Authorization"] = "Bearer {token()}"'
    for role, path in (
        ("views", "user-activity/property-objects/view-stats"),
        ("popularity", "popularity/property-objects"),
    ):
        results[role]["reads/s"] = wrk(f"{api.api_url}/api/internal/{path}?ids={ids}", script, CLIENTS)

    results["ranking"] = {"s for all objects": _time_ranking(deployment)}
    sql(
        database_url,
        f"""UPDATE popularity.rankings SET computed_at = computed_at - interval '1 min';
            UPDATE popularity.windows SET is_ranked = false
            WHERE property_object_id IN (SELECT property_object_id FROM popularity.windows LIMIT {CHANGED_OBJECTS})""",
    )
    results["ranking"][f"s for {CHANGED_OBJECTS} objects"] = _time_ranking(deployment)
    return results


def viewer_records(generator: views.ViewGenerator, count: int) -> Iterator[tuple[str, str]]:
    rng = generator.rng
    first_timestamp = int(time.time()) - PERIOD_SECONDS
    for number in range(count):
        object_id = generator.object_ids[int(OBJECT_COUNT * rng.random() ** views.SKEW_EXPONENT)]
        # Multiplying by a large odd number makes the ids of the sessions look random.
        session = (1 + rng.randrange(count // VIEWS_PER_VIEWER)) * 3**80 % 2**views.UUID_BITS
        timestamp = first_timestamp + number * PERIOD_SECONDS // count
        view = views.View(generator.new_id(), object_id, 10, timestamp, views.format_uuid(session))
        yield views.view_ended_record(view.id, view)


def _time_ranking(deployment: Deployment) -> float:
    """The time includes the start of the process."""
    published = "SELECT count(*) FROM popularity.rankings WHERE is_published"
    before = query_int(deployment.database_url, published)
    jobs = deployment.serve("jobs")
    seconds = elapsed_seconds(
        lambda: wait_until(
            "it is published", lambda: query_int(deployment.database_url, published) > before, interval=0.05
        )
    )
    jobs.stop(signal.SIGTERM)
    return seconds
