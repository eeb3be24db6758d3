"""Tournament openings, through the PettingZoo environment."""

import itertools
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import gomokit as gk
from gomokit.pettingzoo import env

OPENING_RULES = ["swap", "swap2", "rif", "soosyrv8", "taraguchi10", "pro", "long_pro"]
CHOICES = {"black": 225, "white": 226, "ten": 227, **{str(n): 227 + n for n in range(1, 9)}}
BOARD = gk.Board()


def played(opening_rule, words, **options):
    """The game after these points and choices, and the digits of the players who made them."""
    game, actors = env("renju", opening_rule=opening_rule, illegal="raise", **options), ""
    game.reset(seed=0)
    for word in words.split():
        actors += game.agent_selection[-1]
        game.step(CHOICES.get(word) or BOARD.action(word))
    return game, actors


def allowed(game):
    words = {number: word for word, number in CHOICES.items()}
    mask = game.observe(game.agent_selection)["action_mask"]
    return {words.get(action) or BOARD.name(action) for action in np.flatnonzero(mask).tolist()}


def within(reach):
    return {BOARD.name(15 * row + col) for row, col in np.ndindex(15, 15) if far(row, col) <= reach}


def far(row, col):
    return max(abs(row - 7), abs(col - 7))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("opening_rule", OPENING_RULES)
def test_pettingzoos_own_checks(opening_rule):
    api_test(env("renju", opening_rule=opening_rule), num_cycles=100)
    seed_test(lambda: env("renju", 9, opening_rule=opening_rule))


TEN_OFFERS = "a1 a2 a3 a4 a5 a6 a7 a8 a9 a10"


@pytest.mark.parametrize(
    ("opening_rule", "words", "actors", "black"),
    [
        ("rif", "h8 h9 j10 white g9 a1 a2 a2 b5", "000110011", 0),
        ("rif", "h8 h9 j10 black g9 a1 a2 a2 b5", "000101100", 1),
        ("soosyrv8", "h8 h9 j10 white g9 2 black a1 a2 a1 b5", "00011100011", 0),
        ("soosyrv8", "h8 h9 j10 white g9 1 white a1 a1 b5", "0001110100", 1),
        ("soosyrv8", "h8 h9 j10 black g9 1 white a1 a1 b5", "0001001011", 0),
        ("taraguchi10", "h8 white h9 black j10 white g9 black d4 white b5", "01100110011", 0),
        ("taraguchi10", "h8 black h9 white j10 black g9 white d4 black b5", "01010101010", 1),
        ("taraguchi10", f"h8 white h9 black j10 white g9 ten {TEN_OFFERS} a3 b5", None, 0),
        ("pro", "h8 a1 h11", "010", 0),
        ("long_pro", "h8 a1 h12", "010", 0),
    ],
)
def test_who_acts_and_who_ends_with_black(opening_rule, words, actors, black):
    game, acted = played(opening_rule, words)
    assert acted == (actors or "01100110" + "0" * 10 + "11")
    assert (game.phase, game.offers) == ("play", [])
    assert game.infos[f"player_{black}"]["color"] == "black"
    assert game.infos[game.agent_selection]["color"] == game.board.to_move


@pytest.mark.parametrize(
    ("opening_rule", "words", "expected"),
    [
        ("rif", "", {"h8"}),
        ("rif", "h8", within(1)),
        ("rif", "h8 h9", within(2)),
        ("rif", "h8 h9 j10", {"black", "white"}),
        ("rif", "h8 h9 j10 white", within(7)),
        ("rif", "h8 h9 j10 white g9 a1 o15", {"a1", "o15"}),
        ("soosyrv8", "h8 h9 j10 white g9", set("12345678")),
        ("taraguchi10", "h8 white h9 black j10 white", within(3)),
        ("taraguchi10", "h8 white h9 black j10 white g9", {"black", "white", "ten"}),
        ("taraguchi10", "h8 white h9 black j10 white g9 white", within(4)),
        ("pro", "h8", within(7)),
        ("pro", "h8 a1", within(7) - within(2)),
        ("long_pro", "h8 a1", within(7) - within(3)),
    ],
)
def test_what_is_allowed(opening_rule, words, expected):
    game, _ = played(opening_rule, words)
    assert allowed(game) == expected - set(game.board.moves)


@pytest.mark.parametrize(
    ("stones", "equivalent", "different"),
    [
        ("h8 h9 h7 h6", "g8 i8 g7 i7", "g8 g9"),
        ("h8 h9 h6 h10", "g7 i7", "g7 g9"),
        ("h8 i9 g7 f6", "g8 h7", "g8 g9"),
        ("h8 h9 i9 i8", "g7 j10", "g7 g10"),
        ("h8 h9 j10 g9", "g7", "g7 i7"),
    ],
)
def test_the_table_of_equivalent_offers(stones, equivalent, different):
    *basic, fourth = stones.split()
    opening, (one, other) = f"{' '.join(basic)} white {fourth}", different.split()
    for offer in equivalent.split():
        assert not allowed(played("rif", f"{opening} {offer}")[0]) & set(equivalent.split())
    assert other in allowed(played("rif", f"{opening} {one}")[0])


def images(stones, point):
    """Where the maps `x -> Ax + t` that keep both colours take `point`, by their definition."""
    places = np.array([divmod(action, 15) for action in [*stones, point]])
    for signs, order in itertools.product(np.ndindex(2, 2), [[0, 1], [1, 0]]):
        turned = places[:, order] * (1 - 2 * np.array(signs))
        moved = turned + (places[:4].sum(0) - turned[:4].sum(0)) / 4
        sets = [{*map(tuple, side[first:4:2])} for side in (places, moved) for first in (0, 1)]
        if sets[:2] == sets[2:] and far(*moved[4]) <= 7:
            yield BOARD.name(int(moved[4] @ [15, 1]))


def test_offers_are_masked_as_the_definition_says():
    rng, symmetric = np.random.default_rng(0), 0
    for _ in range(250):
        game, _ = played("rif", "")
        for reach in (0, 1, 2, 0, rng.choice([2, 2, 7]), 7):
            before = allowed(game)
            word = "white" if "white" in before else rng.choice(sorted(before & within(reach)))
            game.step(CHOICES.get(word) or BOARD.action(word))
        masked = set(images(map(BOARD.action, game.board.moves), BOARD.action(word)))
        assert before - allowed(game) == masked
        symmetric += len(masked) > 1
    assert symmetric > 10


def test_the_observation_shows_the_phase_and_the_offers():
    game, _ = played("soosyrv8", "h8 h9 j10 white g9 6 black a1")
    planes = dict(zip(game.plane_names, game.observe("player_0")["observation"], strict=True))
    assert (game.phase, game.offers) == ("offer", ["a1"])
    assert np.flatnonzero(planes["offered"]).tolist() == [BOARD.action("a1")]
    lit = [name for name in game.plane_names[5:] if planes[name].all()]
    assert lit == ["phase_offer", "offers_left_1", "offers_left_4"]
    copy = pickle.loads(pickle.dumps(game.unwrapped))
    np.testing.assert_equal(copy.observe("player_0"), game.observe("player_0"))


@pytest.mark.parametrize(
    ("opening_rule", "words", "message"),
    [
        ("rif", "h9", "h9 is not the centre"),
        ("pro", "h8 a1 h10", "h10 is not outside the central 5x5"),
        ("rif", "h8 h9 h7 white h6 g8 i7", "equivalent"),
        ("rif", "h8 h9 h7 white h6 g8 g9 a1", "a1 is not on offer"),
        ("soosyrv8", "h8 h9 h7 white h6 g8", "number of offers from 1 to 8"),
    ],
)
def test_a_refusal_says_why(opening_rule, words, message):
    with pytest.raises(gk.IllegalMoveError, match=message):
        played(opening_rule, words)


def test_a_rule_that_counts_from_the_centre_needs_one():
    with pytest.raises(ValueError, match="odd size of at least 7, not 8"):
        env("renju", 8, opening_rule="rif")
    with pytest.raises(ValueError, match="soosyrv8"):
        env("renju", opening_rule="soosyrv")


@pytest.mark.parametrize("seat", ["player_0", "player_1"])
@pytest.mark.parametrize("opening_rule", OPENING_RULES)
def test_the_engine_takes_either_seat_and_beats_random_play(opening_rule, seat):
    game, rng = played(opening_rule, "")[0], np.random.default_rng(0)
    while not game.board.is_over:
        legal = np.flatnonzero(game.observe(game.agent_selection)["action_mask"])
        is_engine = game.agent_selection == seat
        game.step(game.engine_action(gk.agents.Engine(300)) if is_engine else rng.choice(legal))
    assert game.rewards[seat] == 1
