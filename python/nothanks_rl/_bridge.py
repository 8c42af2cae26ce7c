"""Requests and replies of `nothanks env`."""

import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import msgpack
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ._command import find_command
from ._errors import AgentError, BridgeError
from ._process import Process

PROTOCOL = 1

Observation = NDArray[np.float32]
Opponents = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_ERRORS: dict[str, type[Exception]] = {"InputError": ValueError, "AgentError": AgentError}


def _encode(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise ValueError(f"cannot send {value!r} to nothanks env, expected plain data")


def _decode(fields: dict[str, Any]) -> object:
    if fields.keys() != {"dtype", "shape", "data"}:
        return fields
    # The copy is writable, as PyTorch wants.
    return np.frombuffer(fields["data"], fields["dtype"]).reshape(fields["shape"]).copy()


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def check_render_mode(render_mode: str | None) -> None:
    if render_mode not in (None, "ansi"):
        raise ValueError(f"render_mode is {render_mode!r}, expected 'ansi' or None")


class Bridge:
    """One environment in a Node process of its own, which ends with this object."""

    def __init__(
        self, options: Mapping[str, object], command: Sequence[str] | None, timeout: float | None
    ) -> None:
        if isinstance(command, str):
            raise ValueError(f"command is {command!r}, expected a list of words")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"timeout is {timeout!r}, expected seconds above 0, or None")
        given = {_camel_case(name): value for name, value in options.items() if value is not None}
        if isinstance(given.get("opponents"), str | os.PathLike):
            given["opponents"] = [given["opponents"]]
        self._process = Process([*(command or find_command()), "env"], timeout)
        self.close = weakref.finalize(self, self._process.stop)
        try:
            space = self.call("make", protocol=PROTOCOL, options=given)["observationSpace"]
            if space is None:
                raise ValueError("observation is 'position', expected 'planes', 'derived' or 'habits'")
        except BaseException:
            self.close()
            raise
        self.observation_names: tuple[str, ...] = tuple(space["names"])
        self.observation_space = spaces.Box(space["low"], space["high"], dtype=np.float32)

    def call(self, command: str, **arguments: object) -> dict[str, Any]:
        request = msgpack.packb({"command": command, **arguments}, default=_encode)
        reply: dict[str, Any] = msgpack.unpackb(self._process.exchange(request), object_hook=_decode)
        if error := reply.get("error"):
            raise _ERRORS.get(error["name"], BridgeError)(error["message"])
        return reply
