import copy
from contextlib import closing

import pytest
from gymnasium.utils.env_checker import check_env

import nothanks_rl
from nothanks_rl import NoThanksEnv, NoThanksVectorEnv


@pytest.fixture
def counter(tmp_path):
    """An encoder that counts the earlier games."""
    file = tmp_path / "counter.mjs"
    code = "encode: ({ earlier = [] }) => [earlier.length]"
    file.write_text(f"export default {{ name: 'counter', features: {{ games: [0, 10] }}, {code} }};")
    return file


def test_an_episode_is_one_game_of_a_series_which_a_copy_goes_on_with(counter):
    def play(env):
        observation, _ = env.reset()
        while not env.step(1)[2]:
            pass
        return observation[0]

    with NoThanksEnv(series=3, observation=counter) as env:
        assert [play(env), play(env)] == [0, 1]
        with copy.deepcopy(env) as twin:
            assert [play(twin), play(twin)] == [2, 0]


def test_a_batch_goes_from_game_to_game(counter):
    with closing(NoThanksVectorEnv(2, series=3, observation=counter)) as envs:
        envs.reset(seed=1)
        starts = []
        while len(starts) < 4:
            observations, _, terminated, _, _ = envs.step([1, 1])
            starts += [observations[0, 0]] * int(terminated[0])
        assert starts == [1, 2, 0, 1]


def test_pettingzoo_goes_from_game_to_game(counter):
    pytest.importorskip("pettingzoo")
    with closing(nothanks_rl.pettingzoo.env(series=2, observation=counter)) as env:
        env.reset(seed=1)
        for _ in env.agent_iter():
            env.step(None if env.last()[2] else 1)
        env.reset()
        assert env.last()[0]["observation"].tolist() == [1]


def test_a_series_passes_gymnasiums_checks_and_has_a_limit():
    with NoThanksEnv(series=4, opponents="styles", observation="profiles") as env:
        check_env(env)
    with pytest.raises(ValueError, match="series"):
        NoThanksEnv(series=11)
