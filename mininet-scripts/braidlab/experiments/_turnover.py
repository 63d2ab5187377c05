"""An endless stream of short MPTCP connections, which end in every way that one can."""

import asyncio
import contextlib
import enum
import random
import socket
import struct
import threading
from collections import Counter
from collections.abc import Iterator

from braidlab.lab import Lab
from braidlab.system import run

_MESSAGE = bytes(500)
_PATIENCE_S = 10
_ABORT = struct.pack("ii", 1, 0)


class Fate(enum.Enum):
    """How a connection ends. The value is the port that it is made to."""

    CLOSED = 7001
    RESET = 7002
    ABANDONED = 7003
    """Both ends vanish, and no FIN or RST reaches a switch."""
    UNANSWERED = 7004
    """Its SYN is dropped at the server."""


_WEIGHTS = (5, 2, 2, 1)
_FIREWALL = f"""
table inet turnover {{
    chain vanish {{
        type filter hook output priority 0
        tcp sport {Fate.ABANDONED.value} tcp flags & (fin | rst) != 0 drop
        tcp dport {Fate.ABANDONED.value} tcp flags & (fin | rst) != 0 drop
    }}
    chain ignore {{
        type filter hook input priority 0
        tcp dport {Fate.UNANSWERED.value} drop
    }}
}}
"""


class Turnover:
    """Connects random pairs of hosts. Each connection lives long enough for an agent's joins."""

    def __init__(self, lab: Lab, per_s: float, seed: int) -> None:
        self.outcomes: Counter[str] = Counter()
        """By fate, in lower case, or else "timed_out" or "broken"."""
        self._lab = lab
        self._per_s = per_s
        self._chance = random.Random(seed)
        self._stopping = threading.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        for host in lab.hosts:
            with lab.on(host):
                run("nft", "-f", "-", stdin=_FIREWALL)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._stopping.clear()
        thread = threading.Thread(target=lambda: asyncio.run(self._run()), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()

    async def _run(self) -> None:
        loop, hosts = asyncio.get_running_loop(), list(self._lab.hosts)
        servers = [
            loop.create_task(self._serve(host, fate))
            for host in hosts
            for fate in Fate
            if fate is not Fate.UNANSWERED
        ]
        due = loop.time()
        while not self._stopping.is_set():
            due += self._chance.expovariate(self._per_s)
            await asyncio.sleep(due - loop.time())
            client, server = self._chance.sample(hosts, 2)
            [fate] = self._chance.choices(list(Fate), _WEIGHTS)
            self._keep(loop.create_task(self._visit(client, server, fate)))
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=2)
        for task in servers:
            task.cancel()

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _socket(self, host: str) -> socket.socket:
        with self._lab.on(host):
            made = socket.socket(proto=socket.IPPROTO_MPTCP)
        # asyncio would pass the protocol to getaddrinfo, which does not know it.
        end = socket.socket(proto=0, fileno=made.detach())
        end.setblocking(False)
        return end

    async def _visit(self, client: str, server: str, fate: Fate) -> None:
        loop, outcome = asyncio.get_running_loop(), fate.name.lower()
        life_s = self._chance.uniform(0.1, 1.5)
        with _ending(self._socket(client), fate) as end:
            try:
                connecting = loop.sock_connect(end, (self._lab.hosts[server].ip, fate.value))
                await asyncio.wait_for(
                    connecting, life_s if fate is Fate.UNANSWERED else _PATIENCE_S
                )
                for pause_s in (life_s, 0):
                    await loop.sock_sendall(end, _MESSAGE)
                    await asyncio.wait_for(loop.sock_recv(end, len(_MESSAGE)), _PATIENCE_S)
                    await asyncio.sleep(pause_s)
            except asyncio.TimeoutError:
                outcome = outcome if fate is Fate.UNANSWERED else "timed_out"
            except OSError:
                outcome = "broken"
        self.outcomes[outcome] += 1

    async def _serve(self, host: str, fate: Fate) -> None:
        loop = asyncio.get_running_loop()
        with self._socket(host) as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(("", fate.value))
            listener.listen(256)
            while True:
                with contextlib.suppress(ConnectionError):
                    end, _ = await loop.sock_accept(listener)
                    self._keep(loop.create_task(self._echo(end, fate)))

    @staticmethod
    async def _echo(accepted: socket.socket, fate: Fate) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError, asyncio.TimeoutError), _ending(accepted, fate) as end:
            while data := await asyncio.wait_for(loop.sock_recv(end, 4096), _PATIENCE_S):
                await loop.sock_sendall(end, data)


def reset_on_close(end: socket.socket) -> None:
    end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _ABORT)


@contextlib.contextmanager
def _ending(end: socket.socket, fate: Fate) -> Iterator[socket.socket]:
    """Closes in order only if the block ends well: an orphan would go on sending for minutes."""
    with end:
        reset_on_close(end)
        yield end
        if fate is Fate.CLOSED:
            end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes(len(_ABORT)))
