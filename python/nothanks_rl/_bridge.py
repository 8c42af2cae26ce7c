"""Requests and replies of `nothanks env`."""

import contextlib
import hashlib
import os
import re
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import msgpack
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ._process import AgentError, BridgeError, Process, find_command

PROTOCOL = 1

Observation = NDArray[np.float32]
Name = str | os.PathLike[str]
Opponents = Name | Sequence[Name]
Rules = str | Mapping[str, object]
# A built-in encoder's name, the file of the user's own, or a model's `encoder`.
Encoder = Name | Mapping[str, object]

_ERRORS: dict[str, type[Exception]] = {"InputError": ValueError, "AgentError": AgentError}

# The files that `load_encoder` was given, for every Node process that starts later.
encoder_files: list[str] = []


def _encode(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    # The arrays and scalars of NumPy, PyTorch and their like.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise ValueError(f"cannot send {value!r} to nothanks env, expected plain data")


def _decode(fields: dict[str, Any]) -> object:
    if fields.keys() != {"dtype", "shape", "data"}:
        return fields
    # The copy is writable, as PyTorch wants.
    return np.frombuffer(fields["data"], fields["dtype"]).reshape(fields["shape"]).copy()


def camel_case(options: Mapping[str, object]) -> dict[str, object]:
    """The options that are given, under TypeScript's names."""
    return {
        re.sub("_(.)", lambda match: match[1].upper(), name): (
            camel_case(value) if isinstance(value, Mapping) else value
        )
        for name, value in options.items()
        if value is not None
    }


def snake_case(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {re.sub("(?=[A-Z])", "_", name).lower(): value for name, value in fields.items()}


def as_list(names: object) -> object:
    return [names] if isinstance(names, str | os.PathLike) else names


def wire_seed(seed: object) -> object:
    """Python's seeds have any number of bits, and Node takes 64."""
    if isinstance(seed, int) and seed >= 1 << 64:
        return int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()[:8], "big")
    return seed


def reset_options(options: Mapping[str, Any] | None, *known: str) -> list[Any]:
    """The values of the `known` options. Others may be meant for a wrapper, so they only get a warning."""
    given = options or {}
    if unknown := [name for name in given if name not in known]:
        warnings.warn(f"reset ignores the options {unknown}: it takes {list(known)}", stacklevel=3)
    return [given.get(name) for name in known]


class Bridge:
    """A Node process, which ends with this object."""

    def __init__(self, command: Sequence[Name] | None = None, timeout: float | None = None) -> None:
        if isinstance(command, str):
            raise ValueError(f"command is {command!r}, expected a list of words")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"timeout is {timeout!r}, expected seconds above 0, or None")
        self._command = [os.fspath(word) for word in command or ()]
        self._timeout = timeout
        self._folder = os.getcwd()
        self._encoder_files = list(encoder_files)
        self._process: Process | None = None
        self._closed = False

    def call(self, command: str, **arguments: object) -> dict[str, Any]:
        request = msgpack.packb({"command": command, **arguments}, default=_encode)
        reply: dict[str, Any] = msgpack.unpackb(self._running().exchange(request), object_hook=_decode)
        if error := reply.get("error"):
            raise _ERRORS.get(error["name"], BridgeError)(error["message"])
        return reply

    def close(self) -> None:
        self._closed = True
        if self._process:
            self._process.stop()

    def _running(self) -> Process:
        """This process's own child. A copy, or the other side of a fork, starts one at its first call."""
        if self._closed:
            raise BridgeError("the environment is closed")
        if self._process and self._process.owner == os.getpid():
            return self._process
        # Relative paths among the options keep their meaning, wherever a copy is opened.
        folder = self._folder if os.path.isdir(self._folder) else None
        process = self._process = Process([*(self._command or find_command()), "env"], folder, self._timeout)
        weakref.finalize(self, process.stop)
        try:
            self._prepare()
        except BaseException:
            process.stop()
            self._process = None
            raise
        return process

    def _prepare(self) -> None:
        for path in filter(os.path.exists, self._encoder_files):
            self.call("loadEncoder", path=path)


class EnvBridge(Bridge):
    """One environment in Node. Copied, pickled or forked, it goes on from the same state in a new process."""

    def __init__(
        self, options: Mapping[str, Any], command: Sequence[Name] | None, timeout: float | None
    ) -> None:
        super().__init__(command, timeout)
        given = camel_case({**options, "opponents": as_list(options.get("opponents"))})
        # As plain data, which can be pickled and which the caller cannot change.
        self._options = msgpack.unpackb(msgpack.packb(given, default=_encode))
        self._state: object = None
        self._running()
        _environments.add(self)

    def __getstate__(self) -> dict[str, Any]:
        self.note_state()
        return {**self.__dict__, "_process": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)
        _environments.add(self)

    def note_state(self) -> None:
        """Keeps the state for the next process to start from. Outside a game there is none."""
        if self._process and self._process.owner == os.getpid():
            self._state = None
            with contextlib.suppress(ValueError, BridgeError):
                self._state = self.call("save")["state"]

    def _prepare(self) -> None:
        super()._prepare()
        space = self.call("make", protocol=PROTOCOL, options=self._options)["observationSpace"]
        if space is None:
            raise ValueError("observation is 'position', expected 'planes' or another encoder")
        self.observation_names: tuple[str, ...] = tuple(space["names"])
        self.observation_space = spaces.Box(space["low"], space["high"], dtype=np.float32)
        if self._state:
            self.call("restore", state=self._state)


_environments: weakref.WeakSet[EnvBridge] = weakref.WeakSet()


def _note_states() -> None:
    for bridge in list(_environments):
        bridge.note_state()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_note_states)
