"""The binary under test, which PIN_BINARY names."""

import json
import os
import time
from typing import Any

import jwt
import requests

from .kafka import Kafka
from .processes import ROOT, Process, free_port, until

BINARY = ROOT / os.environ.get("PIN_BINARY", "target/release/pin-engagement")
SECRET = "a-key-that-only-the-lab-ever-uses"
EVERY_PERMISSION = (
    "user-activity.stats.view user-activity.users.view selections.share selections.internal "
    "crm.leads.view dev-stats.view ops.view"
)
UNLIMITED = {"PIN_WRITES_PER_SECOND": "1000000", "PIN_WRITES_BURST": "1000000"}


def token(subject: object = "a-service") -> str:
    return jwt.encode({"sub": str(subject), "scope": EVERY_PERMISSION, "exp": int(time.time()) + 86_400}, SECRET)


def selection_topic(kind: str) -> str:
    return f"pin.selections.selection-{kind}.v1"


class Deployment:
    """One database and one topic prefix, which any number of instances share."""

    def __init__(self, kafka: Kafka, database: str, prefix: str = "", **settings: str) -> None:
        self.database = database
        self.environment = {
            "PIN_DATABASE_URL": database,
            "PIN_KAFKA_BROKERS": kafka.address,
            "PIN_TOPIC_PREFIX": prefix,
            "PIN_JWT_SECRET": SECRET,
            **settings,
        }

    def command(self, words: str) -> Process:
        return Process([BINARY, *words.split()], env=self.environment)

    def report(self, words: str) -> Any:
        """The JSON of a command that must succeed."""
        process = Process(["sh", "-c", f'exec "$0" {words} --json 2>/dev/null', BINARY], env=self.environment)
        process.finish()
        return json.loads(process.log.read_text())

    def serve(self, roles: str = "", **settings: str) -> "Instance":
        return Instance({**self.environment, **settings, **({"PIN_ROLES": roles} if roles else {})})


class Instance(Process):
    def __init__(self, environment: dict[str, str]) -> None:
        api, admin = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        self.api, self.admin, self.http = f"http://{api}", f"http://{admin}", requests.Session()
        self.http.trust_env = False
        self.environment = {**environment, "PIN_LISTEN": api, "PIN_ADMIN_LISTEN": admin}
        self.start()

    def start(self) -> None:
        super().__init__([BINARY, "serve"], env=self.environment)

    def ready(self) -> "Instance":
        def answers() -> bool:
            self.assert_running()
            try:
                return self.http.get(f"{self.admin}/health/ready", timeout=10).ok
            except requests.ConnectionError:
                return False

        until("the instance is ready", answers)
        return self

    def json(self, method: str, path: str, body: object = None, by: object = "a-service") -> Any:
        headers = {"Authorization": f"Bearer {token(by)}"}
        answer = self.http.request(method, self.api + path, headers=headers, json=body, timeout=15)
        assert answer.ok, f"{method} {path}: {answer.status_code} {answer.text[:200]}"
        return answer.json() if answer.content else None
