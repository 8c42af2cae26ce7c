"""Prints the steps a second of self-play through the bridge, as JSON. bench/python.ts runs it."""

import json
import statistics
import time

import numpy as np

from nothanks_rl import NoThanksVectorEnv

CALLS = 300
ROUNDS = 5
TAKE_CHANCE = 0.2


def rate(games: int, observation: str) -> float:
    env = NoThanksVectorEnv(games, self_play=True, observation=observation)
    env.reset(seed=1)
    actions = (np.random.default_rng(1).random((CALLS, games)) < TAKE_CHANCE).astype(np.int64)
    samples = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        for row in actions:
            env.step(row)
        samples.append(actions.size / (time.perf_counter() - start))
    env.close()
    return statistics.median(samples[1:])


if __name__ == "__main__":
    cases = [(1, "planes"), (1024, "planes"), (1024, "derived"), (1024, "habits")]
    print(json.dumps({f"batch of {games}, {name}": rate(games, name) for games, name in cases}))
