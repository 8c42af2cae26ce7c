import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ._bridge import Encoder, EnvBridge, Name, Observation, Opponents, Rules, reset_options, wire_seed
from ._render import RENDER_MODES, check_render_mode, render


def outcome_info(reply: dict[str, Any]) -> dict[str, Any]:
    if not (outcome := reply["info"]):
        return {}
    return {
        "scores": np.array(outcome["scores"], np.int16),
        "win_shares": np.array(outcome["winShares"], np.float32),
    }


def wire_action(action: object) -> object:
    """`Discrete` contains True and False, and a comparison is a natural policy."""
    plain = action.tolist() if hasattr(action, "tolist") else action
    return int(plain) if isinstance(plain, bool) else plain


class NoThanksEnv(gymnasium.Env[Observation, int | np.integer[Any]]):
    """One learner, in seat 0, against opponents given by name. Action 0 passes and 1 takes.

    Forced takes happen by themselves, so both actions are always legal. `command` is the words that start
    `nothanks`, and `timeout` the seconds to wait for any one answer.
    """

    # Gymnasium declares this on the instance, and reads it from the class.
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        *,
        players: int = 3,
        opponents: Opponents | None = None,
        temperature: float = 0,
        rules: Rules = "standard",
        first_player: int | None = None,
        reward: str = "win",
        observation: Encoder = "planes",
        hidden_chips: bool = False,
        render_mode: str | None = None,
        command: Sequence[Name] | None = None,
        timeout: float | None = 60,
    ) -> None:
        check_render_mode(render_mode)
        options = {
            "players": players,
            "opponents": opponents,
            "temperature": temperature,
            "rules": rules,
            "first_player": first_player,
            "reward": reward,
            "observation": observation,
            "hidden_chips": hidden_chips,
        }
        self._bridge = EnvBridge(options, command, timeout)
        self._playing = False
        self.observation_names = self._bridge.observation_names
        self.observation_space = self._bridge.observation_space
        self.action_space = gymnasium.spaces.Discrete(2)
        self.render_mode = render_mode
        # With a spec, an environment made without `gymnasium.make` can be made again, as `check_env` does.
        kwargs = {**options, "render_mode": render_mode, "command": command, "timeout": timeout}
        self.spec = dataclasses.replace(gymnasium.spec("NoThanks-v1"), kwargs=kwargs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deals a game, from `options["position"]` if given. A seed gives the same games as in TypeScript."""
        (position,) = reset_options(options, "position")
        seed = int(seed) if isinstance(seed, np.integer) else seed
        super().reset(seed=seed)
        return self._start(self._bridge.call("reset", seed=wire_seed(seed), position=position))

    def step(self, action: int | np.integer[Any]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays a move, and on to the next choice. The last step's info has `scores` and `win_shares`."""
        if not self._playing:
            raise ResetNeeded("cannot step: no game is under way, so call reset() first")
        reply = self._bridge.call("step", action=wire_action(action))
        self._playing = not reply["terminated"]
        if self.render_mode == "human":
            self.render()
        return (
            reply["observation"],
            float(reply["reward"]),
            reply["terminated"],
            reply["truncated"],
            outcome_info(reply),
        )

    def render(self) -> Any:
        """The table: as text under "ansi", as a picture under "rgb_array", and printed under "human"."""
        return render(self._bridge.call("render")["text"], self.render_mode) if self.render_mode else None

    def save(self) -> dict[str, Any]:
        """The game and its generators, as data that survives JSON."""
        return dict(self._bridge.call("save")["state"])

    def restore(self, state: Mapping[str, Any]) -> tuple[Observation, dict[str, Any]]:
        """Goes on from a state saved at the same table, and returns what `reset` would."""
        return self._start(self._bridge.call("restore", state=state))

    def close(self) -> None:
        """Ends the Node process."""
        self._bridge.close()

    def _start(self, reply: dict[str, Any]) -> tuple[Observation, dict[str, Any]]:
        self._playing = not reply["info"]
        if self.render_mode == "human":
            self.render()
        return reply["observation"], outcome_info(reply)
