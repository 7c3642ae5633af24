"""What the benchmarks run on."""

import os
from pathlib import Path

import numpy as np

import hwnet

DATA = Path(os.environ.get("HWNET_DATA", "../shared/data"))
NO_DATA = "the public data sets are absent; point HWNET_DATA at them"


def random_context(objects: int, attributes: int, density: float = 0.1) -> hwnet.Context:
    return hwnet.Context(np.random.default_rng(0).random((objects, attributes)) < density)


def shared_filter(name: str) -> str:
    """The text of acl1 or fw1, with the codes of its words."""
    text = (DATA / "decisions" / f"{name}.csv").read_text("utf-8")
    return text.replace("action:out", "action:out:permit=0|deny=1", 1)
