"""Gymnasium environments for No Thanks!. The games run in Node, behind `nothanks env`."""

import gymnasium

from ._env import ENV_ID, NoThanksEnv
from ._errors import AgentError, BridgeError
from ._vector import NoThanksVectorEnv

__all__ = ["AgentError", "BridgeError", "NoThanksEnv", "NoThanksVectorEnv"]

gymnasium.register(
    ENV_ID, entry_point="nothanks_rl:NoThanksEnv", vector_entry_point="nothanks_rl:NoThanksVectorEnv"
)
