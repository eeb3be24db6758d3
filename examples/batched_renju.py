"""Plays a thousand Renju games at once, then prints one game's planes and the speed."""

import time

import gymnasium

import gomokit as gk

GAMES, STEPS = 1024, 2000

envs = gymnasium.make_vec("gomokit/Renju-v0", num_envs=GAMES, opponent=None)
assert isinstance(envs, gk.VectorEnv)
planes, info = envs.reset(seed=0)
finished, start = 0, time.perf_counter()
for _ in range(STEPS):
    planes, rewards, terminated, truncated, info = envs.step(envs.sample_actions())
    finished += terminated.sum()
seconds = time.perf_counter() - start

print(envs.boards[0], end="\n\n")
print(*(name.ljust(15) for name in gk.plane_names("stones")), sep="  ")
for rows in planes[0].swapaxes(0, 1):
    print(*("".join(map(str, row)) for row in rows), sep="  ")
print(f"\nplanes {planes.shape} {planes.dtype}; {finished:,} games finished")
print(f"{GAMES * STEPS / seconds:,.0f} steps per second, picking the actions included")
