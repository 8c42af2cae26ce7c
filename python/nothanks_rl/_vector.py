from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._bridge import Bridge, Observation, Opponents, check_render_mode


def _final_info(reply: dict[str, Any], terminated: NDArray[np.bool_]) -> dict[str, Any]:
    """The ends of games, laid out as in Gymnasium's vector environments. The reply has only their rows."""
    observations = np.full(len(terminated), None, object)
    for index, row in zip(np.flatnonzero(terminated), reply["finalObservations"], strict=True):
        observations[index] = row
    outcome = {}
    for name, rows in ("scores", reply["finalScores"]), ("win_shares", reply["finalWinShares"]):
        outcome[name] = np.zeros((len(terminated), rows.shape[1]), rows.dtype)
        outcome[name][terminated] = rows
        outcome[f"_{name}"] = terminated.copy()
    return {
        "final_obs": observations,
        "_final_obs": terminated.copy(),
        "final_info": outcome,
        "_final_info": terminated.copy(),
    }


class NoThanksVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """`num_envs` games in one Node process, with same-step autoreset. The options are `NoThanksEnv`'s.

    With `self_play` the caller moves for every seat: info then has `seat`, the seat to move in each game, and
    `seat_rewards`, a row of all seats' rewards for each game.
    """

    # Gymnasium declares this on the instance, and reads it from the class.
    metadata = {"render_modes": ["ansi"], "render_fps": 1, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        *,
        players: int = 3,
        opponents: Opponents | None = None,
        self_play: bool = False,
        temperature: float = 0,
        rules: str | Mapping[str, object] = "standard",
        first_player: int | None = None,
        reward: str = "win",
        observation: str = "planes",
        hidden_chips: bool = False,
        render_mode: str | None = None,
        command: Sequence[str] | None = None,
        timeout: float | None = 60,
    ) -> None:
        # Gymnasium closes a vector environment when it is collected, even if it was never made.
        self.closed = True
        check_render_mode(render_mode)
        options = {
            "num_envs": num_envs,
            "players": players,
            "opponents": opponents,
            "self_play": self_play,
            "temperature": temperature,
            "rules": rules,
            "first_player": first_player,
            "reward": reward,
            "observation": observation,
            "hidden_chips": hidden_chips,
        }
        self._bridge = Bridge(options, command, timeout)
        self._self_play = self_play
        self._playing = False
        self.closed = False
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.observation_names = self._bridge.observation_names
        self.single_observation_space = self._bridge.observation_space
        self.single_action_space = spaces.Discrete(2)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deals every game anew. Game i uses `seed` + i, or item i of a list."""
        if options:
            raise ValueError(f"options is {options!r}, but reset takes none")
        reply = self._bridge.call("reset", seed=seed)
        super().reset(seed=seed if isinstance(seed, int) else None)
        return self._start(reply)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """Plays a move in every game. A game that ends is dealt again, and its end is in info."""
        if not self._playing:
            raise ResetNeeded("cannot step: no game is under way, so call reset() first")
        moves = np.asarray(actions)
        takes = moves == 1
        # Bytes are quicker. Anything else goes as it is, for the environment to name the fault.
        as_bytes = moves.ndim == 1 and np.all(takes | (moves == 0))
        reply = self._bridge.call("step", action=takes.tobytes() if as_bytes else moves)
        terminated = reply["terminated"].view(np.bool_)
        info = self._seat_info(seat=reply["seats"], seat_rewards=reply["seatRewards"])
        if terminated.any():
            info |= _final_info(reply, terminated)
        return reply["observations"], reply["rewards"], terminated, reply["truncated"].view(np.bool_), info

    def render(self) -> tuple[Any, ...] | None:
        """Each game's table as text, if `render_mode` is "ansi"."""
        return tuple(self._bridge.call("render")["text"]) if self.render_mode else None

    def save(self) -> dict[str, Any]:
        """The games and their generators, as data that survives JSON."""
        return dict(self._bridge.call("save")["state"])

    def restore(self, state: Mapping[str, Any]) -> tuple[Observation, dict[str, Any]]:
        """Goes on from a state saved at the same table, and returns what `reset` would."""
        return self._start(self._bridge.call("restore", state=state))

    def close_extras(self, **kwargs: Any) -> None:
        """Ends the Node process."""
        self._bridge.close()

    def _start(self, reply: dict[str, Any]) -> tuple[Observation, dict[str, Any]]:
        self._playing = True
        return reply["observations"], self._seat_info(seat=reply["seats"])

    def _seat_info(self, **arrays: NDArray[Any]) -> dict[str, Any]:
        if not self._self_play:
            return {}
        return arrays | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in arrays}
