"""Encoders, the arena and game records."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._bridge import (
    Bridge,
    Encoder,
    Name,
    Observation,
    Opponents,
    Rules,
    as_list,
    camel_case,
    encoder_files,
    snake_case,
    wire_seed,
)
from ._process import BridgeError
from ._vector import wire_actions

Position = Mapping[str, Any]

# Positions in one request of `encode`, which keeps both it and its reply within the protocol's limits.
_CHUNK = 10_000


def load_encoder(path: Name) -> str:
    """Names the file of your own encoder, so that its models can be played. Returns its full path."""
    full_path = os.path.abspath(path)
    with closing(Bridge()) as bridge:
        bridge.call("loadEncoder", path=full_path)
    if full_path not in encoder_files:
        encoder_files.append(full_path)
    return full_path


@functools.lru_cache(maxsize=1)
def _encoding_bridge(*_surroundings: object) -> Bridge:
    """Starting Node takes far longer than encoding, so one process serves until its surroundings change."""
    return Bridge()


def encode(
    positions: Position | Sequence[Position], *, observation: Encoder = "planes", hidden_chips: bool = False
) -> Observation:
    """What an environment would show the player to move: one row for a position, or a row for each."""
    batch = [positions] if isinstance(positions, Mapping) else list(positions)
    files = [*encoder_files, *([] if isinstance(observation, Mapping) else [observation])]
    edits = [(file, os.path.getmtime(file)) for file in files if os.path.isfile(file)]
    bridge = _encoding_bridge(os.getcwd(), *edits)
    options = camel_case({"observation": observation, "hidden_chips": hidden_chips})
    try:
        replies = [
            bridge.call("encode", positions=batch[first : first + _CHUNK], options=options)
            for first in range(0, len(batch) or 1, _CHUNK)
        ]
    except BridgeError:
        _encoding_bridge.cache_clear()
        raise
    rows: Observation = np.concatenate([reply["observations"] for reply in replies])
    return rows[0] if isinstance(positions, Mapping) else rows


class Evaluation(list[dict[str, Any]]):
    """A result for each opponent, in order."""

    seed: int
    """Of the deals. Give it to `evaluate` to play them again."""
    mean: dict[str, Any]
    """The `win_share`, its `interval` and any `by_game` over the opponents, which all count the same."""


def evaluate(
    policy: Callable[[Observation], ArrayLike] | Name,
    against: Name | Sequence[Opponents] | None = None,
    *,
    observation: Encoder = "planes",
    hidden_chips: bool = False,
    players: int | None = None,
    rules: Rules = "standard",
    deals: int = 1000,
    series: int | None = None,
    totals: bool = False,
    seed: int | None = None,
    temperature: float = 0,
    outnumber: bool = False,
    history: bool = True,
    workers: int | None = None,
    record: Name | None = None,
    overwrite: bool = False,
) -> Evaluation:
    """Rates `policy` in the arena, as `nothanks eval` does, and gives a result for each opponent.

    `policy` maps a batch of observations to an action for each, 0 or 1. It may also be an agent's name.
    """
    options = {
        "agent": None if callable(policy) else policy,
        "against": as_list(against),
        "observation": observation,
        "hidden_chips": hidden_chips,
        "players": players,
        "rules": rules,
        "deals": deals,
        "series": series,
        "totals": totals,
        "seed": wire_seed(seed),
        "temperature": temperature,
        "outnumber": outnumber,
        "history": history,
        "workers": workers,
        "record": record,
        "overwrite": overwrite,
    }
    with closing(Bridge()) as bridge:
        reply = bridge.call("evaluate", options=camel_case(options))
        while callable(policy) and not reply["done"]:
            actions, count = np.asarray(policy(reply["observations"])), len(reply["observations"])
            if actions.shape not in ((count,), (count, 1)):
                raise ValueError(f"the policy gave the shape {actions.shape}, expected {count} actions")
            reply = bridge.call("continue", action=wire_actions(actions.ravel()))
    evaluation = Evaluation(map(snake_case, reply["results"]))
    evaluation.seed, evaluation.mean = int(reply["seed"]), snake_case(reply["mean"])
    return evaluation


class Decisions(NamedTuple):
    """A row for each real choice in a file of records. The outcomes are those of the seat that chose."""

    observations: Observation
    actions: NDArray[np.int64]
    scores: NDArray[np.int16]
    win_shares: NDArray[np.float32]
    games: NDArray[np.int64]
    seats: NDArray[np.int64]
    agents: NDArray[np.str_]


def read_records(path: Name, *, observation: Encoder = "planes", hidden_chips: bool = False) -> Decisions:
    """The games that `nothanks eval --record` or `evaluate` wrote, as arrays."""
    options = camel_case({"observation": observation, "hidden_chips": hidden_chips})
    with closing(Bridge()) as bridge:
        chunks = [bridge.call("readRecords", path=path, options=options)]
        while not chunks[-1]["done"]:
            chunks.append(bridge.call("continue"))

    def column(name: str, dtype: type[np.generic]) -> NDArray[Any]:
        return np.concatenate([np.asarray(chunk[name], dtype) for chunk in chunks])

    return Decisions(
        column("observations", np.float32),
        column("actions", np.int64),
        column("scores", np.int16),
        column("winShares", np.float32),
        column("games", np.int64),
        column("seats", np.int64),
        column("agents", np.str_),
    )
