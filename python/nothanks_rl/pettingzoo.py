"""The game turn by turn, as a PettingZoo AEC environment."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from ._bridge import Encoder, EnvBridge, Name, Rules, reset_options, wire_seed
from ._env import RENDER_MODES, check_render_mode, outcome_info, render, wire_action

__all__ = ["env", "raw_env"]


class raw_env(AECEnv):
    """The caller makes every move of `player_0`, `player_1` and so on, forced takes included.

    The options are `NoThanksEnv`'s, without opponents. An illegal move raises `ValueError`.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "nothanks_v1",
        "render_modes": RENDER_MODES,
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        *,
        players: int = 3,
        rules: Rules = "standard",
        first_player: int | None = None,
        series: int = 1,
        reward: str = "win",
        observation: Encoder = "planes",
        hidden_chips: bool = False,
        render_mode: str | None = None,
        command: Sequence[Name] | None = None,
        timeout: float | None = 60,
    ) -> None:
        super().__init__()
        check_render_mode(render_mode)
        options = {
            "multi_agent": True,
            "players": players,
            "rules": rules,
            "first_player": first_player,
            "series": series,
            "reward": reward,
            "observation": observation,
            "hidden_chips": hidden_chips,
        }
        self._bridge = EnvBridge(options, command, timeout)
        self.render_mode = render_mode
        self.observation_names = self._bridge.observation_names
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        box = self._bridge.observation_space
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(box.low, box.high), action_mask=spaces.Box(0, 1, (2,), np.int8)
            )
            for agent in self.possible_agents
        }
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(2) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals a game, from `options["position"]` if given."""
        (position,) = reset_options(options, "position")
        turn = self._bridge.call("reset", seed=wire_seed(seed), position=position)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._show(turn)

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """What `agent` sees, and whether it may pass and take. Out of turn, it may do neither."""
        view = self._bridge.call("observe", seat=self.possible_agents.index(agent))
        return {"observation": view["observation"], "action_mask": np.array(view["actionMask"], np.int8)}

    def step(self, action: int | np.integer[Any] | None) -> None:
        """Plays a move for `agent_selection`. After the end of the game, each agent steps once with None."""
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        turn = self._bridge.call("step", action=wire_action(action))
        self.rewards = dict(zip(self.agents, map(float, turn["rewards"]), strict=True))
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self._show(turn)

    def render(self) -> Any:
        """The table, as `NoThanksEnv.render` gives it."""
        return render(self._bridge.call("render")["text"], self.render_mode) if self.render_mode else None

    def close(self) -> None:
        """Ends the Node process."""
        self._bridge.close()

    def _show(self, turn: dict[str, Any]) -> None:
        self.agent_selection: str = self.possible_agents[turn["player"]]
        self.terminations: dict[str, bool] = dict.fromkeys(self.agents, turn.get("terminated", False))
        self.infos = {agent: outcome_info(turn) for agent in self.agents}
        if self.render_mode == "human":
            self.render()


def env(**options: Any) -> AECEnv:
    """`raw_env` under PettingZoo's wrapper that refuses calls before `reset`."""
    return OrderEnforcingWrapper(raw_env(**options))
