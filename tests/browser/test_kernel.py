"""What a notebook shows when its kernel is busy, interrupted or gone, and when it is passed on."""

import json
import re

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

CAPTION = "<b>A caption</b>"
CELLS = {
    "game": "gk.play(size=9, opponent=None)",
    "record": "gk.play(Game('three_in_a_row', 3, 'b2 b3 a1'))",
    "picture": f"gk.Board('h8').show(line='i9', caption={CAPTION!r})",
    "busy": """
import pathlib, time

print("busy")
while not pathlib.Path("free").exists():
    time.sleep(0.05)
pathlib.Path("free").unlink()
""",
    "generate": "gk.generate('data', games=1_000_000, size=9, threads=1)",
}
RUN_AGAIN = "Run the cell again"


@pytest.fixture(scope="module")
def notebook(open_notebook):
    return open_notebook("kernel", CELLS)


def played(notebook):
    """The outputs of a game after two moves, and of a record that was wound back to its first."""
    game, record = notebook.run("game"), notebook.run("record")
    expect(record.get_by_role("status")).to_contain_text("Move 3 of 3")
    expect(game.locator(".stone")).to_have_count(0)
    for stones, point in enumerate(["e5", "f6"], 1):
        game.locator(f"[data-point={point}]").click()
        expect(game.locator(".stone")).to_have_count(stones)
    record.get_by_role("slider").fill("1")
    expect(record.locator(".stone")).to_have_count(1)
    return game, record


def test_clicks_on_a_busy_kernel_play_one_move(notebook):
    game, record = played(notebook)
    expect(notebook.run("busy")).to_contain_text("busy")
    for point in ["a1", "a2", "a3", "a4"]:
        game.locator(f"[data-point={point}]").click()
    record.get_by_role("slider").fill("2")
    for output in (game, record):
        expect(output.get_by_role("status")).to_contain_text("Waiting for the kernel")
    notebook.path.with_name("free").touch()
    expect(game.get_by_role("status")).to_have_text("White to move")
    expect(record.get_by_role("slider")).to_have_value("2")
    game.locator("[data-point=a1]").click()
    expect(game.get_by_role("alert")).to_have_text("a1 is already occupied")
    expect(game.locator(".stone")).to_have_count(3)


def test_a_kernel_with_subshells_plays_while_a_cell_runs(open_notebook):
    notebook = open_notebook("subshells", CELLS, subshells=True)
    game, _ = played(notebook)
    expect(notebook.run("busy")).to_contain_text("busy")
    game.locator("[data-point=a1]").click()
    expect(game.locator(".stone")).to_have_count(3)
    notebook.path.with_name("free").touch()


def test_a_kernel_that_was_shut_down_is_noticed_without_a_click(open_notebook):
    notebook = open_notebook("shut", CELLS)
    outputs = played(notebook)
    notebook.shut_down()
    for output in outputs:
        expect(output.get_by_role("status")).to_contain_text(RUN_AGAIN)


def test_the_saved_picture_follows_the_board_after_a_reload(open_notebook):
    def saved_stones():
        notebook.save()
        outputs = nbformat.read(notebook.path, as_version=4).cells[0].outputs
        return outputs[-1].data["image/svg+xml"].count('class="stone')

    notebook = open_notebook("reloaded", CELLS)
    game, _ = played(notebook)
    assert saved_stones() == 2
    game.locator("[data-point=a1]").click()
    expect(game.locator(".stone")).to_have_count(3)
    notebook.open()
    expect(game.locator(".gomokit .stone")).to_have_count(3)
    assert saved_stones() == 3
    game.locator("[data-point=a2]").click()
    expect(game.locator(".gomokit .stone")).to_have_count(4)
    assert saved_stones() == 4
    expect(game.locator("img")).to_be_hidden()


def test_a_progress_bar_is_no_error(notebook):
    output = notebook.run("generate")
    expect(output).to_contain_text(re.compile(r"[1-9]\d*/1000000"))
    expect(output.locator("[data-mime-type$='stderr']")).to_have_count(0)
    notebook.interrupt()
    expect(output).to_contain_text(re.compile(r"KeyboardInterrupt: [\d,]+ games are kept in data"))


def test_a_restart_is_announced_and_a_saved_notebook_keeps_its_positions(notebook, open_notebook):
    game, record = played(notebook)
    expect(notebook.run("picture").locator("img")).to_be_visible()
    notebook.restart()
    for output in (game, record):
        expect(output.get_by_role("status")).to_contain_text(RUN_AGAIN)
    expect(game.get_by_role("button", name="Restart")).to_be_disabled()
    expect(record.get_by_role("slider")).to_be_disabled()

    notebook.save()
    notebook.open()
    expect(game.locator("img")).to_be_visible()
    expect(game.get_by_text(RUN_AGAIN)).to_be_visible()
    expect(record.get_by_text("Move 1 of 3: b2")).to_be_visible()
    expect(game.get_by_text("model not found")).to_have_count(1)
    expect(game.get_by_text("model not found")).to_be_hidden()
    saved = nbformat.read(notebook.path, as_version=4)
    assert saved.cells[0].outputs[-1].data["image/svg+xml"].count('class="stone') == 2

    exported, _ = HTMLExporter(template_name="basic").from_notebook_node(saved)
    assert exported.count('alt="The board"') == 2
    assert "Move 1 of 3: b2" in exported

    # A notebook that was changed elsewhere is no longer trusted.
    saved.cells[0].source += "\n"
    notebook.path.with_name("foreign.ipynb").write_text(json.dumps(saved))
    outputs = open_notebook("foreign").page.locator(".jp-Cell-outputArea")
    expect(outputs.nth(0).locator("img")).to_have_js_property("naturalWidth", 336)
    expect(outputs.nth(2)).to_contain_text("[X]")
    expect(outputs.nth(2)).to_contain_text(f"line: i9\n{CAPTION}")
