"""Trains Stable-Baselines3's PPO against a pair of threshold:0 bots, and measures it on new deals.

Run `pip install "./python[sb3]"`, then `python examples/sb3_ppo.py`.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from nothanks_rl import NoThanksVectorEnv
from nothanks_rl.sb3 import SB3VecEnv

STEPS = 1_000_000
TEST_GAMES = 4000


def make_games(count: int, reward: str) -> NoThanksVectorEnv:
    return NoThanksVectorEnv(count, opponents=["threshold:0"], observation="derived", reward=reward)


def win_shares(model: PPO) -> NDArray[np.float64]:
    """The first game of every slot. Taking the first games to finish would favour short ones."""
    env = make_games(TEST_GAMES, reward="win")
    observations, _ = env.reset(seed=1_000_000)
    shares = np.full(TEST_GAMES, np.nan)
    while np.isnan(shares).any():
        actions, _ = model.predict(observations, deterministic=True)
        observations, rewards, terminated, _, _ = env.step(actions)
        first = terminated & np.isnan(shares)
        shares[first] = rewards[first]
    env.close()
    return shares


def main() -> None:
    torch.set_num_threads(1)
    # An untrained learner hardly ever wins, so it learns from its margin, scaled to about 1.
    env = VecNormalize(SB3VecEnv(make_games(256, reward="margin")), norm_obs=False, gamma=1.0)
    model = PPO(
        "MlpPolicy", env, n_steps=64, batch_size=1024, n_epochs=2, learning_rate=2e-3, gamma=1.0, seed=1
    )
    model.learn(STEPS)
    env.close()
    shares = win_shares(model)
    error = 1.96 * shares.std(ddof=1) / np.sqrt(len(shares))
    print(f"win share: {shares.mean():.1%} +/- {error:.1%} over {len(shares)} games; par is 33.3%")


if __name__ == "__main__":
    main()
