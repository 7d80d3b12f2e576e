"""Compares the funnel in ClickHouse with the events on Kafka."""

import json
import uuid
from collections import defaultdict
from typing import Any

from rig import views
from rig.processes import temp_dir, wait_until

from .decisions import Operator
from .system import CLICKHOUSE_DATABASE, System
from .traffic import Traffic

PROJECT = str(uuid.uuid4())


def check_dev_stats(system: System, traffic: Traffic, operator: Operator) -> None:
    erased_ids = {person.id for person in operator.erased}
    events_by_object: dict[str, dict[str, Any]] = defaultdict(dict)
    for record in system.kafka.read_all(views.TOPIC):
        event = json.loads(record.value() or b"")
        if event["SessionId"] not in operator.voided_sessions:
            events_by_object[event["PropertyObjectId"]][event["PropertyObjectViewId"]] = event
    added_objects = {object_id for selection in traffic.selections for object_id in selection.object_ids}

    expected = []
    for object_id in sorted(events_by_object.keys() | added_objects):
        events = events_by_object[object_id]
        viewers = {event["UserId"] or view_id for view_id, event in events.items()}
        expected.append(
            {
                "key": object_id,
                "views": len(events),
                "viewers": len(viewers - erased_ids),
                "totalDurationSeconds": sum(event["DurationSeconds"] for event in events.values()),
                "selections": int(object_id in added_objects),
            }
        )

    # An insert that a fault has delayed may bring an erased person back, until the role looks again.
    def holds_nobody() -> bool:
        viewers = system.clickhouse.sql(CLICKHOUSE_DATABASE, "SELECT DISTINCT viewer_id FROM view_facts")
        return erased_ids.isdisjoint(viewer for (viewer,) in viewers)

    wait_until("ClickHouse holds no erased person", holds_nobody, interval=1)
    _import_hierarchy(system, [item["key"] for item in expected])
    path = f"/api/internal/dev-stats/projects/{PROJECT}/funnel?by=object&from=2000-01-01"
    actual = system.current_instance.request_json("GET", path)["items"]
    for found, wanted in zip(actual, expected, strict=True):
        assert found == wanted, f"{found} should be {wanted}"
    assert system.deployment.command_json("dev-stats audit")["verdict"] == "clean"


def _import_hierarchy(system: System, object_ids: list[object]) -> None:
    rows = [f"{object_id},{PROJECT},{PROJECT},{PROJECT}" for object_id in object_ids]
    file = temp_dir() / "hierarchy.csv"
    file.write_text("\n".join(["propertyObjectId,projectId,buildingId,layoutId", *rows]))
    system.deployment.command_json(f"dev-stats import-hierarchy {file}")
