"""Puts ClickHouse's newest engine, the package chdb-core, behind the part of its HTTP interface that we use.

The SQL, the formats, the settings and the storage are real. The transport is not: it has no users, no TLS, no
compression and no replication, and it runs one statement at a time.
"""

import email
import re
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from chdb import session

INSERT = re.compile(r"\s*(INSERT\b.*)\bFORMAT\s+(\w+)\s*$", re.IGNORECASE | re.DOTALL)
INSERT_FILE = Path(sys.argv[2]) / "insert.bin"
NO_CACHE = "schema_inference_use_cache_for_file = 0"
PARAMETER_PREFIX = "param_"
# Every other option of a request is a parameter or a setting.
TRANSPORT_OPTIONS = {"database", "query", "default_format"}

engine = session.Session(sys.argv[2])
engine_lock = threading.Lock()


def form_fields(content_type: str, body: bytes) -> dict[str, str]:
    """The client sends a statement with parameters as a form."""
    form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    parts = [part for part in form.walk() if not part.is_multipart()]
    return {str(part.get_param("name", header="Content-Disposition")): str(part.get_payload()) for part in parts}


def execute_with_settings(options: dict[str, str], body: bytes) -> bytes:
    names = [name for name in options.keys() - TRANSPORT_OPTIONS if not name.startswith(PARAMETER_PREFIX)]
    if not names:
        return execute(options, body)
    engine.query("SET " + ", ".join(f"{name} = '{options[name]}'" for name in names))
    try:
        return execute(options, body)
    finally:
        engine.query("SET " + ", ".join(f"{name} = DEFAULT" for name in names))


def execute(options: dict[str, str], body: bytes) -> bytes:
    engine.query(f"USE `{options.get('database', 'default')}`")
    statement = options.get("query", "")
    if insert := INSERT.match(statement):
        # The package's own streaming insert would drop the engine's errors.
        INSERT_FILE.write_bytes(body)
        engine.query(f"{insert[1]} SELECT * FROM file('{INSERT_FILE}', '{insert[2]}') SETTINGS {NO_CACHE}")
        return b""
    parameters = {
        name.removeprefix(PARAMETER_PREFIX): value
        for name, value in options.items()
        if name.startswith(PARAMETER_PREFIX)
    }
    result = engine.query(statement + body.decode(), options.get("default_format", "TabSeparated"), params=parameters)
    return bytes(result.bytes())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def do_POST(self) -> None:
        options = dict(parse_qsl(urlsplit(self.path).query))
        body = self.read_body()
        if self.headers.get_content_type() == "multipart/form-data":
            options |= form_fields(self.headers["Content-Type"], body)
            body = b""
        try:
            with engine_lock:
                answer = execute_with_settings(options, body)
            self.send_response(HTTPStatus.OK)
        except Exception as error:
            answer = str(error).encode()
            self.send_response(HTTPStatus.INTERNAL_SERVER_ERROR)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_arguments: object, **_options: object) -> None:
        """A line for each request would hide the engine's own messages."""


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
