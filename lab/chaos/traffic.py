"""Sends traffic to the system, and records which writes the system acknowledged.

A client repeats each write until it is acknowledged, so the checks know exactly what the system must hold.
"""

import contextlib
import random
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus

import requests

from rig import views
from rig.deployment import token

from .system import System

OBJECT_COUNT = 200
RECORDS_PER_BATCH = 20
PRODUCER_PAUSE_SECONDS = 0.1
CLIENT_PAUSE_SECONDS = 0.05
WRITE_TIMEOUT_SECONDS = 300
EDITS_PER_SELECTION = 3
# The service must end the other views itself, after they have been idle.
CLOSE_PROBABILITY = 0.5
DELETE_PROBABILITY = 0.5
# The API responds with 200 when an earlier attempt has already created the resource.
CREATED_STATUSES = (HTTPStatus.OK, HTTPStatus.CREATED)


def _new_id() -> str:
    return str(uuid.uuid4())


@dataclass
class Selection:
    """A selection, with the kinds of event that the service must have published for it, in order.

    Its id is also the id of its owner and of its investor, so their feeds hold only this selection's events.
    """

    id: str
    events: list[str] = field(default_factory=list)
    object_ids: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return f"/api/selections/{self.id}"


class Traffic:
    """`produce_views`, `track_views` and `edit_selections` each run in a thread until `stopping` is set."""

    def __init__(self, system: System, seed: int) -> None:
        self.system = system
        self.stopping = threading.Event()
        self.generator = views.ViewGenerator(OBJECT_COUNT, seed)
        # This maps the id of each view that was opened over HTTP to the id of its property object.
        self.opened_views: dict[str, str] = {}
        self.selections: list[Selection] = []
        self._client_locks: list[threading.Lock] = []

    @contextlib.contextmanager
    def without_requests(self) -> Iterator[None]:
        """Lets each HTTP client finish what it is doing, and holds it back."""
        with contextlib.ExitStack() as locks:
            for lock in self._client_locks:
                locks.enter_context(lock)
            yield

    def _rounds(self) -> Iterator[None]:
        lock = threading.Lock()
        self._client_locks.append(lock)
        while not self.stopping.wait(CLIENT_PAUSE_SECONDS):
            with lock:
                yield

    def add_person(self) -> Selection:
        """Makes a person with one selection and one view of an object that nobody else views."""
        selection = self._create_selection()
        view_id = self._open_view(selection.id, _new_id())
        self._close_view(selection.id, view_id)
        return selection

    def add_shared_selection(self) -> Selection:
        """Makes a selection that has been sent twice."""
        selection = self._create_selection()
        self._add_two_items(selection)
        self._share(selection)
        self._share(selection)
        self.selections.append(selection)
        return selection

    def produce_views(self) -> None:
        """Sends view-ended events directly to Kafka."""
        producer = self.system.kafka.producer()
        while not self.stopping.wait(PRODUCER_PAUSE_SECONDS):
            for key, value in self.generator.records(RECORDS_PER_BATCH):
                producer.produce(views.TOPIC, key=key, value=value)
            producer.poll(0)
        unsent = producer.flush(WRITE_TIMEOUT_SECONDS)
        assert unsent == 0

    def track_views(self) -> None:
        """Opens views over HTTP, sends a heartbeat for each, and closes some of them."""
        user = _new_id()
        object_id = _new_id()
        for _ in self._rounds():
            view_id = self._open_view(user, object_id)

            # If a fault delays the heartbeat, the service may have ended the view. It then reports a conflict.
            status = self.write(user, "PUT", f"{views.API_PATH}/{view_id}/heartbeat")
            assert status in (HTTPStatus.NO_CONTENT, HTTPStatus.CONFLICT)

            if random.random() < CLOSE_PROBABILITY:
                self._close_view(user, view_id)

    def _open_view(self, user: str, object_id: str) -> str:
        view_id = _new_id()
        status = self.write(user, "POST", views.API_PATH, {"id": view_id, "propertyObjectId": object_id})
        assert status in CREATED_STATUSES
        self.opened_views[view_id] = object_id
        return view_id

    def _close_view(self, user: str, view_id: str) -> None:
        status = self.write(user, "POST", f"{views.API_PATH}/{view_id}/close")
        assert status == HTTPStatus.NO_CONTENT

    def edit_selections(self) -> None:
        """Creates selections over HTTP, adds items to them, shares them, and deletes some of them."""
        for _round in self._rounds():
            selection = self._create_selection()
            for _ in range(EDITS_PER_SELECTION):
                self._add_two_items(selection)
                self._share(selection)
            if random.random() < DELETE_PROBABILITY:
                self.delete(selection)
            self.selections.append(selection)

    def _create_selection(self) -> Selection:
        selection = Selection(_new_id())
        status = self.write(selection.id, "POST", "/api/selections", {"id": selection.id, "name": "New"})
        assert status in CREATED_STATUSES
        selection.events.append("created")
        return selection

    def _add_two_items(self, selection: Selection) -> None:
        selection.object_ids += [_new_id(), _new_id()]
        body = {"propertyObjectIds": selection.object_ids}
        # Each event raises the selection's version by one.
        version = len(selection.events)
        status = self.write(selection.id, "PUT", f"{selection.path}/items", body, version)
        # Only this thread writes the selection, so a version mismatch means that an earlier attempt succeeded.
        assert status in (HTTPStatus.OK, HTTPStatus.PRECONDITION_FAILED)
        selection.events += ["updated", "item-added", "item-added"]

    def _share(self, selection: Selection) -> None:
        body = {"id": _new_id(), "investorId": selection.id}
        status = self.write(selection.id, "POST", f"{selection.path}/share", body)
        assert status in CREATED_STATUSES
        selection.events.append("shared")

    def delete(self, selection: Selection) -> None:
        status = self.write(selection.id, "DELETE", selection.path)
        # Only this thread writes the selection, so "not found" means that an earlier attempt succeeded.
        assert status in (HTTPStatus.NO_CONTENT, HTTPStatus.NOT_FOUND)
        selection.events.append("deleted")

    def write(self, user: str, method: str, path: str, body: object = None, version: int | None = None) -> int:
        return self.request(user, method, path, body, version).status_code

    def request(
        self, user: str, method: str, path: str, body: object = None, version: int | None = None
    ) -> requests.Response:
        """Repeats a request on random instances until one responds with a status other than 503."""
        headers = {"Authorization": f"Bearer {token(user)}"}
        if version:
            headers["If-Match"] = f'"{version}"'
        deadline = time.monotonic() + WRITE_TIMEOUT_SECONDS
        with requests.Session() as http:
            # Requests to the loopback address must not go through a proxy that the environment names.
            http.trust_env = False
            while time.monotonic() < deadline:
                url = random.choice(self.system.instances).api_url + path
                try:
                    response = http.request(method, url, json=body, headers=headers, timeout=1)
                    if response.status_code != HTTPStatus.SERVICE_UNAVAILABLE:
                        return response
                except requests.RequestException:
                    # A fault may have killed, frozen or slowed down this instance, so the loop tries again.
                    pass
                time.sleep(CLIENT_PAUSE_SECONDS)
        raise TimeoutError(f"{method} {path} was never acknowledged")
