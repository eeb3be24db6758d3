"""Stable-Baselines3's vector environment and a policy for `MaskablePPO`. Needs `gomokit[sb3]`."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.vector import AutoresetMode

from gomokit._support.attributes import CheckedAttributes, fixed
from gomokit._support.extras import needs
from gomokit.agents import Policy
from gomokit.envs import VectorEnv
from gomokit.envs._base import FIXED_OPTIONS, Opponent

with needs("sb3"):
    import torch
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common import vec_env
    from torch import Tensor, nn

from gomokit.torch import Network

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

__all__ = ["ConvPolicy", "VecEnv", "as_agent"]


class VecEnv(CheckedAttributes, vec_env.VecEnv):
    """`num_envs` native games, with the options of `gomokit.VectorEnv`.

    A game that ends restarts at once; its info has `terminal_observation` and `episode`.
    """

    def __init__(self, num_envs: int, *arguments: Any, **options: Any) -> None:
        needed: dict[str, Any] = {"autoreset_mode": AutoresetMode.SAME_STEP, "copy": True}
        if others := [name for name in needed if options.get(name, needed[name]) != needed[name]]:
            raise ValueError(f"Stable-Baselines3 needs {needed}, so {others} cannot be given")
        self.envs = VectorEnv(num_envs, *arguments, **options | needed)
        _check_opponent(self.envs.opponent)
        self._lengths = np.zeros(num_envs, int)
        self._actions: Any = None
        super().__init__(
            num_envs, self.envs.single_observation_space, self.envs.single_action_space
        )

    @property
    def opponent(self) -> Opponent:
        return self.envs.opponent

    @opponent.setter
    def opponent(self, opponent: Opponent) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Opponent) -> None:
        """Changes the opponent. Each game changes over when its episode ends."""
        _check_opponent(opponent)
        self.envs.set_opponent(opponent)

    def reset(self, *, options: dict[str, Any] | None = None) -> Any:
        """`options` are those of `VectorEnv.reset`; by default, what `set_options` has given."""
        options = self._given_options() if options is None else options
        observations, _ = self.envs.reset(seed=self._seeds, options=options)
        self._lengths[options.get("reset_mask", ...)] = 0
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = np.reshape(actions, -1)

    def step_wait(self) -> tuple[Any, NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        done = terminated | truncated
        self._lengths += 1
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": cut} for cut in truncated.tolist()]
        if "opponent" in info:
            for index in np.flatnonzero(info["_opponent"] & ~done).tolist():
                infos[index]["opponent"] = int(info["opponent"][index])
        for index in np.flatnonzero(done).tolist():
            infos[index]["terminal_observation"] = info["final_obs"][index]
            infos[index]["episode"] = {"r": float(rewards[index]), "l": int(self._lengths[index])}
            for key in info["final_info"].keys() & {"illegal_move", "opponent"}:
                if info["final_info"][f"_{key}"][index]:
                    infos[index][key] = info["final_info"][key].item(index)
        self._lengths[done] = 0
        return observations, rewards, done, infos

    def action_masks(self) -> NDArray[np.bool_]:
        return self.envs.action_masks()

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **options: Any
    ) -> list[Any]:
        """The games have the methods `action_masks`, `render`, `reset` and `set_opponent`."""
        if method_name == "reset":
            return self._reset_games(list(self._get_indices(indices)), *method_args, **options)
        if method_name == "set_opponent":
            [opponent] = [*method_args, *options.values()]
            self.set_attr("opponent", opponent, indices)
            return [None] * self.num_envs
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the games have no method {method_name!r}")
        results = getattr(self.envs, method_name)()
        return [None if results is None else results[i] for i in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "board":
            boards = self.envs.boards
            return [boards[index] for index in self._get_indices(indices)]
        name = f"single_{attr_name}" if attr_name.endswith("_space") else attr_name
        return [getattr(self.envs, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "opponent":
            raise AttributeError(f"cannot set {attr_name!r}: a game's options are fixed")
        if len(set(self._get_indices(indices))) < self.num_envs:
            raise ValueError("all games have one opponent; for several, give them a Pool")
        self.set_opponent(value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()

    def _refusal(self, name: str) -> str | None:
        is_fixed = name in FIXED_OPTIONS or name == "autoreset_mode"
        return (
            fixed(self, name) if is_fixed or (name == "num_envs" and name in vars(self)) else None
        )

    def _given_options(self) -> dict[str, Any]:
        """`set_options` keeps a dictionary for each game, also where it was given one for all."""
        options = {name: value for own in self._options for name, value in own.items()}
        if "board" in options and "boards" not in options:
            del options["board"]
            options["boards"] = [own.get("board") for own in self._options]
        return options

    def _reset_games(
        self, games: list[int], seed: int | None = None, options: dict[str, Any] | None = None
    ) -> list[tuple[Any, dict[str, Any]]]:
        """What an `Env`'s `reset` would return, for each of `games`."""
        chosen = np.zeros(self.num_envs, bool)
        chosen[games] = True
        seen, _ = self.envs.reset(seed=seed, options={**(options or {}), "reset_mask": chosen})
        self._lengths[chosen] = 0
        if isinstance(seen, dict):
            return [({key: rows[game] for key, rows in seen.items()}, {}) for game in games]
        return [(seen[game], {}) for game in games]


def _check_opponent(opponent: Opponent) -> None:
    if opponent is None:
        raise ValueError(
            "with opponent=None the steps of both sides would form one episode, and PPO credit the "
            "loser's moves with the win; for self-play, use as_agent(model) as the opponent"
        )


class _Heads(nn.Module):
    """A `Network` in the place of the dense layers, with its outputs as the latent features."""

    def __init__(self, shape: Sequence[int], channels: int, blocks: int) -> None:
        super().__init__()
        self.shape, self.network = tuple(shape), Network(shape[0], channels=channels, blocks=blocks)

    def forward(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(flat.reshape(-1, *self.shape))
        return logits, values[:, None]

    def forward_actor(self, flat: Tensor) -> Tensor:
        return self.forward(flat)[0]

    def forward_critic(self, flat: Tensor) -> Tensor:
        return self.forward(flat)[1]


class ConvPolicy(MaskableActorCriticPolicy):
    """A `gomokit.torch.Network` as a policy. `policy_kwargs` may set `channels` and `blocks`."""

    def __init__(
        self, *arguments: Any, channels: int = 32, blocks: int = 2, **options: Any
    ) -> None:
        self._sizes = {"channels": channels, "blocks": blocks}
        super().__init__(*arguments, **options)

    def _build(self, lr_schedule: Any) -> None:
        shape = self.observation_space.shape
        if shape is None or len(shape) != 3:
            raise ValueError('ConvPolicy needs an environment with observation="planes"')
        heads: Any = _Heads(shape, **self._sizes)
        self.mlp_extractor = heads
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), **self._sizes}


def as_agent(
    model: Any,
    planes: str | Sequence[str] = "stones",
    temperature: float = 0.0,
    seed: int | None = 0,
    *,
    snapshot: bool | None = None,
) -> Policy:
    """A PPO model, or its `policy`, as an agent. `planes` are those that it was trained on.

    The agent of a model follows its training. That of a policy is a `snapshot`: it keeps the
    weights of this moment, as a member of a league should.
    """
    is_policy = isinstance(model, nn.Module)
    policy = model if is_policy else model.policy
    if policy.observation_space.shape is None:
        raise ValueError('as_agent needs a model that was trained with observation="planes"')
    if is_policy if snapshot is None else snapshot:
        # The optimiser is not needed, and the graph of the last distribution cannot be copied.
        left_out = {
            id(policy.optimizer): None,
            id(policy.action_dist): copy.copy(policy.action_dist),
        }
        policy = copy.deepcopy(policy, left_out)
    return Policy(_Answers(policy), planes, temperature, seed)


class _Answers:
    def __init__(self, policy: Any) -> None:
        self.policy = policy

    def __call__(self, planes: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
        if planes.shape[1:] != (trained := self.policy.observation_space.shape):
            raise ValueError(f"the model was trained on planes {trained}, not {planes.shape[1:]}")
        self.policy.set_training_mode(False)
        with torch.no_grad():
            inputs = torch.as_tensor(planes, device=self.policy.device)
            if isinstance(self.policy, ConvPolicy):  # One pass gives both heads.
                logits, values = self.policy.mlp_extractor(inputs)
            else:
                logits = self.policy.get_distribution(inputs).distribution.logits
                values = self.policy.predict_values(inputs)
            return logits.numpy(force=True), values[:, 0].numpy(force=True)
