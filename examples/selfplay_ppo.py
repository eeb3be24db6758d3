"""PPO against itself in plain PyTorch: one network plays both sides of every game."""

import argparse
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.distributions import Categorical

import gomokit as gk
from gomokit.torch import Network

GAMES, STEPS, BATCH, EPOCHS = 256, 16, 256, 2
TRACE, CLIP, ENTROPY = 0.9, 0.2, 0.02

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rule", default="four_in_a_row")
parser.add_argument("--size", type=int)
parser.add_argument("--rounds", type=int, default=60)
options = parser.parse_args()
game = {"rule": options.rule, "size": options.size}

envs = gk.VectorEnv(GAMES, **game, opponent=None, opening=2, autoreset_mode="same_step")
network, rng = Network("stones", options.rule), np.random.default_rng()
optimizer = torch.optim.Adam(network.parameters(), 1e-3)
planes, info = envs.reset()
size = planes.shape[-1]


def judge(planes: NDArray[Any], legal: NDArray[Any]) -> tuple[Categorical, torch.Tensor]:
    logits, values = network(torch.as_tensor(planes))
    return Categorical(logits=logits.masked_fill(torch.as_tensor(legal) == 0, -1e9)), values


for number in range(1, options.rounds + 1):
    seen, values, rewards, carries = [], [], [], []
    with torch.no_grad():
        for _ in range(STEPS):
            # The network sees each game turned at random, so what it is trained on is what it saw.
            turns, mover = rng.integers(8, size=GAMES), info["to_move"]
            turned = gk.transform(planes, turns), gk.transform_policy(info["action_mask"], turns)
            policy, value = judge(*turned)
            action = policy.sample()
            seen.append((*turned, action.numpy(), policy.log_prob(action).numpy()))
            # Quarter turns undo each other, and every other symmetry undoes itself.
            back = np.where(turns < 4, -turns % 4, turns)
            planes, reward, done, _, info = envs.step(
                gk.transform_actions(action.numpy(), back, size)
            )
            values.append(value.numpy())
            rewards.append(reward)
            # What follows counts against the mover once the turn has passed, and not after the end.
            carries.append(np.float32(mover * info["to_move"] * ~done))
        values.append(judge(planes, info["action_mask"])[1].numpy())

    advantages = [np.zeros(GAMES, np.float32)]
    for step in reversed(range(STEPS)):
        ahead = values[step + 1] + TRACE * advantages[0]
        advantages.insert(0, rewards[step] + carries[step] * ahead - values[step])
    advantage = torch.as_tensor(np.concatenate(advantages[:-1]))
    target = advantage + torch.as_tensor(np.concatenate(values[:-1]))
    inputs, legal, actions, old = map(np.concatenate, zip(*seen, strict=True))

    for _ in range(EPOCHS):
        for rows in rng.permutation(len(inputs)).reshape(-1, BATCH):
            policy, value = judge(inputs[rows], legal[rows])
            ratio = (
                policy.log_prob(torch.as_tensor(actions[rows])) - torch.as_tensor(old[rows])
            ).exp()
            gain = torch.min(
                ratio * advantage[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * advantage[rows]
            )
            loss = (value - target[rows]) ** 2 / 2 - gain - ENTROPY * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            optimizer.step()

    if number % 10 == 0 or number == options.rounds:
        match = gk.arena(
            gk.agents.Policy(network), "blocker", 200, **game, opening=2, progress=False
        )
        print(f"{number * GAMES * STEPS:,} steps: {match.score:.1%} against blocker", flush=True)
