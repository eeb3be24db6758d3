"""Agreement with other libraries: mctx, the data frame readers, and Gymnasium's video recorder."""

from functools import partial

import gymnasium
import numpy as np
import pytest

import gomokit as gk

pytestmark = pytest.mark.filterwarnings("ignore")


# Three in a row on 4x4, so that the searches reach many finished games.
GRID = np.arange(16).reshape(4, 4)
LINES = [*GRID, *GRID.T, *(g.diagonal(k) for g in (GRID, GRID[::-1]) for k in (-1, 0, 1))]
ROWS = np.array([np.isin(range(16), one[i : i + 3]) for one in LINES for i in range(len(one) - 2)])


@pytest.mark.parametrize("simulations", [8, 50, 200])
@pytest.mark.parametrize(
    "options",
    [
        {"candidates": 16},
        {"candidates": 5, "rescale": True},
        {"method": "puct", "first_play": -1},
        {"method": "puct", "first_play": 0, "exploration": 3},
    ],
    ids=str,
)
def test_without_tactics_the_searches_agree_with_mctx_visit_for_visit(options, simulations):
    import jax
    import jax.numpy as jnp
    import mctx

    rng = np.random.default_rng(0)
    to_logits, to_value = rng.normal(0, 0.5, (16, 16)), rng.normal(0, 0.2, 16)
    boards = [gk.Board(rng.permutation(16)[:4], "three_in_a_row", 4) for _ in range(8)]

    def network(cells, xp):  # The mover's stones are +1.
        return xp.where(cells == 0, cells @ to_logits, -1e9), xp.tanh(cells @ to_value)

    def expand(_, __, actions, cells):
        cells = -cells.at[jnp.arange(len(cells)), actions].set(1)
        won = (cells @ ROWS.T == -3).any(1)
        logits, value = network(cells, jnp)
        discount = jnp.where(won | (cells != 0).all(1), 0.0, -1.0)
        output = mctx.RecurrentFnOutput(
            reward=1.0 * won, discount=discount, prior_logits=logits, value=value
        )
        return output, cells

    def first_play(tree, node):
        values = jnp.where(tree.children_visits[node] > 0, tree.qvalues(node), search.first_play)
        return jnp.where(tree.children_prior_logits[node] < -1e8, -1e9, values)

    def evaluator(planes):
        return network((planes[:, 0] - planes[:, 1]).reshape(-1, 16), np)

    search = gk.MCTS(evaluator, simulations, noise=0, tactics=False, **options)
    if search.method == "puct":
        constants = {"pb_c_init": search.exploration, "pb_c_base": 1e12, "dirichlet_fraction": 0.0}
        policy = partial(mctx.muzero_policy, qtransform=first_play, **constants)
    else:
        constants = {"value_scale": search.value_scale, "rescale_values": search.rescale}
        policy = partial(
            mctx.gumbel_muzero_policy,
            qtransform=partial(mctx.qtransform_completed_by_mix_value, **constants),
            max_num_considered_actions=search.candidates,
            gumbel_scale=0.0,
        )
    cells = jnp.float32([board.to_array().ravel() for board in boards])
    logits, value = network(cells, jnp)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=cells)
    theirs = policy(
        None, jax.random.PRNGKey(0), root, expand, simulations, invalid_actions=cells != 0
    )

    ours = search.search(boards)
    assert ours.visits.tolist() == theirs.search_tree.summary().visit_counts.tolist()
    assert ours.policy == pytest.approx(np.asarray(theirs.action_weights), abs=1e-3)
    assert search.method == "puct" or ours.actions.tolist() == theirs.action.tolist()


def test_columns_of_data_frames_are_positions():
    import pandas
    import polars

    moves = ["h8 i9", "h8 a1 i8 a3 j8 a5"]
    boards, options = list(map(gk.Board, moves)), {"nodes": 100, "progress": False}
    for column in pandas.Series(boards, [7, 3]), pandas.Series(moves), polars.Series(moves):
        assert np.array_equal(gk.evaluate(column), gk.evaluate(boards))
        assert gk.score(column, **options) == gk.score(boards, **options)
    for column in pandas.Series([[112, 98], None]), polars.Series([[112, 98], None]):
        assert gk.score(column, **options)["best"].is_valid().to_pylist() == [True, False]


def test_torchrl_wraps_the_two_player_environment():
    from torchrl.envs import PettingZooWrapper

    game = gk.pettingzoo.env(size=7)
    rollout = PettingZooWrapper(game, use_mask=True, categorical_actions=True).rollout(60)
    assert len(rollout) == len(game.unwrapped.board.moves) > 8
    assert game.unwrapped.infos["player_0"]["color"] == "black"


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
