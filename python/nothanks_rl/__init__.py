"""Environments, the arena and models for No Thanks!. The games run in Node, behind `nothanks env`."""

import importlib
from typing import TYPE_CHECKING

import gymnasium

from ._env import NoThanksEnv
from ._models import load_model, save_model
from ._process import AgentError, BridgeError
from ._tools import Decisions, Evaluation, encode, evaluate, load_encoder, read_records
from ._vector import NoThanksVectorEnv

__all__ = [
    "AgentError",
    "BridgeError",
    "Decisions",
    "Evaluation",
    "NoThanksEnv",
    "NoThanksVectorEnv",
    "encode",
    "evaluate",
    "load_encoder",
    "load_model",
    "read_records",
    "save_model",
]

gymnasium.register(
    "NoThanks-v0", entry_point="nothanks_rl:NoThanksEnv", vector_entry_point="nothanks_rl:NoThanksVectorEnv"
)
gymnasium.register(
    "NoThanks-v1",
    entry_point="nothanks_rl:NoThanksEnv",
    vector_entry_point="nothanks_rl._vector:next_step_vector_env",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The adapters need optional libraries, so they are imported when first used."""
        if name in ("pettingzoo", "sb3"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
