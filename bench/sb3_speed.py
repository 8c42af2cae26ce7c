"""Prints the steps a second of Stable-Baselines3's PPO through the bridge, as JSON. bench/sb3.ts runs it.

The caller moves for every seat, so each sample is one step. Only speed is measured, not what is learnt.
"""

import json
import time

import torch
from stable_baselines3 import PPO

from nothanks_rl import NoThanksVectorEnv
from nothanks_rl.sb3 import SB3VecEnv

# Games, steps of each in a rollout, minibatch, epochs and timed rollouts. The first row is SB3's defaults.
SETTINGS = [
    (1, 2048, 64, 10, 1),
    (512, 32, 4096, 1, 12),
    (2048, 16, 2048, 1, 6),
    (2048, 16, 8192, 1, 6),
    (8192, 8, 4096, 1, 3),
]


def rate(games: int, n_steps: int, batch_size: int, n_epochs: int, rollouts: int) -> float:
    env = SB3VecEnv(NoThanksVectorEnv(games, self_play=True, observation="habits"))
    network = {"net_arch": [64, 64], "activation_fn": torch.nn.ReLU}
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=n_steps,
        batch_size=batch_size,
        n_epochs=n_epochs,
        policy_kwargs=network,
        seed=1,
    )
    model.learn(games * n_steps)
    steps = rollouts * games * n_steps
    start = time.perf_counter()
    model.learn(steps, reset_num_timesteps=False)
    seconds = time.perf_counter() - start
    env.close()
    return steps / seconds


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    label = "n_envs {}, n_steps {}, batch_size {}, n_epochs {}"
    print(json.dumps({label.format(*row): rate(*row) for row in SETTINGS}))
