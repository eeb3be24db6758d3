"""Describe a dataset: its results, its games' lengths, and its repeated and proven positions."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import gomokit as gk
from gomokit._cli import options as common


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="the dataset's folder")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: Namespace) -> None:
    common.report(options, *common.dataset_report(gk.Dataset(options.path), options.path))
