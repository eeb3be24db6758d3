"""Masked PPO against the built-in `blocker`, with Stable-Baselines3."""

import argparse
import time

from sb3_contrib import MaskablePPO

import gomokit as gk
from gomokit.sb3 import ConvPolicy, VecEnv, as_agent

GAMES, STEPS = 128, 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--planes", default="patterns")
    parser.add_argument("--minutes", type=float, default=15, help="without the tests")
    parser.add_argument("--test-every", type=float, default=1, metavar="MINUTES")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", metavar="FILE")
    options = parser.parse_args()

    envs = VecEnv(
        GAMES,
        size=options.size,
        opponent="blocker",
        color="random",
        opening=4,
        planes=options.planes,
    )
    model = MaskablePPO(
        ConvPolicy,
        envs,
        learning_rate=2e-3,
        n_steps=STEPS,
        batch_size=256,
        n_epochs=2,
        gamma=0.97,
        gae_lambda=0.8,
        ent_coef=0.01,
        policy_kwargs={"channels": 24},
        seed=options.seed,
    )
    agent, openings = as_agent(model, options.planes), gk.openings.balanced(100, size=options.size)
    minutes = 0.0
    while True:
        scores = []
        for opponent in ("blocker", "greedy"):
            match = gk.arena(
                agent, opponent, 200, size=options.size, opening=openings, progress=False
            )
            scores.append(f"{match.score:.1%} against {opponent}")
        print(f"{minutes:4.1f} min, {model.num_timesteps:,} steps: {', '.join(scores)}", flush=True)
        if minutes >= options.minutes:
            break
        next_test = min(options.minutes, (minutes // options.test_every + 1) * options.test_every)
        while minutes < next_test:
            start = time.perf_counter()
            model.learn(GAMES * STEPS, reset_num_timesteps=False)
            minutes += (time.perf_counter() - start) / 60
    if options.save:
        model.save(options.save)


if __name__ == "__main__":
    main()
