"""Real `seenit serve` and PostgreSQL processes on loopback, for tests and benchmarks."""

import hmac
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import httpx
import psycopg
from dbos import DBOSClient

from bot.events.inbox import Inbox
from bot.settings import Settings
from bot.workspace import Workspace
from tests import needs
from tests.standin.fixtures import free_port, wait_for_port
from tests.standin.world import TOKEN

SECRET = "a webhook secret"
API_TOKEN = "an-api-token"
SEENIT = [sys.executable, "-c", "from bot.cli import main; main()"]


class Server:
    """Keywords are settings: `write_timeout=2` is SEENIT_WRITE_TIMEOUT."""

    def __init__(self, home, github_url, **settings):
        self.home, self.port, self.process = home, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        usual = {"github_token": TOKEN, "webhook_secret": SECRET, "api_token": API_TOKEN, "sync_schedule": "off"}
        settings = usual | {"home": home, "github_url": github_url} | settings
        self.env = {name: value for name, value in os.environ.items() if name not in ("GITHUB_TOKEN", "GH_TOKEN")}
        self.env |= {f"SEENIT_{name.upper()}": str(value or "") for name, value in settings.items()}
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        self._log = home.with_name(f"{home.name}.log")

    def start(self):
        self.home.mkdir(parents=True, exist_ok=True)
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*SEENIT, "serve", "--port", str(self.port)], env=self.env, stderr=log, process_group=0
            )
        try:
            wait_for_port(self.port, self.process)
        except AssertionError:
            raise AssertionError(self.log) from None
        return self

    def kill(self):
        """With its worker, and the sync that this may have started."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def worker_pid(self):
        tasks = Path(f"/proc/{self.process.pid}/task")
        children = [pid for path in tasks.glob("*/children") for pid in path.read_text().split()]
        return next(int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes())

    @property
    def log(self):
        return self._log.read_text()

    def post(self, body, event="issues", delivery=None, **headers):
        return self.http.post("/webhook", content=body, headers=webhook_headers(body, event, delivery) | headers)

    def deliver(self, event, delivery=None):
        return self.post(json.dumps(event.payload).encode(), event.name, delivery)

    def api(self, method, path, **options):
        return self.http.request(method, path, headers={"Authorization": f"Bearer {API_TOKEN}"}, **options)

    def metric(self, name):
        lines = self.api("GET", "/metrics").text.splitlines()
        return next((float(line.rpartition(" ")[2]) for line in lines if line.startswith(f"{name} ")), None)

    def settle(self, seconds=90):
        """Wait until every delivery is handled and every comment written."""

        def is_idle():
            with suppress(httpx.TransportError):
                return self.metric("seenit_queue_waiting") == 0 and not self.metric('seenit_comments{state="due"}')

        eventually(is_idle, seconds, lambda: self.log[-3000:])

    def run_job(self, name):
        """One of the worker's scheduled jobs, now and to its end."""
        inbox = Inbox(Workspace(Settings(home=self.home, database_url=self.env.get("SEENIT_DATABASE_URL") or None)))
        DBOSClient(system_database_engine=inbox.engine, application_name="seenit").trigger_schedule(name).get_result()
        self.settle()

    def run(self, *arguments, **options):
        """A command in the server's home, with its settings."""
        return subprocess.run([*SEENIT, *arguments], env=self.env, capture_output=True, text=True, **options)


class Postgres:
    """A throw-away cluster. PostgreSQL refuses to run as root, so root runs it as nobody."""

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = Path(debian[-1] if debian else needs.program("initdb")).parent
        self._folder, self._port = tempfile.mkdtemp(prefix="seenit-postgres-"), free_port()
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "-o", options, "-l", f"{self._folder}/log", "-w", "start")

    def stop(self):
        """As in a crash: connections are cut, and the next start recovers."""
        self._run("pg_ctl", "-m", "immediate", "-w", "stop")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        name, server = f"seenit_{uuid.uuid4().hex[:8]}", f"postgresql://postgres@127.0.0.1:{self._port}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


def webhook_headers(body, event, delivery=None):
    return {
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": delivery or str(uuid.uuid4()),
        "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
    }


def eventually(condition, seconds=90, explain=lambda: ""):
    """The limit only ends a hang; nothing is asserted about speed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s\n{explain()}"
        time.sleep(0.1)
    return result
