"""The three consumers of selection events, and the tools for whoever is on call."""

import json
import statistics
import uuid
from collections.abc import Iterator

from rig import views
from rig.kafka import Kafka
from rig.postgres import Postgres, number, sql
from rig.product import Deployment, Instance, selection_topic

from .measuring import Figures, drain, pgbench, timed

ID = "gen_random_uuid()"
# For each consumer: its table, and one row for it.
STORES = {
    "actions": ("user_activity.user_actions", f"{ID}, now(), 1, 'ShareSelection', {ID}, {ID}, 'Name', NULL"),
    "crm": ("crm.selection_attachments", f"{ID}, now(), 1, {ID}, {ID}, {ID}, 'Name'"),
    "funnel": ("dev_stats.selection_additions", f"{ID}, {ID}, {ID}"),
}


def _events(count: int) -> Iterator[tuple[str, str]]:
    """Ten for each of many selections, with the fields of both shared and item-added."""
    load = views.Load(objects=20_000)
    for index in range(count):
        if index % 10 == 0:
            selection = {"SelectionId": load.new_id(), "OwnerId": load.random.choice(load.objects), "Name": "Name"}
        ids = {name: load.new_id() for name in ("MessageId", "InvestorId", "SelectionItemId")}
        rest = {"ContractVersion": 1, "OccurredAt": "2026-03-01T09:00:00Z", "Version": index % 10, "Action": "Sent"}
        subject = load.random.choice(load.objects)
        yield selection["SelectionId"], json.dumps({**selection, **ids, **rest, "PropertyObjectId": subject})


def _milliseconds(api: Instance, path: str, times: int) -> dict[str, float]:
    seconds = [timed(lambda: api.json("GET", path)) for _ in range(times)]
    return {"median ms": 1000 * statistics.median(seconds), "longest ms": 1000 * max(seconds)}


def feeds(scale: float) -> Figures:
    """500,000 events each, beside one transaction an event on as many connections as there are lanes."""
    kafka, postgres, count = Kafka(), Postgres(), int(500_000 * scale)
    for prefix, kind in (("shared.", "shared"), ("added.", "item-added")):
        kafka.send(kafka.create(prefix + selection_topic(kind)), _events(count))

    def race(role: str, table: str, row: str) -> dict[str, float]:
        deployment = Deployment(kafka, postgres.database(), "added." if role == "funnel" else "shared.")
        deployment.command("migrate").finish()
        database, read = deployment.database, "SELECT sum(next_offset) FROM engagement.consumer_offsets"
        figures = drain(deployment.serve(role), lambda: number(database, read), count)
        assert number(database, f"SELECT count(*) FROM {table}") == count
        single = f"BEGIN;\nINSERT INTO {table} VALUES ({row}) ON CONFLICT DO NOTHING;\nCOMMIT;"
        return figures | {"singly/s": pgbench(database, single, 2)}

    figures = {role: race(role, *store) for role, store in STORES.items()}
    deployment = Deployment(kafka, postgres.database())
    api = deployment.serve("api").ready()
    for actions in (100, 100_000):
        user = uuid.uuid4()
        row = f"{ID}, now(), n, 'UpdateSelection', '{user}', md5('{user}' || n / 50)::uuid, 'Name', NULL"
        sql(
            deployment.database, f"INSERT INTO {STORES['actions'][0]} SELECT {row} FROM generate_series(1, {actions}) n"
        )
        sql(deployment.database, "ANALYZE")
        figures[f"page of {actions:,}"] = _milliseconds(api, f"/api/internal/user-activity/users/{user}/actions", 300)
    return figures


def letters(scale: float) -> Figures:
    """A million dead letters and a million outbox rows: the console's routes, then retry and discard."""
    deployment, count = Deployment(Kafka(), Postgres().database()), int(1_000_000 * scale)
    api, database = deployment.serve("api").ready(), deployment.database
    _, template = views.record("1", "%s", views.guid(1), 90_000, views.START)
    value, many = f"format('{template}', {ID})::bytea", f"FROM generate_series(1, {count}) n"
    sql(
        database,
        f"""INSERT INTO engagement.dead_letters (consumer, topic, partition, record_offset, record_timestamp,
                code, detail, value, header_names, header_values)
            SELECT 'views', '{views.TOPIC}', 0, n, 0, 'VIEW_DURATION_TOO_LONG', '', {value}, '{{}}', '{{}}' {many};
            INSERT INTO engagement.outbox (topic, value, headers, handling)
            SELECT '{views.TOPIC}', {value}, '[]', 'unordered' {many}""",
    )
    sql(database, "VACUUM ANALYZE")
    routes = ("status", "dead-letters?consumer=views", "dead-letters?code=MALFORMED_EVENT")
    figures = {route: _milliseconds(api, f"/api/internal/ops/{route}", 5) for route in routes}
    for name, flags in (("retry", "--view-max-duration-seconds 90000"), ("discard", "")):
        seconds, megabytes = deployment.command(f"dlq {name} {flags}").finish()
        figures[f"dlq {name}"] = {"letters/s": count / seconds, "MB": megabytes}
        assert views.counted(database) == count and deployment.report("dlq list") == []
        sql(database, "UPDATE engagement.dead_letters SET state = 'open'")
    return figures
