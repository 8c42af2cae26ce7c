"""Self-play PPO in PyTorch, with GAE for each seat. It rates the result, and saves it as a model.

Run `pip install "./python[torch]"`, then `python examples/self_play_ppo.py runs/mine`.
"""

import argparse

import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli

from nothanks_rl import NoThanksVectorEnv, evaluate, save_model

PLAYERS = 3
OBSERVATION = "derived"
# They take the last seats. With None, the network learns to beat only itself, and loses to simple bots.
OPPONENTS = ["styles"]
GAMES = 512
HORIZON = 32
EPOCHS = 2
MINIBATCH = 2048
LEARNING_RATE = 3e-3
GAE_LAMBDA = 0.8
CLIP = 0.2
ENTROPY_WEIGHT = 0.02
# The reward is the margin in points, which a new learner feels sooner than a win.
REWARD_SCALE = 1 / 32


def gae(values: Tensor, rewards: Tensor, terminated: Tensor) -> Tensor:
    """Every seat's advantage at every step, as steps x games x seats. `values` has one more step.

    All seats share the game's one timeline, so a seat is credited with what follows its move, whoever moves
    next and whoever ends the game.
    """
    advantages = torch.zeros_like(rewards)
    advantage = torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        goes_on = ~terminated[step, :, None]
        delta = rewards[step] + goes_on * values[step + 1] - values[step]
        advantages[step] = advantage = delta + GAE_LAMBDA * goes_on * advantage
    return advantages


def rotate(by_seat: Tensor, first: Tensor) -> Tensor:
    """Puts seat `first` in front. The network counts seats from the mover, the environment from 0."""
    return by_seat.gather(-1, (torch.arange(PLAYERS) + first[..., None]) % PLAYERS)


def update(network: nn.Module, optimizer: torch.optim.Optimizer, samples: list[Tensor]) -> None:
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(samples[0])).split(MINIBATCH):
            observations, actions, old_log_probs, advantages, returns = (part[rows] for part in samples)
            outputs = network(observations)
            policy = Bernoulli(logits=outputs[:, 0])
            ratio = (policy.log_prob(actions) - old_log_probs).exp()
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            value_loss = (outputs[:, 1:] - returns).square().mean()
            optimizer.zero_grad()
            (value_loss - gain.mean() - ENTROPY_WEIGHT * policy.entropy().mean()).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()


def train(steps: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    envs = NoThanksVectorEnv(
        GAMES, players=PLAYERS, self_play=True, opponents=OPPONENTS, observation=OBSERVATION, reward="margin"
    )
    # The outputs are the logit of taking, then each seat's value.
    inputs = len(envs.observation_names)
    network = nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1 + PLAYERS)
    )
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    observations = torch.zeros(HORIZON + 1, GAMES, inputs)
    seats = torch.zeros(HORIZON + 1, GAMES, dtype=torch.long)
    actions = torch.zeros(HORIZON, GAMES)
    rewards = torch.zeros(HORIZON, GAMES, PLAYERS)
    terminated = torch.zeros(HORIZON, GAMES, dtype=torch.bool)

    observation, info = envs.reset(seed=seed)
    iterations = max(1, steps // (GAMES * HORIZON))
    for iteration in range(iterations):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - iteration / iterations)
        with torch.no_grad():
            for step in range(HORIZON + 1):
                observations[step], seats[step] = torch.tensor(observation), torch.tensor(info["seat"])
                if step == HORIZON:
                    break
                actions[step] = network(observations[step])[:, 0].sigmoid().bernoulli()
                observation, _, ended, _, info = envs.step(actions[step].numpy())
                rewards[step] = REWARD_SCALE * torch.tensor(info["seat_rewards"])
                terminated[step] = torch.tensor(ended)
            outputs = network(observations)
            values = rotate(outputs[..., 1:], -seats)
            advantages = rotate(gae(values, rewards, terminated), seats[:-1])
            log_probs = Bernoulli(logits=outputs[:-1, :, 0]).log_prob(actions)
            returns = advantages + outputs[:-1, :, 1:]
        samples = [observations[:-1], actions, log_probs, advantages[..., 0], returns]
        update(network, optimizer, [part.flatten(0, 1) for part in samples])
    envs.close()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where to save the model")
    parser.add_argument("--steps", type=int, default=4_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--deals", type=int, default=1000, help="deals against each opponent")
    args = parser.parse_args()
    torch.set_num_threads(1)
    network = train(args.steps, args.seed)
    save_model(network, args.folder, observation=OBSERVATION, players=PLAYERS)
    for result in evaluate(args.folder, ["threshold:5", "advice"], players=PLAYERS, deals=args.deals):
        print(
            f"against {result['opponent']}: {result['win_share']:.1%} of the wins; par is {1 / PLAYERS:.1%}"
        )


if __name__ == "__main__":
    main()
