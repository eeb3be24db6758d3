"""Training data: generating it, storing it, and streaming it as batches."""

from gomokit.data._batches import Batch
from gomokit.data._convert import convert
from gomokit.data._dataset import Dataset
from gomokit.data._generate import generate
from gomokit.data._shard import DatasetError

__all__ = ["Batch", "Dataset", "DatasetError", "convert", "generate"]
