import json

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from nothanks_rl import NoThanksEnv

ONE_CARD = {"minCard": 10, "maxCard": 10, "removed": 0, "chips": 2}


# pyproject.toml turns every warning into a failure.
@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("NoThanks-v0").unwrapped,
        lambda: NoThanksEnv(players=7, opponents="advice", observation="habits", hidden_chips=True),
        lambda: NoThanksEnv(
            rules="tactical", observation="derived", reward="scoreChange", render_mode="ansi"
        ),
    ],
)
def test_gymnasiums_checker_passes_without_a_warning(make):
    with make() as env:
        check_env(env)


def test_a_game_worked_by_hand():
    with NoThanksEnv(
        rules=ONE_CARD, first_player=0, opponents=["threshold:99"], reward="margin", render_mode="ansi"
    ) as env:
        observation, info = env.reset(seed=0)
        seen = dict(zip(env.observation_names, observation, strict=True))
        assert (seen["table.card10"], seen["seat0.chips"], info) == (1, 2 / 16, {})
        assert observation.flags.writeable
        assert env.render().startswith("Card 10 with 0 tokens")
        _, reward, terminated, truncated, info = env.step(np.array(0))
        assert (reward, terminated, truncated) == (3.5, True, False)
        assert (info["scores"].tolist(), info["win_shares"].tolist()) == ([-1, 7, -2], [0, 0, 1])


def test_stepping_outside_a_game_needs_a_reset():
    with NoThanksEnv(rules=ONE_CARD, first_player=0) as env:
        with pytest.raises(ResetNeeded):
            env.step(1)
        env.reset()
        with pytest.raises(ValueError, match="the action is 2"):
            env.step(2)
        env.step(1)
        with pytest.raises(ResetNeeded):
            env.step(1)


def test_a_state_survives_json():
    with NoThanksEnv(opponents="advice") as env:
        env.reset(seed=2**40)
        state = json.dumps(env.save())
        future = [env.step(0), env.step(1), env.reset()]
        env.restore(json.loads(state))
        assert data_equivalence([env.step(0), env.step(1), env.reset()], future, exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 2}, "players is 2, expected at least 3"),
        ({"opponents": ["advise"]}, 'Did you mean "advice"'),
        ({"observation": "position"}, "expected 'planes'"),
        ({"reward": len}, "expected plain data"),
        ({"render_mode": "human"}, "expected 'ansi' or None"),
        ({"command": "npx nothanks"}, "expected a list of words"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        NoThanksEnv(**options)
