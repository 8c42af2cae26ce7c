"""Finding and starting `nothanks`, and the frames that pass to and from it."""

import contextlib
import os
import queue
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import IO

_SCRIPT = Path("dist", "cli", "main.js")
_HEADER = 4
# Far above any real reply. Printable text, read as a length, reaches it.
_REPLY_LIMIT = 1 << 29
_GRACE_SECONDS = 2

# Holds a reply, or why there is none.
_Mailbox = queue.SimpleQueue[bytes | str]


class BridgeError(RuntimeError):
    """The Node process is missing, has died, or did not answer in time."""


class AgentError(RuntimeError):
    """An opponent threw or moved illegally. The environment works again after a reset."""


def _find_script() -> Path | None:
    if named := os.environ.get("NOTHANKS_CLI"):
        if not Path(named).is_file():
            raise BridgeError(f"NOTHANKS_CLI is {named!r}, expected the path of nothanks-rl's {_SCRIPT}")
        return Path(named)
    # The npm package that this one lies in, then those that Node would find from here, then a clone.
    folders = [Path.cwd(), *Path.cwd().parents]
    packages = [
        Path(__file__).resolve().parent.parent.parent,
        *(folder / "node_modules" / "nothanks-rl" for folder in folders),
        Path.cwd(),
    ]
    for package in packages:
        if (package / _SCRIPT).is_file() and (package / "python" / "nothanks_rl").is_dir():
            return package / _SCRIPT
    return None


def find_command() -> list[str]:
    """The words that start `nothanks`."""
    node = shutil.which("node")
    if node is None:
        raise BridgeError("Node is not on the PATH: install Node 20.19 or later")
    if script := _find_script():
        return [node, str(script)]
    if installed := shutil.which("nothanks"):
        return [installed]
    raise BridgeError(
        "cannot find the nothanks command: install the npm package nothanks-rl, "
        f"or build a clone and set NOTHANKS_CLI to its {_SCRIPT}"
    )


def _round_trip(request: bytes, stdin: IO[bytes], stdout: IO[bytes]) -> bytes | str:
    """The reply, or why there is none."""
    with contextlib.suppress(OSError):
        stdin.write(len(request).to_bytes(_HEADER, "big") + request)
        stdin.flush()
        header = stdout.read(_HEADER)
        length = int.from_bytes(header, "big")
        if length >= _REPLY_LIMIT:
            return f"wrote {header!r}, which starts no reply"
        reply = stdout.read(length)
        if len(header) == _HEADER and len(reply) == length:
            return reply
    return "ended unexpectedly"


class Process:
    """A child that answers each frame with a frame.

    Threads work the pipes, because only waiting on a thread has a timeout on every platform.
    """

    def __init__(self, command: Sequence[str], folder: str | None, timeout: float | None) -> None:
        pipe = subprocess.PIPE
        try:
            # In a group of its own, the child does not get the Ctrl-C that is meant for Python.
            self._child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise BridgeError(f"cannot start {command[0]!r}: {error.strerror}") from error
        self.owner = os.getpid()
        self._stopped: str | None = None
        self._timeout = None if timeout is None else min(timeout, threading.TIMEOUT_MAX)
        self._requests: queue.SimpleQueue[tuple[bytes, _Mailbox] | None] = queue.SimpleQueue()
        self._last_words: deque[str] = deque(maxlen=20)
        self._listener = threading.Thread(target=self._listen, args=(self._child.stderr,), daemon=True)
        self._listener.start()
        threading.Thread(
            target=self._relay, args=(self._child.stdin, self._child.stdout), daemon=True
        ).start()

    def exchange(self, request: bytes) -> bytes:
        if self._stopped:
            raise BridgeError(self._stopped)
        # With a mailbox for each request, the reply to one that Ctrl-C cut short reaches no other.
        mailbox: _Mailbox = queue.SimpleQueue()
        self._requests.put((request, mailbox))
        try:
            reply = mailbox.get(timeout=self._timeout)
        except queue.Empty:
            reason = f"nothanks env gave no answer in {self._timeout} s, and was stopped"
            self.stop(reason)
            raise BridgeError(reason) from None
        if isinstance(reply, bytes):
            return reply
        raise BridgeError(self._explain(reply))

    def stop(self, reason: str = "the environment is closed") -> None:
        if self._stopped or os.getpid() != self.owner:
            return
        self._stopped = reason
        self._requests.put(None)
        # It keeps nothing that a gentler end would save.
        self._child.kill()
        self._child.wait()

    def _explain(self, problem: str) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            problem += f" (exit code {self._child.wait(_GRACE_SECONDS)})"
        self.stop(f"nothanks env {problem}")
        self._listener.join(_GRACE_SECONDS)
        return "\n".join([f"nothanks env {problem}", *self._last_words])

    def _relay(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        problem = None
        with contextlib.suppress(OSError), stdin, stdout:
            while (item := self._requests.get()) is not None:
                request, mailbox = item
                reply = problem or _round_trip(request, stdin, stdout)
                if isinstance(reply, str):
                    problem = reply
                mailbox.put(reply)

    def _listen(self, stderr: IO[bytes]) -> None:
        with stderr:
            for line in stderr:
                text = line.decode(errors="replace").rstrip()
                self._last_words.append(text)
                # The pipe must be drained even when there is nowhere to print.
                with contextlib.suppress(OSError, ValueError):
                    print(text, file=sys.stderr)
