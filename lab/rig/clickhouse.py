"""A temporary ClickHouse that listens on the loopback address. `clickhouse_server.py` says which versions there are."""

import http.client
import json
import sys
from typing import Any
from urllib.parse import urlencode

from .processes import Process, free_port, temp_dir, wait_until


class ClickHouse:
    def __init__(self) -> None:
        self.port = free_port()
        self.data_dir = temp_dir()
        self.start()

    def start(self) -> None:
        """Starts the server and waits until it answers. After a stop, it starts with the same data."""
        self.process = Process([sys.executable, "-m", "rig.clickhouse_server", self.port, self.data_dir])
        wait_until("ClickHouse answers", self._answers)

    def url(self, database: str) -> str:
        return f"http://127.0.0.1:{self.port}/{database}"

    def sql(self, database: str, statement: str) -> list[list[Any]]:
        """Runs a statement that must succeed, and returns its rows."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        options = urlencode({"database": database, "default_format": "JSONCompactEachRow"})
        connection.request("POST", f"/?{options}", statement.encode())
        response = connection.getresponse()
        text = response.read().decode()
        assert response.status == http.HTTPStatus.OK, text[:1000]
        return [json.loads(line) for line in text.splitlines()]

    def _answers(self) -> bool:
        self.process.assert_running()
        try:
            return bool(self.sql("default", "SELECT 1"))
        except ConnectionError:
            return False
