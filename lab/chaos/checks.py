"""Compares the final state of the system with the writes that it acknowledged."""

import json
from collections import defaultdict
from datetime import datetime
from http import HTTPStatus
from typing import NamedTuple

from rig import views
from rig.deployment import Instance, selection_topic
from rig.postgres import query_int

from .decisions import OPEN_VIEWS, OUTBOX_ROWS, Operator
from .system import System
from .traffic import Selection, Traffic

# Each kind of selection event appears in the user's action feed with this type.
ACTION_TYPE_BY_KIND = {
    "created": "CreateSelection",
    "updated": "UpdateSelection",
    "item-added": "AddToSelection",
    "shared": "ShareSelection",
    "deleted": "DeleteSelection",
}


class PublishedEvent(NamedTuple):
    kind: str
    payload: bytes


def has_drained(system: System) -> bool:
    """Returns whether every view has ended, every event is published, and every consumer has caught up."""
    unfinished_erasures = "SELECT count(*) FROM engagement.erasures WHERE begun_at IS NOT NULL"
    if any(query_int(system.database_url, query) > 0 for query in (OPEN_VIEWS, unfinished_erasures, OUTBOX_ROWS)):
        return False
    return system.deployment.has_caught_up()


def check_counters(system: System, traffic: Traffic) -> None:
    """Checks that each view that was opened over HTTP ended once, and that every view was counted once."""
    # A resend has the same bytes as the original, so the set holds it only once.
    payloads_by_view: dict[str, set[bytes]] = defaultdict(set)
    for record in system.kafka.read_all(views.TOPIC):
        payload = record.value() or b""
        event = json.loads(payload)
        # Only the views that were opened over HTTP have a user.
        if event["UserId"]:
            payloads_by_view[event["PropertyObjectViewId"]].add(payload)
    assert payloads_by_view.keys() == traffic.opened_views.keys(), "the views that ended are not those that were opened"

    expected = dict(traffic.generator.totals_by_object)
    for view_id, payloads in payloads_by_view.items():
        assert len(payloads) == 1, f"view {view_id} ended twice"
        event = json.loads(payloads.pop())
        view = views.View(
            id=view_id,
            object_id=traffic.opened_views[view_id],
            duration_seconds=event["DurationSeconds"],
            timestamp=_parse_timestamp(event["LastActivityAt"]),
        )
        views.add_to_totals(expected, view)
    views.assert_counters(system.database_url, expected)

    audit = system.deployment.command_json("views audit")
    assert audit["verdict"] == "clean"
    assert system.deployment.command_json("status")["losses"] == [], "a fault was taken for a loss"


def check_popularity(system: System, operator: Operator) -> None:
    """Checks each day's views and distinct viewers against the events on the topic."""
    erased_ids = {person.id for person in operator.erased}
    # For each object and day, this maps each view to its viewer.
    viewers_by_day: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for record in system.kafka.read_all(views.TOPIC):
        event = json.loads(record.value() or b"")
        view_id = event["PropertyObjectViewId"]
        day = event["LastActivityAt"][: len("2025-01-01")]
        viewers = viewers_by_day[event["PropertyObjectId"], day]
        if event["UserId"] not in erased_ids and event["SessionId"] not in operator.voided_sessions:
            viewers[view_id] = event["UserId"] or view_id

    for (object_id, day), viewers in viewers_by_day.items():
        path = f"/api/internal/popularity/property-objects/{object_id}/days?from={day}&to={day}"
        [found] = system.current_instance.request_json("GET", path)["items"]
        assert (found["views"], found["viewers"]) == (len(viewers), len(set(viewers.values()))), f"{object_id}: {found}"


def check_erasures(system: System, operator: Operator) -> None:
    dump = system.postgres.dump(system.database_url).decode()
    for person in operator.erased:
        assert person.id not in dump and person.id.encode().hex() not in dump, f"{person.id} is back"


def check_links(traffic: Traffic, operator: Operator) -> None:
    """Checks that no link which was taken back works, and that the others do."""
    for code, must_work in operator.links.items():
        status = traffic.write("a-visitor", "GET", f"/api/selections/public/{code}")
        assert status == (HTTPStatus.OK if must_work else HTTPStatus.NOT_FOUND), f"link {code} answers {status}"


def _parse_timestamp(utc_time: str) -> int:
    """Converts a time such as "2025-01-01T00:00:00.5Z" to whole seconds since 1970."""
    without_fraction = utc_time[: len("2025-01-01T00:00:00")]
    return int(datetime.fromisoformat(without_fraction + "+00:00").timestamp())


def check_events(system: System, traffic: Traffic, operator: Operator) -> int:
    """Checks that Kafka holds exactly the expected selection events, in order. Returns the number of resends."""
    # For each selection, this holds the first copy of each version.
    events_by_selection: dict[str, dict[int, PublishedEvent]] = defaultdict(dict)
    erased_ids = {person.id for person in operator.erased}
    resends = 0
    for kind in ACTION_TYPE_BY_KIND:
        # Each kind has its own topic, and Kafka keeps the order only within a topic.
        latest_versions: dict[str, int] = defaultdict(int)
        for record in system.kafka.read_all(selection_topic(kind)):
            event = PublishedEvent(kind, record.value() or b"")
            fields = json.loads(event.payload)
            selection_id = fields["SelectionId"]
            version = fields["Version"]
            events_by_version = events_by_selection[selection_id]
            if version in events_by_version:
                # After a restore, an erasure deletes the selection once more.
                is_erased_again = kind == "deleted" and selection_id in erased_ids
                assert event == events_by_version[version] or is_erased_again, "a resend differs"
                resends += 1
            else:
                assert version > latest_versions[selection_id], f"{kind} {version} of {selection_id} came late"
                events_by_version[version] = event
                latest_versions[selection_id] = version

    actual = {}
    for selection_id, events_by_version in events_by_selection.items():
        actual[selection_id] = {version: event.kind for version, event in events_by_version.items()}
    expected = {person_id: {1: "created", 2: "deleted"} for person_id in erased_ids}
    for selection in traffic.selections:
        expected[selection.id] = dict(enumerate(selection.events, start=1))
    assert actual == expected, "events were lost or made up"
    return resends


def check_feeds(system: System, traffic: Traffic) -> None:
    """Checks that the three consumers of selection events stored each event once, and made no dead letter."""
    for selection in traffic.selections:
        _check_feeds_of(selection, system.current_instance)
    dead_letters = system.deployment.command_json("dlq list")
    assert dead_letters == [], "a fault made a dead letter"


def _check_feeds_of(selection: Selection, instance: Instance) -> None:
    def read_field(path: str, field: str) -> list[object]:
        page = instance.request_json("GET", f"/api/internal/{path}")
        return [item[field] for item in page["items"]]

    # The action feed lists the latest action first.
    action_types = read_field(f"user-activity/users/{selection.id}/actions", "type")
    assert action_types == [ACTION_TYPE_BY_KIND[kind] for kind in reversed(selection.events)]

    # The CRM feed has one entry for each time that the selection was shared.
    shared_ids = read_field(f"crm/agents/{selection.id}/investors/{selection.id}/feed", "selectionId")
    assert shared_ids == [selection.id] * selection.events.count("shared")

    # Each object was added to this selection only.
    object_ids = ",".join(selection.object_ids)
    selection_counts = read_field(f"dev-stats/property-objects/selections?ids={object_ids}", "selectionsCount")
    assert selection_counts == [1] * len(selection.object_ids)
