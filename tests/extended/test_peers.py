"""Agreement with other libraries: mctx, the data frame readers, and Gymnasium's video recorder."""

import gymnasium
import numpy as np
import pytest

import gomokit as gk

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("rescale", [False, True])
@pytest.mark.parametrize(("simulations", "candidates"), [(8, 16), (32, 4), (50, 5), (100, 16)])
def test_gumbel_targets_agree_with_mctx(rescale, simulations, candidates):
    import jax
    import jax.numpy as jnp
    import mctx

    rng = np.random.default_rng(0)
    to_logits, to_value = rng.normal(0, 0.5, (49, 49)), rng.normal(0, 0.2, 49)
    boards = [gk.Board(rng.permutation(49)[:2], size=7) for _ in range(6)]

    def network(cells, xp):  # The mover's stones are +1.
        logits = xp.where(cells == 0, cells @ to_logits, -1e9)
        return logits, xp.tanh(cells @ to_value)

    def expand(_, __, actions, cells):
        cells = -cells.at[jnp.arange(len(cells)), actions].set(1)
        logits, value = network(cells, jnp)
        zeros = jnp.zeros_like(value)
        output = mctx.RecurrentFnOutput(
            reward=zeros, discount=zeros - 1, prior_logits=logits, value=value
        )
        return output, cells

    cells = jnp.float32([board.to_array().ravel() for board in boards])
    logits, value = network(cells, jnp)
    theirs = mctx.gumbel_muzero_policy(
        None,
        jax.random.PRNGKey(0),
        mctx.RootFnOutput(prior_logits=logits, value=value, embedding=cells),
        expand,
        simulations,
        invalid_actions=cells != 0,
        qtransform=lambda *tree: mctx.qtransform_completed_by_mix_value(
            *tree, rescale_values=rescale
        ),
        max_num_considered_actions=candidates,
        gumbel_scale=0.0,
    )

    def evaluator(planes):
        # mctx knows no rules, so the problem must not reach a four.
        assert gk.count_shapes(planes[:, 0] - planes[:, 1])[:, :, :4].sum() == 0
        return network((planes[:, 0] - planes[:, 1]).reshape(-1, 49), np)

    ours = gk.MCTS(evaluator, simulations, noise=0, candidates=candidates, rescale=rescale)
    result = ours.search(boards)
    assert result.actions.tolist() == theirs.action.tolist()
    assert result.policy == pytest.approx(np.asarray(theirs.action_weights), abs=1e-4)


def test_data_frames_read_a_dataset(tmp_path):
    import pandas
    import polars

    data = gk.generate(tmp_path, 70, player="greedy", opening=2, progress=False)
    for frame in (pandas.read_parquet(tmp_path), polars.read_parquet(tmp_path)):
        assert (len(frame), sum(map(len, frame["plies"]))) == (70, len(data))


def test_a_video_is_recorded(tmp_path):
    import moviepy

    env = gymnasium.make("gomokit/Renju-v0", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path))
    info, steps, done = env.reset(seed=0)[1], 0, False
    while not done:
        *_, done, _, info = env.step(env.action_space.sample(info["action_mask"]))
        steps += 1
    env.close()
    with moviepy.VideoFileClip(str(next(tmp_path.glob("*.mp4")))) as clip:
        assert (clip.size, clip.n_frames) == ([512, 512], steps + 1)
