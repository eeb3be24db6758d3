"""Turn game records into another format, or into a dataset."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

import gomokit as gk
from gomokit._cli import options as common
from gomokit._support.files import holds_shards, is_folder


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("source", help="a record file, a zip, or a folder of records or a dataset")
    parser.add_argument("target", help="a .sgf, .psq, .zip or .txt file, or a dataset's new folder")
    parser.add_argument("--label", action="store_true", help="let the engine label the dataset")
    parser.add_argument("--encoding", help="that of the records (default: detected)")
    parser.add_argument("--keep-going", action="store_true", help="report bad records, and go on")
    parser.add_argument(
        "--variations", action="store_true", help="give a dataset every line of an SGF tree"
    )
    common.add_force(parser)
    common.add_game(parser, rule=None)
    common.add_budget(parser)
    common.add_batch(parser)


def run(options: Namespace) -> None:
    common.check_output(options.target, options, [options.source])
    skipped = []

    def skip(error: gk.RecordError) -> None:
        skipped.append(str(error))
        print(f"skipped {error}", file=sys.stderr)

    on_error, source = skip if options.keep_going else None, options.source
    reading = {"size": options.size, "rule": options.rule, "encoding": options.encoding}
    if options.variations:
        if holds_shards(source):
            raise ValueError(f"--variations is for records, and {source} is a dataset")
        if is_folder(options.target):  # A record file gets every line anyway.
            source = gk.read_games(source, **reading, on_error=on_error, variations=True)
            reading = {}
    is_labelled = options.label or (options.nodes, options.seconds) != (None, None)
    result = gk.convert(
        source,
        options.target,
        label=gk.agents.Engine(options.nodes, options.seconds) if is_labelled else None,
        **reading,
        on_error=on_error,
        threads=options.threads,
        progress=common.shows_progress(options),
    )
    if isinstance(result, int):
        facts, text = (
            {"path": options.target, "games": result},
            f"{options.target}: {result:,} games",
        )
    else:
        facts, text = common.dataset_report(result, options.target)
    common.report(options, {**facts, "skipped": skipped}, text)
