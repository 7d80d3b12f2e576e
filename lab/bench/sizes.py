"""Measures the disk space of every table that grows with views."""

import time
from collections.abc import Iterator

from rig import views
from rig.clickhouse import ClickHouse
from rig.deployment import Deployment
from rig.kafka import Kafka
from rig.postgres import Postgres, query_int, sql
from rig.processes import wait_until

from .ledger import OBJECT_COUNT
from .measure import BACKLOG_TIMEOUT_SECONDS, Results

PERIOD_SECONDS = 29 * 86_400
VIEWS_PER_VIEWER = 5
TABLES = (
    views.LEDGER_TABLE,
    views.RAW_VIEWS_TABLE,
    "user_activity.property_object_view_stats",
    "popularity.views",
    "popularity.sign_ins",
    "popularity.days",
    "popularity.windows",
    "popularity.ranking_entries",
)
# Each session gets a user, and each view the row that the page script would have left.
ADD_USERS = f"""
    INSERT INTO {views.RAW_VIEWS_TABLE}
    SELECT id, ledger.property_object_id, md5(session_id::text)::uuid, session_id, last_activity_at, last_activity_at,
        0, last_activity_at
    FROM {views.LEDGER_TABLE} ledger JOIN popularity.views USING (id) ORDER BY last_activity_at;
    INSERT INTO popularity.sign_ins
    SELECT session_id, user_id, min(started_at), now() FROM {views.RAW_VIEWS_TABLE} GROUP BY 1, 2 ORDER BY 3"""
FACT_BYTES = "SELECT total_bytes / total_rows FROM system.tables WHERE name = 'view_facts'"


def sizes(scale: float) -> Results:
    """Stores a million views of 30 days with random ids, and gives the bytes of a row with its indexes.

    Then it lets popularity forget their viewers.
    """
    view_count = int(1_000_000 * scale)
    kafka = Kafka()
    clickhouse = ClickHouse()
    deployment = Deployment(kafka, Postgres().create_database(), PIN_CLICKHOUSE_URL=clickhouse.url("default"))
    deployment.migrate()
    kafka.send(kafka.create_topic(views.TOPIC), _viewer_records(views.ViewGenerator(OBJECT_COUNT), view_count))
    url = deployment.database_url

    def wait_for(query: str, expected: int) -> None:
        wait_until(query, lambda: query_int(url, query) == expected, BACKLOG_TIMEOUT_SECONDS, interval=1)

    def bytes_per_row(table: str) -> float:
        return query_int(url, f"SELECT pg_total_relation_size('{table}') / count(*) FROM {table}")

    instance = deployment.serve("views,popularity,dev-stats")
    for consumer in ("popularity", "dev-stats"):
        offsets = f"FROM engagement.consumer_offsets WHERE consumer = '{consumer}'"
        wait_for(f"SELECT coalesce(sum(next_offset), 0) {offsets}", view_count)
    instance.stop()
    deployment.serve("popularity,jobs")
    wait_for("SELECT count(*) FROM popularity.windows WHERE NOT is_ranked", 0)
    sql(url, ADD_USERS)
    row = {table: bytes_per_row(table) for table in TABLES}
    row["view_facts"] = float(clickhouse.sql("default", FACT_BYTES)[0][0])

    sql(url, "UPDATE popularity.views SET latest_day = latest_day - 100")
    wait_for("SELECT count(viewer_id) FROM popularity.views", 0)
    # A running service fills the freed space with later views.
    sql(url, "VACUUM FULL popularity.views")
    row["popularity.views, forgotten"] = bytes_per_row("popularity.views")
    return {"Bytes for each row": row}


def _viewer_records(generator: views.ViewGenerator, count: int) -> Iterator[tuple[str, str]]:
    rng = generator.rng
    first_timestamp = int(time.time()) - PERIOD_SECONDS
    for number in range(count):
        object_id = generator.object_ids[int(OBJECT_COUNT * rng.random() ** views.SKEW_EXPONENT)]
        # Multiplying by a large odd number makes the ids of the sessions look random.
        session = (1 + rng.randrange(count // VIEWS_PER_VIEWER)) * 3**80 % 2**views.UUID_BITS
        timestamp = first_timestamp + number * PERIOD_SECONDS // count
        view = views.View(generator.new_id(), object_id, 10, timestamp, views.format_uuid(session))
        yield views.view_ended_record(view.id, view)
