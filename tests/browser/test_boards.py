"""Plays and studies games by mouse and keyboard."""

import re

import pytest
from playwright.sync_api import Locator, expect

NAME = "<img src=x onerror=alert(1)> $x$"
CELLS = {
    "picture": "gk.Board('h8 i9')",
    "people": "gk.play(rule='renju', size=9, opponent=None)",
    "keys": "gk.play(rule='three_in_a_row', opponent=None)",
    "redrawn": "gk.play(rule='three_in_a_row', opponent=None)",
    "agent": """
import pathlib, time

def patient(board):
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
    return board.legal_actions()[0]

gk.play(size=7, opponent=patient)
""",
    "failing": f"""
def failing(board):
    raise RuntimeError({NAME!r})

gk.play(size=5, opponent=failing)
""",
    "record": f"""
moves = "a1 a2 b1 b2 c1 c2 d1 d2 e1".split()
gk.play(Game("freestyle", 7, moves, "black", {{"black": {NAME!r}}}, comments={{9: {NAME!r}}}))
""",
    "analysis": "gk.play(Game('three_in_a_row', 3, 'b2 b3 a1 c3 a3 a2 c1', 'black'))",
    "foul": "gk.play(Game('renju', 9, 'c4 a1 d4 a3 e5 a5 e3 g1 e4', 'white'))",
    "hint": "gk.play(gk.Board('c4 a1 d4 a3 e5 a5 e3 g1', 'renju', 9), opponent=None)",
    "book": f"""
book = gk.GameTree("renju", 9)
book.add("e5").add("e6").add("f7")
book["e5"].add("f6").add("f4").add("a1")
book["e5"].labels = {{"e6": "A", "f6": {NAME!r}}}
book["e5 f6"].comment = {NAME!r}
gk.play(book)
""",
    "save": """
gk.write_games("book.sgf", book)
print([" ".join(game.moves) for game in gk.read_games("book.sgf", variations=True)])
book["e5"]
""",
    "connect6": "gk.play(rule='connect6', opponent=None)",
    "large": "gk.play(Game('freestyle', 20, 'k10 l11', meta={'black': 'One', 'white': 'Two'}))",
}


@pytest.fixture(scope="module")
def notebook(open_notebook):
    return open_notebook("boards", CELLS)


def click(output, moves):
    for point in moves.split():
        output.locator(f"[data-point={point}]").click()


def play(output, moves):
    for point in moves.split():
        click(output, point)
        expect(output.locator(f"[data-point={point}]")).to_contain_text("stone")


def button(output, name):
    return output.get_by_role("button", name=name, exact=True)


def test_a_bare_board_displays_itself(notebook):
    expect(notebook.run("picture").locator("img")).to_have_js_property("naturalWidth", 528)


def test_two_people_play_renju_to_the_end(notebook):
    game = notebook.run("people")
    status, notice, stones = map(game.locator, [".gomokit-status", ".gomokit-notice", ".stone"])
    expect(button(game, "Undo")).to_be_disabled()
    expect(game.locator("img")).to_be_hidden()
    play(game, "c4 a1 d4 a3 e5 a5 e3 g1")
    click(game, "e4")
    expect(notice).to_have_text("e4 is forbidden for black: double three")
    expect(game.locator(".gomokit-reason")).to_contain_text("c4 d4 e4")
    expect(game.locator(".cause")).to_have_count(4)
    expect(game.locator(".forbidden")).to_have_count(1)
    play(game, "i9 a2 i7")
    button(game, "Hint").click()
    expect(game.locator(".gomokit-reason")).to_contain_text("Hint: a4")
    expect(game.locator(".better")).to_have_count(1)
    play(game, "a4")
    expect(status).to_have_text("White wins")
    expect(game.locator(".winning")).to_have_count(5)
    expect(button(game, "Hint")).to_be_disabled()
    click(game, "f8")
    expect(notice).to_contain_text("the game is over")
    expect(stones).to_have_count(12)
    button(game, "Undo").click()
    expect(status).to_have_text("White to move")
    expect(stones).to_have_count(11)
    button(game, "Restart").click()
    expect(stones).to_have_count(0)


def test_a_press_counts_though_the_board_is_redrawn_under_it(notebook):
    game, mouse = notebook.run("redrawn"), notebook.page.mouse
    play(game, "b2")
    game.locator("[data-point=a1]").hover()
    mouse.down()
    button(game, "Restart").dispatch_event("click")
    expect(game.locator(".stone")).to_have_count(0)
    mouse.up()
    expect(game.locator("[data-point=a1]")).to_have_text("a1: black stone")


def test_the_keyboard_plays(notebook):
    game, keyboard = notebook.run("keys"), notebook.page.keyboard
    play(game, "b2")
    for key in ["ArrowUp", "ArrowUp", "ArrowLeft", "Enter"]:
        keyboard.press(key)
    expect(game.locator(".gomokit-help")).to_be_visible()
    expect(game.locator(".gomokit-cursor")).to_have_text("a3: white stone")
    keyboard.press("ArrowDown")
    keyboard.press("Space")
    expect(game.locator(".gomokit-cursor")).to_have_text("a2: black stone")
    keyboard.press("Backspace")
    expect(game.locator(".stone")).to_have_count(2)
    expect(game.get_by_role("application")).to_be_focused()


def test_a_click_while_the_opponent_thinks_is_dropped(notebook):
    game = notebook.run("agent")
    click(game, "d4")
    expect(game.get_by_role("status")).to_have_text("White is thinking…")
    click(game, "e4")
    notebook.path.with_name("go").touch()
    expect(game.get_by_role("status")).to_have_text("Black (you) to move")
    click(game, "d4")
    expect(game.get_by_role("alert")).to_have_text("d4 is already occupied")
    expect(game.locator(".stone")).to_have_count(2)


def test_an_opponents_error_is_shown_as_text(notebook):
    game = notebook.run("failing")
    click(game, "c3")
    expect(game.get_by_role("alert")).to_contain_text(f"RuntimeError: {NAME}")
    button(game, "Undo").click()
    expect(game.locator(".stone")).to_have_count(0)


def test_a_slider_steps_through_a_record(notebook):
    game = notebook.run("record")
    expect(game.get_by_role("status")).to_have_text("Move 9 of 9: e1. Black wins")
    expect(game.locator(".gomokit-comment")).to_have_text(NAME)
    expect(game.locator(".caption").first).to_contain_text("Black: <img")
    expect(game.locator("img[src=x]")).to_have_count(0)
    game.get_by_role("slider").fill("3")
    expect(game.locator(".stone")).to_have_count(3)
    expect(game.locator(".gomokit-comment")).to_have_text("")
    button(game, "Next").click()
    expect(game.locator(".stone")).to_have_count(4)
    game.get_by_role("slider").press("ArrowRight")
    expect(game.locator(".stone")).to_have_count(5)
    game.get_by_role("slider").press("Home")
    expect(game.get_by_role("status")).to_have_text("Move 0 of 9")
    expect(button(game, "Back")).to_be_disabled()


def test_a_mistake_is_found_on_the_curve_and_another_move_is_tried(notebook):
    game = notebook.run("analysis")
    status = game.get_by_role("status")
    expect(game.locator(".mistake")).to_have_count(1)
    expect(game.locator(".reviewing")).to_have_count(0)
    game.locator("[data-ply='2']").click()
    expect(status).to_have_text("Move 2 of 7: b3")
    expect(game.locator(".gomokit-verdict")).to_contain_text("b3 loses the game")
    expect(game.locator(".better")).to_have_count(1)
    expect(game.locator("caption")).to_contain_text("Black wins in 3 turns")
    expect(game.locator(".ghost-number").first).to_have_text("3")
    button(game, "Back").click()
    expect(status).to_have_text("Move 1 of 7: b2")
    play(game, "c1 a1")
    expect(status).to_have_text("Trying c1 a1 after move 1")
    expect(game.locator("caption")).to_contain_text("White to move. A proven draw")
    button(game, "Return to the game").click()
    expect(game.locator(".stone")).to_have_count(1)
    expect(game.locator(".gomokit-controls")).to_have_css("opacity", "1")
    button(game, "Next mistake").click()
    expect(status).to_have_text("Move 2 of 7: b3")


def test_the_green_frame_replaces_the_mistake_and_a_tried_win_is_named(notebook):
    game = notebook.run("analysis")
    status = game.get_by_role("status")
    expect(game.locator(".mistake")).to_have_count(1)
    expect(game.locator(".reviewing")).to_have_count(0)
    button(game, "Next mistake").click()
    expect(status).to_have_text("Move 2 of 7: b3")
    game.locator(".better").click(force=True)
    expect(status).to_have_text(re.compile(r"Trying [ac][13] after move 1"))
    expect(game.locator(".stone.white")).to_have_count(1)
    game.get_by_role("slider").fill("2")
    play(game, "a2 a1 c2")
    expect(status).to_have_text("Trying a2 a1 c2 after move 2. Black wins")


def test_a_foul_is_the_losing_move(notebook):
    game = notebook.run("foul")
    expect(game.get_by_role("status")).to_have_text("Move 9 of 9: e4. White wins")
    expect(game.locator(".gomokit-verdict")).to_contain_text("e4 is forbidden and loses the game")
    expect(game.locator(".reviewing")).to_have_count(0)
    expect(game.locator("[data-ply='9']")).to_have_text("Move 9: -1.00 for Black")
    expect(game.locator(".mistake").last).to_have_attribute("cx", "390.0")
    expect(game.locator(".foul")).to_have_count(1)
    expect(game.locator("caption")).to_have_count(0)
    expect(game.locator(".caption")).to_have_text("Rule: Renju")


@pytest.mark.parametrize("moves", ["b2", "b2 a1"])
@pytest.mark.parametrize("press", [Locator.click, lambda undo: undo.press("Enter")])
def test_the_board_keeps_the_keys_after_undo(notebook, moves, press):
    game = notebook.run("keys")
    expect(game.locator(".stone")).to_have_count(0)
    play(game, moves)
    press(button(game, "Undo"))
    expect(game.locator(".stone")).to_have_count(len(moves.split()) - 1)
    notebook.page.keyboard.press("ArrowUp")
    expect(game.get_by_role("application")).to_be_focused()
    expect(game.locator(".gomokit-cursor")).to_have_text("b3" if moves == "b2" else "a2")


def test_a_hint_and_its_frame_go_together(notebook):
    game = notebook.run("hint")
    button(game, "Hint").click()
    expect(game.locator(".gomokit-reason")).to_contain_text("Hint")
    expect(game.locator(".better")).to_have_count(1)
    click(game, "e4")
    expect(game.get_by_role("alert")).to_contain_text("forbidden")
    expect(game.locator(".gomokit-reason")).not_to_contain_text("Hint")
    expect(game.locator(".better")).to_have_count(0)


def test_a_book_is_followed_and_saved_with_what_was_tried(notebook):
    game = notebook.run("book")
    status = game.get_by_role("status")
    expect(status).to_have_text("Move 0 of 3")
    play(game, "e5")
    expect(game.locator(".book-label")).to_have_text(["A", "<im…"])
    expect(game.locator(".letter")).to_have_text(["A", "B", "C"])
    expect(game.get_by_role("cell", name=NAME)).to_have_count(2)
    play(game, "f6")
    expect(status).to_have_text("Move 2 of 4: f6")
    expect(game.get_by_role("slider")).to_have_attribute("max", "4")
    expect(game.locator(".gomokit-comment")).to_have_text(NAME)
    play(game, "g5")
    expect(status).to_have_text("Trying g5 after move 2")
    saved = notebook.run("save")
    expect(saved).to_contain_text("['e5 e6 f7', 'e5 f6 f4 a1', 'e5 f6 g5']")
    expect(saved.get_by_role("cell", name=NAME)).to_have_count(2)
    expect(notebook.page.locator("img[src=x]")).to_have_count(0)


@pytest.mark.parametrize("name", ["connect6", "large"])
@pytest.mark.parametrize(("width", "height"), [(1280, 800), (1366, 650)])
def test_a_large_board_fits_a_small_window(notebook, name, width, height):
    notebook.page.set_viewport_size({"width": width, "height": height})
    game = notebook.run(name)
    expect(game.get_by_role("status")).to_contain_text("ove")
    game.locator(".gomokit").evaluate("node => node.scrollIntoView({block: 'center'})")
    for part in [".gomokit-board svg", ".gomokit-status", ".gomokit-controls"]:
        expect(game.locator(part)).to_be_in_viewport(ratio=0.99)
    assert game.locator(".gomokit-board").bounding_box()["width"] > 400
