"""Compares reading a lead's card, and a page of leads, with reading counters."""

import functools
import http.client
import statistics
import uuid

from rig import views
from rig.deployment import Deployment, Instance, token
from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import wait_until

from .measure import Results, Row, elapsed_seconds

OBJECT_COUNT = 500
LEAD_COUNT = 5000
REQUESTS = 200
AGENT = "a9e27000-0000-4000-8000-000000000001"
INVESTOR = "md5('investor' || n)::uuid"
RECENT_TIME = "now() - random() * interval '60 days'"

FILL_COUNTERS = f"""
    INSERT INTO {views.COUNTERS_TABLE}
    SELECT md5(n::text)::uuid, n, n * interval '7 s', now() FROM generate_series(1, 200000) n"""
# Each lead has got two selections, has visited twice, and has viewed 20 objects. Other agents have leads too.
FILL_LEADS = f"""
    INSERT INTO crm.selection_attachments
    SELECT gen_random_uuid(), {RECENT_TIME}, 2, '{AGENT}', {INVESTOR}, gen_random_uuid(), 'By the river'
    FROM generate_series(1, 2), generate_series(1, {LEAD_COUNT}) n;
    INSERT INTO crm.selection_attachments
    SELECT gen_random_uuid(), {RECENT_TIME}, 2, md5('agent' || n % 1000)::uuid, md5('other' || n)::uuid,
        gen_random_uuid(), 'By the river'
    FROM generate_series(1, 100000) n;
    INSERT INTO user_activity.link_uses
    SELECT gen_random_uuid(), 'VisitSelectionLink', {RECENT_TIME}, selection_id, agent_id, investor_id
    FROM crm.selection_attachments"""
# A card counts views only from when their object was sent.
BACKDATE_SENDING = f"""
    UPDATE selections.shares SET shared_at = now() - interval '61 days';
    UPDATE selections.selections SET item_added_at = array_fill(now() - interval '61 days', '{{{OBJECT_COUNT}}}');
    UPDATE user_activity.link_uses SET occurred_at = now() - interval '61 days' WHERE session_id IS NOT NULL"""


def _add_views(database_url: str, count: int, user_sql: str, session_sql: str = "NULL") -> None:
    """The rows are written in the order of their times, as the service writes them."""
    sql(
        database_url,
        f"""INSERT INTO {views.RAW_VIEWS_TABLE}
            SELECT (lpad(to_hex({count}), 16, '0') || lpad(to_hex(n), 16, '0'))::uuid,
                md5((n % {OBJECT_COUNT} + 1)::text)::uuid, {user_sql}, {session_sql}, at, at, 7e6, at
            FROM generate_series(1, {count}) n,
                LATERAL (SELECT now() - ({count} - n) * interval '60 days' / {count}) t (at)""",
    )


def leads(scale: float) -> Results:
    """Reads a card of 500 objects, a page of an agent with 5,000 leads, and 500 counters.

    Each object of the card has two views with the token, and one through the link.
    It does so before and after ten million views of other people are added.
    """
    deployment = Deployment(Kafka(), Postgres().create_database(), PIN_ANONYMOUS_VIEWS="true")
    url = deployment.database_url
    deployment.migrate()
    instance = deployment.serve("api,relay,crm").wait_until_ready()
    sql(url, FILL_COUNTERS)
    sql(url, FILL_LEADS)
    _add_views(url, 20 * LEAD_COUNT, f"md5('investor' || n % {LEAD_COUNT} + 1)::uuid")

    object_ids = [
        row[0] for row in sql(url, f"SELECT md5(n::text)::uuid::text FROM generate_series(1, {OBJECT_COUNT}) n")
    ]
    investor = str(uuid.uuid4())
    selection = instance.request_json("POST", "/api/selections", {"name": "Large"}, AGENT)["id"]
    instance.request_json("PUT", f"/api/selections/{selection}/items", {"propertyObjectIds": object_ids}, AGENT)
    share = instance.request_json("POST", f"/api/selections/{selection}/share", {"investorId": investor}, AGENT)
    session = str(uuid.uuid4())
    visits_path = f"/api/user-activity/selection-links/{share['publicCode']}/visits"
    instance.request_json("POST", visits_path, {"sessionId": session}, investor)
    sql(url, BACKDATE_SENDING)
    _add_views(url, OBJECT_COUNT, "NULL", f"'{session}'")
    _add_views(url, 2 * OBJECT_COUNT, f"'{investor}'")
    wait_until(
        "the lead exists", lambda: sql(url, "SELECT FROM crm.selection_attachments WHERE investor_id = %s", investor)
    )

    paths = {
        "counters": f"/api/internal/user-activity/property-objects/view-stats?ids={','.join(object_ids)}",
        "card": f"/api/internal/crm/agents/{AGENT}/leads/{investor}",
        "page of leads": f"/api/internal/crm/agents/{AGENT}/leads?status=active",
    }
    alone = _measure(instance, url, paths)
    other_views = int(10_000_000 * scale)
    _add_views(url, other_views, "md5('other' || n % 500000)::uuid")
    return {"Alone": alone, f"Beside {other_views:,} views": _measure(instance, url, paths)}


def _measure(instance: Instance, database_url: str, paths: dict[str, str]) -> Row:
    """The requests alternate. Their answers are not parsed, so that the client's own time hides little."""
    sql(database_url, "VACUUM ANALYZE")
    sql(database_url, "CHECKPOINT")
    connection = http.client.HTTPConnection(instance.api_url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {token()}"}

    def get(path: str) -> None:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        assert response.read() and response.status == 200

    seconds: dict[str, list[float]] = {name: [] for name in paths}
    for _ in range(REQUESTS):
        for name, path in paths.items():
            seconds[name].append(elapsed_seconds(functools.partial(get, path)))
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    row = {f"ms for the {name}": 1000 * median for name, median in medians.items()}
    for name in ("card", "page of leads"):
        row[f"times the counters for the {name}"] = medians[name] / medians["counters"]
    return row
