from contextlib import closing

import gymnasium
import numpy as np
import pytest
from test_vector import SMALL, assert_same

from nothanks_rl import NoThanksEnv, NoThanksVectorEnv, load_model, save_model

pytest.importorskip("stable_baselines3")
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import nn

from nothanks_rl.sb3 import SB3VecEnv

POSITION = {"card": 5, "tokens": 3, "player": 0, "hands": [[4], [], []], "chips": [2, 2, 2], "rules": SMALL}


@pytest.mark.parametrize("name", ["nothanks_rl:NoThanks-v0", "nothanks_rl:NoThanks-v1"])
def test_an_id_is_enough(name):
    with closing(make_vec_env(name, n_envs=2, seed=1)) as envs:
        assert envs.reset().shape == (2, 143)
        assert envs.render().ndim == 3
    model = PPO("MlpPolicy", name, n_steps=32, batch_size=32, n_epochs=1, device="cpu").learn(32)
    model.env.close()
    assert model.num_timesteps == 32


def test_its_policy_becomes_a_model_as_the_manual_says(tmp_path):
    with closing(SB3VecEnv(NoThanksVectorEnv(64))) as envs:
        ppo = PPO("MlpPolicy", envs, policy_kwargs={"activation_fn": nn.ReLU}, device="cpu", seed=1)
        observations = envs.reset()
    save_model(nn.Sequential(ppo.policy.mlp_extractor.policy_net, ppo.policy.action_net), tmp_path)
    actions, _ = ppo.predict(observations, deterministic=True)
    assert 0 < actions.mean() < 1
    assert_same(load_model(tmp_path).act(observations), actions)


def test_its_checker_passes():
    with NoThanksEnv() as env:
        check_env(env)


@pytest.mark.parametrize("name", ["NoThanks-v0", "NoThanks-v1"])
def test_a_batch_equals_its_own_batch_of_single_environments(name):
    options = {"rules": SMALL, "render_mode": "rgb_array"}
    with (
        closing(SB3VecEnv(gymnasium.make_vec(name, 2, **options))) as ours,
        closing(DummyVecEnv([lambda: NoThanksEnv(**options)] * 2)) as theirs,
    ):

        def story(envs):
            envs.seed(3)
            envs.set_options([{}, {"position": POSITION}])
            events = [envs.reset()]
            events += [envs.step(np.array([1, turn % 2])) for turn in range(20)]
            events += [envs.env_method("reset", seed=9, indices=[0]), envs.step(np.ones(2, np.int64))]
            envs.set_attr("label", "second", indices=1)
            events += [envs.get_attr("label", 1), envs.has_attr("label"), envs.has_attr("action_masks")]
            return [*events, envs.render(), envs.reset()]

        assert_same(story(ours), story(theirs))
        for space in "observation_space", "action_space":
            assert ours.get_attr(space) == theirs.get_attr(space)


def test_what_the_games_share_is_not_changed_for_some():
    with closing(SB3VecEnv(NoThanksVectorEnv(2))) as envs:
        with pytest.raises(ValueError, match="cannot call close for only some games"):
            envs.env_method("close", indices=[0])
        with pytest.raises(ValueError, match="cannot set render_mode for only some games"):
            envs.set_attr("render_mode", "ansi", indices=[0])


def test_self_play_gets_a_warning_and_its_seats():
    with pytest.warns(UserWarning, match="learns wrongly from self_play"):
        envs = SB3VecEnv(NoThanksVectorEnv(2, self_play=True, first_player=1))
    with closing(envs):
        envs.reset()
        assert [info["seat"] for info in envs.reset_infos] == [1, 1]
        assert [info["seat"] for info in envs.step(np.array([0, 1]))[3]] == [2, 1]
