"""Runs schemathesis against the API, and passes this script's arguments on to it.

The run fails if a request gets a 5xx status, or a response that the OpenAPI document does not allow.
"""

import subprocess
import sys
import threading
import uuid
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.clickhouse import ClickHouse
from rig.deployment import NO_RATE_LIMIT, Deployment, token
from rig.kafka import Kafka
from rig.postgres import Postgres
from rig.processes import temp_dir

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


class EmptyFavoritesHandler(BaseHTTPRequestHandler):
    """A stub of the favorites service, in which no user has any favorites."""

    def do_GET(self) -> None:
        self.send_response_only(HTTPStatus.OK)
        self.end_headers()
        self.wfile.write(b'{"items": [], "nextCursor": null}')


def start_favorites_stub() -> str:
    """Returns the URL of the stub."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), EmptyFavoritesHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main() -> int:
    favorites_url = start_favorites_stub()
    clickhouse_url = ClickHouse().url("default")
    deployment = Deployment(Kafka(), Postgres().create_database(), PIN_CLICKHOUSE_URL=clickhouse_url, **NO_RATE_LIMIT)
    deployment.migrate()
    deployment.command_json("dev-stats refill")
    instance = deployment.serve(PIN_FAVORITES_URL=favorites_url).wait_until_ready()

    command = ["schemathesis", "run", f"{instance.api_url}/openapi.json", "--checks", CHECKS, "--seed", "1"]
    command += ["--header", f"Authorization: Bearer {token(uuid.uuid4())}"]
    command += sys.argv[1:]
    exit_status = subprocess.call(command, cwd=temp_dir())

    instance.assert_running()
    assert "panicked" not in instance.log.read_text()
    return exit_status


if __name__ == "__main__":
    sys.exit(main())
