"""What stands between a browser and the review server: a slow line, or nginx. All on loopback."""

import asyncio
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.postgresql import free_port


@contextmanager
def slow_line(url, seconds):
    """Gives a URL at which everything arrives `seconds` late, in each direction."""

    async def carry(reader, writer):
        def deliver(data):
            if not writer.is_closing():
                writer.write(data) if data else writer.close()

        with suppress(OSError):
            while data := await reader.read(1 << 20):
                loop.call_later(seconds, deliver, data)
        loop.call_later(seconds, deliver, b"")

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    async def run():
        async with await asyncio.start_server(connect, sock=listener):
            await finished.wait()

    finished = asyncio.Event()
    loop, listener = asyncio.new_event_loop(), socket.create_server(("127.0.0.1", 0))
    runner = asyncio.Runner(loop_factory=lambda: loop)

    def serve():
        with runner:
            runner.run(run())

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(finished.set)


NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    server {{
        listen 127.0.0.1:{port};
        client_max_body_size 1000m;
        location / {{
            auth_basic gaiji;
            auth_basic_user_file users;
            proxy_pass {url};
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection upgrade;
            proxy_set_header Host $http_host;
            proxy_set_header X-Remote-User $remote_user;
            proxy_read_timeout 1d;
        }}
    }}
}}
"""


@contextmanager
def nginx(url, users):
    """Gives the URL of a proxy that logs `users` in, each with their name as their password."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("needs nginx")
    (folder := Path("nginx").resolve()).mkdir()
    (folder / "users").write_text("".join(f"{name}:{{PLAIN}}{name}\n" for name in users), "utf-8")
    (folder / "nginx.conf").write_text(NGINX.format(port=(port := free_port()), url=url))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            while not (folder / "nginx.pid").exists():
                assert proxy.poll() is None, "nginx stopped"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            proxy.kill()
