import copy
import json
import pickle
from collections import deque
from contextlib import closing
from types import MappingProxyType

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from nothanks_rl import NoThanksEnv, NoThanksVectorEnv
from nothanks_rl._env import _FONT

ONE_CARD = {"minCard": 10, "maxCard": 10, "removed": 0, "chips": 2}


# pyproject.toml turns every warning into a failure.
@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("NoThanks-v0").unwrapped,
        lambda: gymnasium.make("NoThanks-v1", render_mode="rgb_array").unwrapped,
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
        ({"render_mode": "rgb"}, "expected one of"),
        ({"command": "npx nothanks"}, "expected a list of words"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        NoThanksEnv(**options)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_has_the_same_future_wherever_it_is_opened(duplicate, tmp_path, monkeypatch):
    (tmp_path / "bot.mjs").write_text(
        "export default (_, random) => (random.next() < 0.2 ? 'take' : 'pass');"
    )
    monkeypatch.chdir(tmp_path)
    with gymnasium.make("NoThanks-v1", opponents="bot.mjs") as env, duplicate(env) as unused:
        monkeypatch.chdir(tmp_path.parent)
        assert data_equivalence(env.reset(seed=1), unused.reset(seed=1), exact=True)
        env.step(0)
        with duplicate(env) as twin:
            futures = [[one.step(0), one.step(1), one.reset()] for one in (env, twin)]
        assert data_equivalence(*futures, exact=True)
        env.step(1)


def test_seeds_of_any_size_repeat_and_differ():
    with NoThanksEnv(first_player=0) as env:

        def cards(seed):
            return env.reset(seed=seed)[0].tobytes() + b"".join(env.step(1)[0].tobytes() for _ in range(5))

        seeds = [5, 2**53 + 5, 2**64 - 1, 2**64 + 5, 2**127 + 5, 10**5000]
        games = [cards(seed) for seed in seeds]
        assert games == [cards(seed) for seed in seeds]
        assert len(set(games)) == len(seeds)
        assert cards(np.int64(5)) == games[0]


def test_whatever_the_space_and_the_hints_allow_is_taken():
    rules = MappingProxyType({"max_card": np.int64(30)})
    options = {"players": np.int8(4), "opponents": deque(["threshold:-99"]), "hidden_chips": np.True_}
    with NoThanksEnv(rules=rules, first_player=0, timeout=float("inf"), **options) as env:
        env.reset(seed=1, options={})
        taken = env.step(1)
        for take in True, np.True_, np.uint8(1), np.array(1), "take":
            env.reset(seed=1)
            assert data_equivalence(env.step(take), taken)
        with pytest.warns(UserWarning, match="ignores the options .'level'"):
            env.reset(options={"level": 3})


def test_a_game_starts_from_a_position():
    rules = {"minCard": 10, "maxCard": 12, "removed": 1, "chips": 2}
    position = {
        "card": 11,
        "tokens": 3,
        "player": 0,
        "hands": [[10], [], []],
        "chips": [1, 1, 1],
        "rules": rules,
    }
    with NoThanksEnv(rules=rules) as env:
        env.reset(options={"position": position})
        assert env.step(1)[4]["scores"].tolist() == [6, -1, -1]
        with pytest.raises(ValueError, match="chips add up to 7"):
            env.reset(options={"position": {**position, "tokens": 4}})


def test_pictures_keep_their_size_and_can_spell_all_of_the_text(capsys):
    options = {"players": 7, "hidden_chips": True, "rules": {"maxCard": 20}}
    with (
        NoThanksEnv(render_mode="rgb_array", **options) as env,
        NoThanksEnv(render_mode="human", **options) as loud,
    ):
        env.reset(seed=1)
        loud.reset(seed=1)
        frames = [env.render()]
        while not env.step(1)[2]:
            loud.step(1)
            frames.append(env.render())
        loud.step(1)
    assert len({frame.tobytes() for frame in frames}) == len(frames) > 1
    assert {frame.shape for frame in frames} == {(128, 672, 3)}
    text = capsys.readouterr().out
    assert "Game over" in text
    assert set(text.lower()) <= {*_FONT, " ", "\n"}


@pytest.mark.parametrize("make", [NoThanksEnv, lambda: NoThanksVectorEnv(3)])
def test_the_deals_follow_np_random(make):
    def deals(env, seed=None):
        return [env.reset(seed=seed)[0].tobytes(), *(env.reset()[0].tobytes() for _ in range(5))]

    with closing(make()) as env:
        unseeded = deals(env)
        assert len(set(unseeded)) > 1
        assert deals(env, env.np_random_seed) == unseeded
        assigned = []
        for seed in 1, 2, 1:
            env.np_random = np.random.default_rng(seed)
            assigned.append(deals(env))
        assert assigned[0] == assigned[2] != assigned[1]
