"""A `djlua serve` of the benchmark's own, and its admin."""
import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LOGIN = {"name": "admin", "password": "correct horse battery"}
PATIENCE = 900


def until(what: str, look: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        if time.monotonic() > deadline:
            raise RuntimeError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return found


@dataclass
class Client:
    port: int
    headers: dict[str, str] = field(default_factory=dict)

    def fetch(self, method: str, path: str, body: object = None) -> bytes:
        """Bytes are uploaded as they are, and anything else as JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            connection.request(method, path, sent, {**self.headers, **({"Content-Type": kind} if sent else {})})
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} gave {reply.status}: {content.decode(errors='replace')}")
        if cookie := reply.getheader("Set-Cookie"):
            self.headers = {"Cookie": cookie.split(";")[0], "X-CSRF-Token": json.loads(content)["csrf_token"]}
        return content

    def call(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(method, path, body) or "null")

    def as_new_user(self, name: str, role: str) -> "Client":
        self.call("POST", "/api/users", {**LOGIN, "name": name, "role": role})
        return self.as_user(name)

    def as_user(self, name: str) -> "Client":
        other = Client(self.port)
        other.call("POST", "/api/session", {**LOGIN, "name": name})
        return other


@dataclass(frozen=True)
class Site:
    djlua: Path
    folder: Path

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def environment(self) -> dict[str, str]:
        return {**os.environ, "DJLUA_HOME": str(self.home)}

    def command(self, *arguments: str | Path, cwd: Path | None = None) -> str:
        return subprocess.check_output([self.djlua, *arguments], cwd=cwd or self.data, env=self.environment, text=True)

    @contextmanager
    def serving(self) -> Iterator[Client]:
        log = self.folder / "serve.log"
        with log.open("w") as file:
            command = [str(self.djlua), "serve", "--listen", "127.0.0.1:0"]
            process = subprocess.Popen(command, cwd=self.data, env=self.environment, stderr=file)

        def listening() -> re.Match[str] | None:
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            return re.search(r"Listening on http://127.0.0.1:(\d+).*\n", log.read_text())

        try:
            admin = Client(int(until("the server", listening)[1]))
            if admin.call("GET", "/api/session")["setup_needed"]:
                token = until("the link", lambda: re.search(r"/setup#(\w+)\s", log.read_text()))[1]
                admin.call("POST", "/api/setup", {**LOGIN, "token": token})
            else:
                admin.call("POST", "/api/session", LOGIN)
            yield admin
        finally:
            process.terminate()
            process.wait()
