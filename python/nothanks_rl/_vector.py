from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._bridge import Encoder, EnvBridge, Name, Observation, Opponents, Rules, reset_options, wire_seed
from ._env import RENDER_MODES, check_render_mode, generator_seed, render

_AUTORESET_MODES = {AutoresetMode.SAME_STEP: "same-step", AutoresetMode.NEXT_STEP: "next-step"}


def _read_autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode, name in _AUTORESET_MODES.items():
        if given in (mode, mode.value, name):
            return mode
    raise ValueError(f"autoreset_mode is {given!r}, expected AutoresetMode.SAME_STEP or NEXT_STEP")


def _outcomes(reply: dict[str, Any], terminated: NDArray[np.bool_]) -> dict[str, Any]:
    """The ends of games, laid out as in Gymnasium's vector environments. The reply has only their rows."""
    outcome = {}
    for name, rows in ("scores", reply["finalScores"]), ("win_shares", reply["finalWinShares"]):
        outcome[name] = np.zeros((len(terminated), rows.shape[1]), rows.dtype)
        outcome[name][terminated] = rows
        outcome[f"_{name}"] = terminated.copy()
    return outcome


def wire_actions(actions: ArrayLike) -> object:
    """Bytes are quicker. Anything but zeros and ones goes as it is, for Node to name the fault."""
    moves = np.asarray(actions)
    takes = moves == 1
    return takes.tobytes() if moves.ndim == 1 and np.all(takes | (moves == 0)) else moves


class NoThanksVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """`num_envs` games in one Node process. The options are `NoThanksEnv`'s.

    With `self_play` the caller moves for every seat but the last ones, which any `opponents` take. Info then
    has `seat`, the seat to move in each game, and `seat_rewards`, a row of all seats' rewards for each game.
    """

    # Gymnasium declares this on the instance, and reads it from the class.
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012
    # Gymnasium closes a vector environment when it is collected, even if `__init__` never ran.
    closed = True

    def __init__(
        self,
        num_envs: int,
        *,
        players: int = 3,
        opponents: Opponents | None = None,
        self_play: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
        temperature: float = 0,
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
        check_render_mode(render_mode)
        if max_episode_steps is not None and not max_episode_steps >= 1:
            raise ValueError(f"max_episode_steps is {max_episode_steps!r}, expected at least 1, or None")
        self.max_episode_steps = max_episode_steps
        self.autoreset_mode = _read_autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        options = {
            "autoreset_mode": _AUTORESET_MODES[self.autoreset_mode],
            "num_envs": num_envs,
            "players": players,
            "opponents": opponents,
            "self_play": self_play,
            "temperature": temperature,
            "rules": rules,
            "first_player": first_player,
            "series": series,
            "reward": reward,
            "observation": observation,
            "hidden_chips": hidden_chips,
        }
        self._bridge = EnvBridge(options, command, timeout)
        self.self_play = self_play
        self._playing = False
        self._followed: np.random.Generator | None = None
        self.closed = False
        self.num_envs = int(num_envs)
        # The steps of each game so far, and -1 where the next step only deals.
        self._steps = np.zeros(self.num_envs, np.int64)
        self.render_mode = render_mode
        self.observation_names = self._bridge.observation_names
        self.single_observation_space = self._bridge.observation_space
        self.single_action_space = spaces.Discrete(2)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deals every game anew. Game i uses `seed` + i, or item i of a list.

        `options["position"]` is where they start, or a list by game. `options["reset_mask"]` picks the games.
        """
        position, mask = reset_options(options, "position", "reset_mask")
        seed = int(seed) if isinstance(seed, np.integer) else seed
        if isinstance(seed, int):
            super().reset(seed=seed)
        elif seed is None or (isinstance(seed, list) and seed == [None] * self.num_envs):
            seed = generator_seed(self, self._followed)
        seeds = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed
        sent = [wire_seed(one) for one in seeds] if isinstance(seeds, Sequence) else seeds
        reply = self._bridge.call("reset", seed=sent, position=position, mask=mask)
        self._steps[slice(None) if mask is None else np.asarray(mask, np.bool_)] = 0
        return self._start(reply)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """Plays a move in every game. `autoreset_mode` says when a game that ends is dealt again."""
        if not self._playing:
            raise ResetNeeded("cannot step: no game is under way, so call reset() first")
        reply = self._bridge.call("step", action=wire_actions(actions))
        observations, terminated = reply["observations"], reply["terminated"].view(np.bool_)
        outcomes = _outcomes(reply, terminated) if terminated.any() else {}
        limit = self.max_episode_steps or np.inf
        same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        # Node knows of no limit, so the games that it cuts short are dealt again from here.
        if (cut := self._steps >= limit).any():
            reply |= self._bridge.call("reset", mask=cut)
            for results in reply["rewards"], reply["seatRewards"], terminated, *outcomes.values():
                results[cut] = 0
            self._steps[cut] = -1
        self._steps += 1
        truncated = self._steps >= limit
        info = outcomes if terminated.any() else {}
        if same_step and (ended := terminated | truncated).any():
            last = np.full(self.num_envs, None, object)
            for index, row in zip(np.flatnonzero(terminated), reply["finalObservations"], strict=True):
                last[index] = row
            if (cut := ended & ~terminated).any():
                for index in np.flatnonzero(cut):
                    last[index] = observations[index]
                reply |= self._bridge.call("reset", mask=cut)
            info = {"final_obs": last, "_final_obs": ended, "final_info": info, "_final_info": ended.copy()}
            self._steps[ended] = 0
        elif not same_step:
            self._steps[terminated] = -1
        info |= self._seat_info(seat=reply["seats"], seat_rewards=reply["seatRewards"])
        if self.render_mode == "human":
            self.render()
        return reply["observations"], reply["rewards"], terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """Each game's table, as `NoThanksEnv.render` gives it."""
        if not self.render_mode:
            return None
        frames = tuple(render(text, self.render_mode) for text in self._bridge.call("render")["text"])
        return None if self.render_mode == "human" else frames

    def save(self) -> dict[str, Any]:
        """The games and their generators, as data that survives JSON."""
        state = dict(self._bridge.call("save")["state"])
        return state | {"episodeSteps": self._steps.tolist()} if self.max_episode_steps else state

    def restore(self, state: Mapping[str, Any]) -> tuple[Observation, dict[str, Any]]:
        """Goes on from a state saved at the same table, and returns what `reset` would."""
        games = dict(state)
        steps = games.pop("episodeSteps", 0)
        reply = self._bridge.call("restore", state=games)
        self._steps[:] = steps
        return self._start(reply)

    def close_extras(self, **kwargs: Any) -> None:
        """Ends the Node process."""
        self._bridge.close()

    def _start(self, reply: dict[str, Any]) -> tuple[Observation, dict[str, Any]]:
        self._playing = True
        self._followed = self.np_random
        if self.render_mode == "human":
            self.render()
        return reply["observations"], self._seat_info(seat=reply["seats"])

    def _seat_info(self, **arrays: NDArray[Any]) -> dict[str, Any]:
        if not self.self_play:
            return {}
        return arrays | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in arrays}


def next_step_vector_env(num_envs: int, **options: Any) -> NoThanksVectorEnv:
    """The batch of `NoThanks-v1`, whose default is Gymnasium's own."""
    return NoThanksVectorEnv(num_envs, **{"autoreset_mode": AutoresetMode.NEXT_STEP, **options})
