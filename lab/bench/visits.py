"""Compares whole visits with what a team would write first: three plain writes and a trigger."""

import time

from rig import views
from rig.deployment import NO_RATE_LIMIT, Deployment, Instance, token
from rig.kafka import Kafka
from rig.postgres import Postgres, query_int, sql
from rig.processes import wait_until

from .ledger import OBJECT_COUNT
from .measure import BACKLOG_TIMEOUT_SECONDS, RUN_SECONDS, SERVICE_NAME, Results, in_turn, pgbench, wrk
from .tracking import CONNECTIONS, PGBENCH_CLIENTS, USER_COUNT

TRIGGER_NAME = "A trigger"
# A visit's heartbeat comes this many visits after its opening, and its closing as many after that.
VISITS_BETWEEN_CALLS = 500
CLOSED_VIEWS = f"SELECT count(closed_at) FROM {views.RAW_VIEWS_TABLE}"
POPULAR_VIEWS = "SELECT coalesce(sum(views), 0)::bigint FROM popularity.days"

TRIGGER_SCHEMA = """
    CREATE TABLE visits (
        id uuid PRIMARY KEY, object uuid, viewer uuid,
        started_at timestamptz, last_activity_at timestamptz, closed_at timestamptz
    );
    CREATE INDEX ON visits (viewer, object);
    CREATE TABLE counters (id uuid PRIMARY KEY, views bigint, duration interval, last_viewed_at timestamptz);
    CREATE INDEX ON counters (last_viewed_at DESC);
    CREATE FUNCTION count_visit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO counters VALUES (NEW.object, 1, NEW.last_activity_at - NEW.started_at, NEW.last_activity_at)
        ON CONFLICT (id) DO UPDATE SET views = counters.views + 1, duration = counters.duration + excluded.duration,
            last_viewed_at = excluded.last_viewed_at;
        RETURN NULL;
    END $$;
    CREATE TRIGGER count_visit AFTER UPDATE OF closed_at ON visits FOR EACH ROW EXECUTE FUNCTION count_visit()"""

TRIGGER_VISIT = f"""\\set object random(1, {OBJECT_COUNT})
    \\set viewer random(1, {USER_COUNT})
    INSERT INTO visits
    VALUES (gen_random_uuid(), lpad(:object::text, 32, '0')::uuid, lpad(:viewer::text, 32, '0')::uuid, now(), now())
    RETURNING id \\gset
    UPDATE visits SET last_activity_at = now() WHERE id = :id;
    UPDATE visits SET last_activity_at = now(), closed_at = now() WHERE id = :id;"""


def visits(scale: float) -> Results:
    """Sends an opening, a heartbeat and a closing for each visit, until the counters and popularity have them all.

    pgbench makes the same three writes, and a trigger adds to a counter. Each runs for 10 s, after a warm-up.
    """
    deployment = Deployment(Kafka(), Postgres().create_database(), **NO_RATE_LIMIT)
    database_url = deployment.database_url
    instance = deployment.serve().wait_until_ready()
    sql(database_url, TRIGGER_SCHEMA)

    def run(contestant: str, run_number: int, seconds: int) -> float:
        if contestant == TRIGGER_NAME:
            return pgbench(database_url, TRIGGER_VISIT, PGBENCH_CLIENTS, seconds)
        return _visit(instance, database_url, run_number, seconds)

    contestants = in_turn([SERVICE_NAME, TRIGGER_NAME])
    for contestant in contestants:
        run(contestant, 1, RUN_SECONDS)
    rates = {contestant: run(contestant, 2, int(RUN_SECONDS * scale)) for contestant in contestants}
    assert deployment.command_json("views audit")["verdict"] == "clean"
    return {
        SERVICE_NAME: {
            "visits/s": rates[SERVICE_NAME],
            "times the trigger": rates[SERVICE_NAME] / rates[TRIGGER_NAME],
        },
        TRIGGER_NAME: {"visits/s": rates[TRIGGER_NAME]},
    }


def _visit(instance: Instance, database_url: str, run_number: int, seconds: int) -> float:
    """Returns the visits per second."""
    tokens = ", ".join(f'"Bearer {token(views.format_uuid(user + 1))}"' for user in range(USER_COUNT))
    script = f"""
        local tokens = {{{tokens}}}
        local calls = 0
        local function id(number) return string.format("{run_number:08}-0000-0000-0000-%012d", number) end
        function request()
            calls = calls + 1
            local step = calls % 3
            -- wrk makes one request only to check this script, so the first visit is never opened.
            local visit = math.floor(calls / 3) - step * {VISITS_BETWEEN_CALLS}
            if visit < 1 then return wrk.format("GET", "/track-view.js") end
            local headers = {{Authorization = tokens[visit % #tokens + 1], ["Content-Type"] = "application/json"}}
            if step == 1 then return wrk.format("PUT", "{views.API_PATH}/" .. id(visit) .. "/heartbeat", headers) end
            if step == 2 then return wrk.format("POST", "{views.API_PATH}/" .. id(visit) .. "/close", headers) end
            local object = string.format("00000000-0000-0000-0000-%012d", math.random({OBJECT_COUNT}))
            local body = '{{"id": "' .. id(visit) .. '", "propertyObjectId": "' .. object .. '"}}'
            return wrk.format("POST", "{views.API_PATH}", headers, body)
        end"""
    closed_before = query_int(database_url, CLOSED_VIEWS)
    started_at = time.monotonic()
    wrk(instance.api_url, script, CONNECTIONS, seconds)
    closed = query_int(database_url, CLOSED_VIEWS)

    # Popularity follows the counters, so it is the last to have a view.
    def has_caught_up() -> bool:
        return query_int(database_url, POPULAR_VIEWS) >= closed

    wait_until("every visit is counted", has_caught_up, BACKLOG_TIMEOUT_SECONDS, interval=0.1)
    return (closed - closed_before) / (time.monotonic() - started_at)
