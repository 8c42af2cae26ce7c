import copy
import gc
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector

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


@pytest.mark.parametrize("limit", [None, 7])
@pytest.mark.parametrize(
    ("name", "mode", "seed"),
    [("NoThanks-v0", AutoresetMode.SAME_STEP, 5), ("NoThanks-v1", AutoresetMode.NEXT_STEP, 2**64 - 2)],
)
def test_a_batch_equals_gymnasiums_own_batch_of_single_environments(name, mode, seed, limit):
    # A game that is cut short may toss coins that it never shows.
    opponents = ["threshold:2" if limit else "random", "advice"]
    options = {"rules": SMALL, "opponents": opponents, "reward": "scoreChange"}
    singles = [lambda: gymnasium.wrappers.TimeLimit(NoThanksEnv(**options), limit or 999)] * 3
    with (
        closing(gymnasium.make_vec(name, 3, max_episode_steps=limit, **options)) as ours,
        closing(SyncVectorEnv(singles, autoreset_mode=mode)) as theirs,
    ):
        assert isinstance(ours, NoThanksVectorEnv)
        assert ours.metadata["autoreset_mode"] == mode
        assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
        assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
        ours.action_space.seed(1)
        ended = cut = 0
        for turn in range(60):
            if turn % 25 == 24:
                mask = np.array([False, True, False])
                assert_same(*(envs.reset(options={"reset_mask": mask}) for envs in (ours, theirs)))
            actions = ours.action_space.sample()
            result = ours.step(actions)
            assert_same(result, theirs.step(actions))
            ended += result[2].sum()
            cut += (result[3] & ~result[2]).sum()
        assert ended > 5
        assert cut > 0 if limit else cut == 0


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


def test_self_play_shares_its_table_with_named_opponents():
    rules = {"minCard": 10, "maxCard": 10, "removed": 0}
    options = {"rules": rules, "first_player": 1, "reward": "score"}
    with closing(NoThanksVectorEnv(1, self_play=True, opponents="threshold:99", **options)) as env:
        assert env.reset()[1]["seat"].tolist() == [1]
        _, rewards, _, _, info = env.step([0])
        assert (rewards.tolist(), info["seat_rewards"].tolist()) == ([10], [[11, 10, 0]])


def test_a_copy_made_as_a_game_ends_deals_the_same_next_game():
    with closing(gymnasium.make_vec("NoThanks-v1", 2, rules=SMALL)) as env:
        env.reset(seed=1)
        while not env.step([1, 0])[2].any():
            pass
        with closing(copy.deepcopy(env)) as twin:
            assert_same([twin.step([1, 1]) for _ in range(9)], [env.step([1, 1]) for _ in range(9)])


def test_an_unknown_keyword_is_one_error():
    with pytest.raises(TypeError, match="colour"):
        gymnasium.make_vec("NoThanks-v1", 2, colour="red")
    gc.collect()


def flipped(actions):
    return 1 - actions


# Gymnasium's other wrappers need pictures or dicts as observations, continuous actions, or other packages.
WRAPPERS = {
    "ClipReward": {"min_reward": -3, "max_reward": 3},
    "DictInfoToList": {},
    "DtypeObservation": {"dtype": np.float64},
    "FlattenObservation": {},
    "NormalizeObservation": {},
    "NormalizeReward": {},
    "RecordEpisodeStatistics": {},
    "RescaleObservation": {"min_obs": np.float32(-1), "max_obs": np.float32(1)},
    "ReshapeObservation": {"shape": (1, 51)},
    "TransformAction": {"func": flipped},
    "TransformObservation": {"func": np.square},
    "TransformReward": {"func": np.negative},
    "VectorizeTransformAction": {
        "wrapper": gymnasium.wrappers.TransformAction,
        "func": flipped,
        "action_space": None,
    },
    "VectorizeTransformObservation": {"wrapper": gymnasium.wrappers.FlattenObservation},
    "VectorizeTransformReward": {"wrapper": gymnasium.wrappers.TransformReward, "func": abs},
}


def without_times(info):
    for one in info if isinstance(info, list) else [info]:
        one.get("episode", {}).pop("t", None)
    return info


@pytest.fixture(scope="module")
def batches():
    options = {"rules": SMALL, "reward": "scoreChange"}
    with (
        closing(gymnasium.make_vec("NoThanks-v1", 2, **options)) as ours,
        closing(gymnasium.make_vec("NoThanks-v1", 2, vectorization_mode="sync", **options)) as theirs,
    ):
        yield ours, theirs


# DtypeObservation warns of its own comparison with the limits of float64.
@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
@pytest.mark.parametrize("name", WRAPPERS)
def test_a_stock_wrapper_gives_what_it_gives_over_gymnasiums_own_batch(name, batches):
    ours, theirs = wrapped = [getattr(vector, name)(envs, **WRAPPERS[name]) for envs in batches]
    for envs in wrapped:
        # A wrapper that is collected would close the batch that the next test needs.
        envs.close = lambda: None
    assert_same(ours.reset(seed=3), theirs.reset(seed=3))
    ended = 0
    for turn in range(40):
        actions = np.array([turn % 2, turn % 3 == 0], np.int64)
        (*result, info), (*expected, expected_info) = ours.step(actions.copy()), theirs.step(actions)
        for one, other in zip(result, expected, strict=True):
            np.testing.assert_allclose(one, other, rtol=1e-6)
        assert_same(without_times(info), without_times(expected_info))
        ended += result[2].sum()
    assert ended > 3


def test_the_wrapper_for_pytorch_works(batches):
    torch = pytest.importorskip("torch")
    pytest.importorskip("array_api_compat")
    envs = vector.NumpyToTorch(batches[0])
    envs.close = lambda: None
    envs.reset(seed=1)
    steps = [envs.step(torch.ones(2, dtype=torch.long)) for _ in range(12)]
    assert any(isinstance(info.get("scores"), torch.Tensor) for *_, info in steps)
