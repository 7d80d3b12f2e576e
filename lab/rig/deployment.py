"""Runs the binary under test. The environment variable PIN_BINARY holds its path."""

import json
import os
import time
from pathlib import Path
from typing import Any

import jwt
import requests

from .kafka import Kafka
from .processes import ROOT, Process, free_port, wait_until

BINARY = ROOT / os.environ.get("PIN_BINARY", "target/release/pin-engagement")
JWT_SECRET = "a-key-that-only-the-lab-ever-uses"
TOKEN_LIFETIME_SECONDS = 86_400
DEFAULT_USER = "a-service"
ALL_PERMISSIONS = (
    "user-activity.stats.view user-activity.users.view selections.share selections.internal "
    "crm.leads.view dev-stats.view ops.view users.personal-data"
)
NO_RATE_LIMIT = {"PIN_WRITES_PER_SECOND": "1000000", "PIN_WRITES_BURST": "1000000"}


def token(user: object = DEFAULT_USER) -> str:
    """Returns a JWT that gives the user every permission."""
    claims = {"sub": str(user), "scope": ALL_PERMISSIONS, "exp": int(time.time()) + TOKEN_LIFETIME_SECONDS}
    return jwt.encode(claims, JWT_SECRET)


def selection_topic(kind: str) -> str:
    """Returns the topic for one kind of selection event, such as "created" or "item-added"."""
    return f"pin.selections.selection-{kind}.v1"


class Deployment:
    """One database and one topic prefix, which any number of instances share."""

    def __init__(self, kafka: Kafka, database_url: str, topic_prefix: str = "", **settings: str) -> None:
        self.database_url = database_url
        self.environment = {
            "PIN_DATABASE_URL": database_url,
            "PIN_KAFKA_BROKERS": kafka.address,
            "PIN_TOPIC_PREFIX": topic_prefix,
            "PIN_JWT_SECRET": JWT_SECRET,
            **settings,
        }

    def start_command(self, arguments: str) -> Process:
        """Starts a command of the binary, such as "views audit", and does not wait for it."""
        return Process([BINARY, *arguments.split()], env=self.environment)

    def command_json(self, arguments: str) -> Any:
        """Runs a command that must succeed, and returns the JSON that it prints with `--json`."""
        # The shell discards standard error, so that the log file holds only the JSON.
        script = f'exec "$0" {arguments} --json 2>/dev/null'
        process = Process(["sh", "-c", script, BINARY], env=self.environment)
        process.wait_for_success()
        return json.loads(process.log.read_text())

    def has_caught_up(self) -> bool:
        """Returns whether no consumer has work left. The lag includes queues, but no partition without a leader."""
        consumers = self.command_json("status")["consumers"]
        return all(consumer["lag"] == 0 and consumer["partitionsWithoutLeader"] == 0 for consumer in consumers)

    def migrate(self) -> None:
        """Applies the migrations."""
        self.start_command("migrate").wait_for_success()

    def serve(self, roles: str = "", binary: Path = BINARY, **settings: str) -> "Instance":
        """Starts an instance with roles such as "api,relay". Without roles, the binary uses its default."""
        environment = {**self.environment, **settings}
        if roles:
            environment["PIN_ROLES"] = roles
        return Instance(binary, environment)


class Instance(Process):
    """One `pin-engagement serve` process."""

    def __init__(self, binary: Path, environment: dict[str, str]) -> None:
        self.binary = binary
        api_address = f"127.0.0.1:{free_port()}"
        admin_address = f"127.0.0.1:{free_port()}"
        self.api_url = f"http://{api_address}"
        self.admin_url = f"http://{admin_address}"
        self.environment = {**environment, "PIN_LISTEN": api_address, "PIN_ADMIN_LISTEN": admin_address}
        self.http = requests.Session()
        # Requests to the loopback address must not go through a proxy that the environment names.
        self.http.trust_env = False
        self.start()

    def start(self) -> None:
        """Starts the process. After a stop, it starts the same binary again on the same ports."""
        super().__init__([self.binary, "serve"], env=self.environment)

    def wait_until_ready(self) -> "Instance":
        wait_until("the instance is ready", self._is_ready)
        return self

    def request_json(self, method: str, path: str, body: object = None, user: object = DEFAULT_USER) -> Any:
        """Sends a request that must succeed. Returns the JSON of the response, or None if it has no body."""
        headers = {"Authorization": f"Bearer {token(user)}"}
        response = self.http.request(method, self.api_url + path, headers=headers, json=body, timeout=15)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:200]}"
        if not response.content:
            return None
        return response.json()

    def _is_ready(self) -> bool:
        self.assert_running()
        try:
            return self.http.get(f"{self.admin_url}/health/ready", timeout=10).ok
        except requests.ConnectionError:
            return False
