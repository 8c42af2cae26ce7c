"""One game for Gymnasium, and what the other environments share with it."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from ._bridge import Encoder, EnvBridge, Name, Observation, Opponents, Rules, reset_options, wire_seed

RENDER_MODES = ["ansi", "human", "rgb_array"]

# Glyphs of 3 x 5 pixels, as an octal digit for each row. They cover the characters that a table uses.
# fmt: off
_FONT = {
    "0": 0o75557, "1": 0o26227, "2": 0o71747, "3": 0o71717, "4": 0o55711, "5": 0o74717, "6": 0o74757,
    "7": 0o71111, "8": 0o75757, "9": 0o75717, "a": 0o25755, "c": 0o34443, "d": 0o65556, "e": 0o74647,
    "g": 0o34553, "h": 0o55755, "i": 0o72227, "k": 0o55655, "m": 0o57755, "n": 0o65555, "o": 0o25552,
    "p": 0o65644, "r": 0o65655, "s": 0o34216, "t": 0o72222, "v": 0o55552, "w": 0o55775, ">": 0o42124,
    "*": 0o52725, "?": 0o61202, ",": 0o00024, "-": 0o00700,
}
# fmt: on
_LINES, _COLUMNS, _ZOOM = 8, 84, 2
_COLORS = np.array([[250, 248, 240], [30, 30, 30]], np.uint8)


def check_render_mode(render_mode: str | None) -> None:
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise ValueError(f"render_mode is {render_mode!r}, expected one of {RENDER_MODES} or None")


def _picture(text: str) -> NDArray[np.uint8]:
    lines = (text.lower().splitlines() + [""] * _LINES)[:_LINES]
    glyphs = np.array([[_FONT.get(char, 0) for char in line.ljust(_COLUMNS)[:_COLUMNS]] for line in lines])
    pixels = (glyphs[..., None, None] >> np.arange(14, -1, -1).reshape(5, 3)) & 1
    cells = np.pad(pixels, [(0, 0), (0, 0), (2, 1), (1, 0)])
    page = cells.transpose(0, 2, 1, 3).reshape(_LINES * 8, _COLUMNS * 4)
    picture: NDArray[np.uint8] = _COLORS[page.repeat(_ZOOM, 0).repeat(_ZOOM, 1)]
    return picture


def render(text: str, render_mode: str) -> Any:
    if render_mode == "human":
        print(text, end="\n\n")
        return None
    return text if render_mode == "ansi" else _picture(text)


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


def generator_seed(
    env: gymnasium.Env[Any, Any] | VectorEnv[Any, Any, Any], followed: np.random.Generator | None
) -> int | None:
    """A seed that makes Node's deals follow `env.np_random`, or None if they already do."""
    if env.np_random is followed:
        return None
    # Gymnasium knows no seed for a generator that was assigned.
    return env.np_random_seed if env.np_random_seed != -1 else int(env.np_random.integers(1 << 53))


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
        series: int = 1,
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
            "series": series,
            "reward": reward,
            "observation": observation,
            "hidden_chips": hidden_chips,
        }
        self._bridge = EnvBridge(options, command, timeout)
        self._playing = False
        self._followed: np.random.Generator | None = None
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
        seed = generator_seed(self, self._followed) if seed is None else seed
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
        self._followed = self.np_random
        if self.render_mode == "human":
            self.render()
        return reply["observation"], outcome_info(reply)
