"""Trains Stable-Baselines3's PPO against scripted styles, saves it as a model and rates it.

Run `pip install "./python[sb3]"`, then `python examples/sb3_ppo.py runs/sb3`.
"""

import sys

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from nothanks_rl import NoThanksVectorEnv, evaluate, save_model
from nothanks_rl.sb3 import SB3VecEnv

STEPS = 1_000_000


def main(folder: str = "runs/sb3") -> None:
    torch.set_num_threads(1)
    # An untrained learner hardly ever wins, so it learns from its margin, scaled to about 1.
    games = NoThanksVectorEnv(256, opponents=["styles"], observation="derived", reward="margin")
    env = VecNormalize(SB3VecEnv(games), norm_obs=False, gamma=1.0)
    model = PPO(
        "MlpPolicy", env, n_steps=64, batch_size=1024, n_epochs=2, learning_rate=2e-3, gamma=1.0, seed=1
    )
    model.learn(STEPS)
    env.close()
    save_model(model, folder, observation="derived")
    for result in evaluate(folder, ["threshold:5", "advice"], deals=500):
        print(f"against {result['opponent']}: {result['win_share']:.1%} of the wins; par is 33.3%")


if __name__ == "__main__":
    main(*sys.argv[1:])
