"""A batch of games for Stable-Baselines3, which has a vector interface of its own."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from ._bridge import Observation, reset_options
from ._vector import NoThanksVectorEnv

__all__ = ["SB3VecEnv"]


class SB3VecEnv(VecEnv):
    """Shows a `NoThanksVectorEnv`, of either autoreset mode, as a Stable-Baselines3 `VecEnv`."""

    def __init__(self, env: NoThanksVectorEnv) -> None:
        self.env = env
        if getattr(env.unwrapped, "self_play", False):
            warnings.warn(
                "Stable-Baselines3 credits all the moves of a game to one player, so it learns wrongly from "
                "self_play: give opponents instead, or use each info's seat and seat_rewards yourself",
                stacklevel=2,
            )
        # By game: the attributes that are its own. The batch answers for all others.
        spaces = {"observation_space": env.single_observation_space, "action_space": env.single_action_space}
        self._attributes: list[dict[str, Any]] = [dict(spaces) for _ in range(env.num_envs)]
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata = {name: env.metadata[name] for name in ("render_modes", "render_fps")}

    def reset(self) -> Observation:
        positions = [reset_options(options, "position")[0] for options in self._options]
        observations, info = self.env.reset(seed=self._seeds, options={"position": positions})
        self.reset_infos = self._by_game(info)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observation, NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        ended = terminated | truncated
        if ended.any() and self.env.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            # Stable-Baselines3 expects the next game at once.
            ends = {"final_obs": observations, "final_info": info}
            observations, dealt = self.env.reset(options={"reset_mask": ended})
            info = info | dealt | ends
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False, **own} for own in self._by_game(info)]
        for index in np.flatnonzero(ended):
            infos[index]["terminal_observation"] = info["final_obs"][index]
            if terminated[index]:
                infos[index] |= {name: info["final_info"][name][index] for name in ("scores", "win_shares")}
            else:
                infos[index]["TimeLimit.truncated"] = True
        return observations, rewards, ended, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[Any]:
        if self.render_mode != "rgb_array":
            raise ValueError(f"render_mode is {self.render_mode!r}, expected 'rgb_array'")
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        games = [self._attributes[index] for index in self._get_indices(indices)]
        return [own[attr_name] if attr_name in own else getattr(self.env, attr_name) for own in games]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if attr_name not in self._attributes[0] and hasattr(self.env, attr_name):
            self._check_all(indices, f"set {attr_name}")
            setattr(self.env, attr_name, value)
            return
        for index in self._get_indices(indices):
            self._attributes[index][attr_name] = value

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        """`reset` and `render` work on any games. Any other method is the batch's, called once for all."""
        chosen = list(self._get_indices(indices))
        if method_name == "reset":
            return self._reset_games(chosen, *args, **kwargs)
        if method_name == "render":
            frames = self.env.render()
            return [frames and frames[index] for index in chosen]
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], chosen)
        method = getattr(self.env, method_name)
        self._check_all(chosen, f"call {method_name}")
        return [method(*args, **kwargs)] * len(chosen)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _reset_games(
        self, chosen: list[int], *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> list[Any]:
        observations, info = self.env.reset(
            seed=[seed] * self.num_envs, options={**(options or {}), "reset_mask": self._mask(chosen)}
        )
        infos = self._by_game(info)
        return [(observations[index], infos[index]) for index in chosen]

    def _mask(self, indices: Any) -> NDArray[np.bool_]:
        mask = np.zeros(self.num_envs, np.bool_)
        mask[list(self._get_indices(indices))] = True
        return mask

    def _check_all(self, indices: Any, action: str) -> None:
        if not self._mask(indices).all():
            raise ValueError(f"cannot {action} for only some games: they share one environment")

    def _by_game(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        names = [name for name in ("seat", "seat_rewards") if name in info]
        return [{name: info[name][index] for name in names} for index in range(self.num_envs)]
