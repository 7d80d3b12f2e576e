"""Measures how fast ClickHouse is filled, and how fast it answers."""

import datetime
import hashlib
import statistics
import uuid

from rig import views
from rig.clickhouse import ClickHouse
from rig.deployment import Deployment
from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import temp_dir, wait_until

from .ledger import OBJECT_COUNT, fill_ledger
from .measure import BACKLOG_TIMEOUT_SECONDS, Results, Row, elapsed_seconds, measure_backlog
from .popularity import viewer_records

VIEWS_PER_OBJECT = 100
OBJECTS_PER_PROJECT = 1000
OBJECTS_PER_BUILDING = 100
REQUESTS = 15
LEDGER_QUERIES = 3
# It is less than the route's answer, because the ledger has no viewers.
LEDGER_FUNNEL = f"""
    SELECT building_id, count(*), sum(duration_microseconds)
    FROM {views.LEDGER_TABLE} JOIN dev_stats.placements USING (property_object_id)
    WHERE project_id = %s AND last_activity_at >= %s GROUP BY ROLLUP (building_id)"""
WAITING_CHANGES = "SELECT FROM engagement.changes WHERE consumer = 'dev-stats'"
RUNNING_MERGES = "SELECT 1 FROM system.merges"


def deployment_with_backlog(view_count: int) -> tuple[Deployment, ClickHouse]:
    """Starts all three servers, and sends views with sessions that no role has read yet."""
    kafka = Kafka()
    clickhouse = ClickHouse()
    deployment = Deployment(kafka, Postgres().create_database(), PIN_CLICKHOUSE_URL=clickhouse.url("default"))
    deployment.migrate()
    kafka.send(kafka.create_topic(views.TOPIC), viewer_records(views.ViewGenerator(OBJECT_COUNT), view_count))
    return deployment, clickhouse


def dev_stats_ingest(scale: float) -> Results:
    """Reads a backlog of 3 million views, first with the role `views` and then with `dev-stats`."""
    view_count = int(3_000_000 * scale)
    deployment, clickhouse = deployment_with_backlog(view_count)
    url = deployment.database_url

    def stored_views() -> int:
        [[count]] = clickhouse.sql("default", "SELECT sum(total_rows) FROM system.tables WHERE name = 'view_facts'")
        return int(count or 0)

    results = {"views": measure_backlog(deployment.serve("views"), lambda: views.counted_views(url), view_count)}
    sql(url, "VACUUM ANALYZE")
    results["dev-stats"] = measure_backlog(deployment.serve("dev-stats"), stored_views, view_count)

    # The role goes on to audit ClickHouse, which must not run beside the audit that is timed.
    instance = deployment.serve("dev-stats")
    wait_until("the queue is empty", lambda: not sql(url, WAITING_CHANGES), BACKLOG_TIMEOUT_SECONDS)
    megabytes = instance.peak_megabytes()
    instance.stop()
    seconds = elapsed_seconds(lambda: deployment.command_json("dev-stats audit"))
    results["its audit"] = {"views/s": view_count / seconds, "MB": megabytes}
    return results


def funnel(scale: float) -> Results:
    """Asks for a year by building of a project with 1,000 objects, among 2 million and among 20 million views.

    The ledger in PostgreSQL gets the same question.
    """
    kafka = Kafka()
    postgres = Postgres("maintenance_work_mem=1GB")
    clickhouse = ClickHouse()
    view_counts = (int(2_000_000 * scale), int(20_000_000 * scale))
    deployments = [_fill(kafka, postgres, clickhouse, view_count) for view_count in view_counts]
    wait_until("ClickHouse is idle", lambda: not clickhouse.sql("default", RUNNING_MERGES), BACKLOG_TIMEOUT_SECONDS, 5)
    return {
        f"{count:,} views": _measure(deployment) for count, deployment in zip(view_counts, deployments, strict=True)
    }


def _id(number: int) -> uuid.UUID:
    """The same as `md5(number::text)::uuid`."""
    return uuid.UUID(hashlib.md5(str(number).encode()).hexdigest())


def _fill(kafka: Kafka, postgres: Postgres, clickhouse: ClickHouse, view_count: int) -> Deployment:
    """The views have no events, so each is its own viewer. That is the most work for the count of viewers."""
    deployment = Deployment(kafka, postgres.create_database(), PIN_CLICKHOUSE_URL=clickhouse.url(f"pin_{view_count}"))
    deployment.migrate()
    object_count = view_count // VIEWS_PER_OBJECT
    three_years = f"now() - interval '1090 days' * (1 - n::float8 / {view_count})"
    fill_ledger(deployment.database_url, view_count, True, f"md5((n % {object_count})::text)::uuid", three_years)
    deployment.command_json("dev-stats refill")

    rows = ["propertyObjectId,projectId,buildingId,layoutId"]
    for number in range(object_count):
        ids = (number, number // OBJECTS_PER_PROJECT, number // OBJECTS_PER_BUILDING, number % 20)
        rows.append(",".join(str(_id(each)) for each in ids))
    file = temp_dir() / "hierarchy.csv"
    file.write_text("\n".join(rows))
    deployment.command_json(f"dev-stats import-hierarchy {file}")
    sql(deployment.database_url, "VACUUM ANALYZE dev_stats.placements")
    return deployment


def _measure(deployment: Deployment) -> Row:
    api = deployment.serve("api").wait_until_ready()
    first_day = datetime.datetime.now(datetime.timezone.utc).date() - datetime.timedelta(days=364)
    path = f"/api/internal/dev-stats/projects/{_id(0)}/funnel?by=building&from={first_day}"

    def ask_ledger() -> int:
        return max(int(row[1]) for row in sql(deployment.database_url, LEDGER_FUNNEL, _id(0), f"{first_day} UTC"))

    assert api.request_json("GET", path)["total"]["views"] == ask_ledger()
    route = statistics.median(elapsed_seconds(lambda: api.request_json("GET", path)) for _ in range(REQUESTS))
    ledger = statistics.median(elapsed_seconds(ask_ledger) for _ in range(LEDGER_QUERIES))
    api.stop()
    return {"ms": 1000 * route, "ms on the ledger": 1000 * ledger, "share of the ledger's time": route / ledger}
