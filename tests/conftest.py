import gc
import math
import os
import pickle
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

import hwnet
from hwnet.api import verifying
from hwnet.cli import display
from hwnet.cli.app import main
from hwnet.kinds.classifier import page as classifier_page
from hwnet.kinds.closure import page as closure_page
from hwnet.kinds.closure.page.diagram import Diagram
from hwnet.rtl.optimise import covering, planes, sharing
from hwnet.verification.campaign import PLAIN_ICARUS, SIMULATORS

ROOT = Path(__file__).parent.parent
# The folders and files whose tests get a figure of fault coverage from `verify`, as users do.
_RATED = {"tests", "examples", "page", "test_verify", "test_coverage", "test_committee_proofs"}

settings.register_profile(
    "hwnet",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    # Shrinking a failure that needs a simulator would outlast CI's time limit.
    phases=[Phase.explicit, Phase.generate] + [Phase.shrink] * (not os.environ.get("CI")),
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("hwnet")

# The imported libraries hold many objects, and the garbage collector's default pace spends a
# seventh of the tests' time on looking through them.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    gc.unfreeze()  # or pyslang reports its own types as leaked


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(os.environ.get("HWNET_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; point HWNET_DATA at them")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def brief(monkeypatch):
    """Short schedules of training, for tests that are not about accuracy."""
    from hwnet.kinds.classifier.training import gradient, voting

    monkeypatch.setattr(gradient, "_STEPS", 200)
    monkeypatch.setattr(gradient, "_POOL_ROWS", 1000)
    monkeypatch.setattr(gradient, "_PRUNINGS", 4)
    monkeypatch.setattr(voting, "_JUDGED_ROWS", 1)
    monkeypatch.setattr(voting, "_ROUNDS", 8)
    monkeypatch.setattr(voting, "BUDGETS", (50, 200))
    monkeypatch.setattr(voting, "_FEWEST_COPIES", 300)
    monkeypatch.setattr(voting, "_MOST_DISTILLED_CELLS", 0)


@pytest.fixture(autouse=True)
def plain_bench(request, monkeypatch):
    """cocotb takes a second to start, so `verify` runs through it only in tests marked `cocotb`."""
    if not request.node.get_closest_marker("cocotb"):
        monkeypatch.setitem(SIMULATORS, "icarus", PLAIN_ICARUS)


@pytest.fixture(autouse=True)
def pages_without_pictures(request, monkeypatch):
    """Pictures take two thirds of a small build, so only tests that are about pages draw them."""
    if request.path.parent.name not in ("page", "tests") and not request.node.get_closest_marker(
        "pictures"
    ):
        monkeypatch.setattr(closure_page, "diagram_of", lambda *_: Diagram())
        monkeypatch.setattr(classifier_page, "_boxes", lambda _: None)


@pytest.fixture(autouse=True)
def verification_without_fault_coverage(request, monkeypatch):
    """Rating the vectors can take far longer than running them, and changes no verdict."""
    if _RATED.isdisjoint({request.path.parent.name, request.path.stem}):
        unrated = verifying.THOROUGH._replace(rates_coverage=False)
        monkeypatch.setattr(verifying, "THOROUGH", unrated)


@pytest.fixture(autouse=True, scope="session")
def each_search_for_shared_gates_once():
    """The search is seeded, and many tests build the same few sources."""
    found = {}

    def remembered(*arguments):
        key = pickle.dumps((arguments, covering._WORK))
        if key not in found:
            found[key] = pickle.dumps(covering.fewest_luts(*arguments))
        return pickle.loads(found[key])

    with pytest.MonkeyPatch.context() as patch:
        for module in (planes, sharing):
            patch.setattr(module, "fewest_luts", remembered)
        yield


@pytest.fixture
def hasty_optimiser(monkeypatch):
    """Fewer rounds of search on large cores, for tests that are not about their area."""
    monkeypatch.setattr(covering, "_WORK", covering._WORK // 8)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `hwnet` command in this process, without lines of progress however slow it is."""
    monkeypatch.setattr(display, "SECONDS_TO_FIRST_LINE", math.inf)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def build(tmp_path):
    """Builds `core.v`, and then makes each edit, a pattern and its replacement, once in it."""

    def build(source, *edits, **options):
        folder = hwnet.build(source, tmp_path / "out", name="core", verify=False, **options).path
        text = (folder / "core.v").read_text()
        for pattern, replacement in edits:
            text, count = re.subn(pattern, replacement, text, count=1)
            assert count, f"{pattern} is not in the Verilog"
        (folder / "core.v").write_text(text)
        return folder

    return build


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, and gives the path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda name, content, **options: hwnet.read(saved(name, content), **options)


@pytest.fixture
def refusal(read):
    """The error that reading gives, which must be one line that names the file."""

    def refuse(name, content, **options):
        with pytest.raises(hwnet.InputError) as caught:
            read(name, content, **options)
        assert name in str(caught.value)
        assert "\n" not in str(caught.value)
        return caught.value

    return refuse
