from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from nothanks_rl import NoThanksEnv, NoThanksVectorEnv

SMALL = {"maxCard": 12, "removed": 4, "chips": 3}


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        assert_same([ours[key] for key in theirs], list(theirs.values()))
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs)


def test_a_batch_equals_gymnasiums_own_batch_of_single_environments():
    options = {"rules": SMALL, "opponents": ["random", "advice"], "reward": "scoreChange"}
    singles = [lambda: NoThanksEnv(**options)] * 3
    with (
        closing(gymnasium.make_vec("NoThanks-v0", 3, **options)) as ours,
        closing(SyncVectorEnv(singles, autoreset_mode=AutoresetMode.SAME_STEP)) as theirs,
    ):
        assert isinstance(ours, NoThanksVectorEnv)
        assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
        assert_same(ours.reset(seed=5), theirs.reset(seed=5))
        ours.action_space.seed(1)
        ended = 0
        for _ in range(60):
            actions = ours.action_space.sample()
            result = ours.step(actions)
            assert_same(result, theirs.step(actions))
            ended += result[2].sum()
        assert ended > 10


def test_self_play_names_the_seat_and_pays_every_seat():
    rules = {"minCard": 10, "maxCard": 10, "removed": 0}
    with closing(NoThanksVectorEnv(2, rules=rules, self_play=True, first_player=1)) as env:
        assert env.reset()[1]["seat"].tolist() == [1, 1]
        _, _, terminated, _, info = env.step([0, 1])
        assert (terminated.tolist(), info["seat"].tolist()) == ([False, True], [2, 1])
        assert info["seat_rewards"].tolist() == [[0, 0, 0], [0.5, 0, 0.5]]


def test_bad_actions_are_named_and_move_nothing():
    with closing(NoThanksVectorEnv(2)) as env:
        env.reset(seed=[1, None])
        before = env.save()
        for actions, message in ([1, 256], "is 256"), ([0.5, 1], "is 0.5"), ([1], "has 1"), (1, "is 1"):
            with pytest.raises(ValueError, match=message):
                env.step(actions)
        assert env.save() == before


@pytest.mark.filterwarnings("default")
def test_stable_baselines3_gets_seeds_and_terminal_observations():
    pytest.importorskip("stable_baselines3")
    from nothanks_rl.sb3 import SB3VecEnv

    with (
        closing(SB3VecEnv(NoThanksVectorEnv(2, first_player=0))) as env,
        NoThanksEnv(first_player=0) as single,
    ):
        env.seed(3)
        assert_same(env.reset()[1], single.reset(seed=4)[0])
        for _ in range(24):
            _, _, dones, infos = env.step(np.ones(2, np.int64))
            last = single.step(1)[0]
        assert dones.all()
        assert_same(infos[1]["terminal_observation"], last)
