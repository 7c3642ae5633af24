"""Each architecture of each kind, bare and behind a bus, through cocotb on Icarus as users run it.

Most other tests simulate on a plain bench, which starts far sooner.
"""

import pytest

import hwnet
from hwnet.rtl.architectures import ARCHITECTURES
from hwnet.verification.campaign import SIMULATORS

COMMITTEE = "../tests/fixtures/version-2-committee.sllp"
BUS = {"bus": "axi-lite"}
CORES = [
    ("shapes.cxt", "comb", {}),
    ("animals.rules", "comb", BUS),
    ("animals.rules", "pipelined", {"tlast": True, "tid": 2}),
    ("shapes.cxt", "pipelined", BUS),
    ("shapes.cxt", "tied", {"loadable": True, "reset": "async-low"}),
    ("animals.rules", "tied", BUS),
    ("animals.rules", "scan", {"lanes": 2}),
    ("shapes.cxt", "scan", BUS | {"loadable": True}),
    ("animals.rules", "recurrent", {"reset": "sync-low"}),
    ("shapes.cxt", "recurrent", BUS),
    ("interlock.logic", "comb", {}),
    ("firewall.csv", "comb", BUS | {"reset": "async-high"}),
    ("firewall.csv", "pipelined", {}),
    ("interlock.logic", "pipelined", BUS),
    (COMMITTEE, "comb", {}),
    ("pumps.sllp", "comb", BUS),
    ("pumps.sllp", "pipelined", {}),
    (COMMITTEE, "pipelined", BUS),
    ("pumps.sllp", "serial", {"tlast": True, "reset": "async-high"}),
    ("pumps.sllp", "serial", BUS),
]


@pytest.mark.cocotb
@pytest.mark.parametrize(("source", "arch", "options"), CORES, ids=str)
def test_it_passes(build, examples, monkeypatch, source, arch, options):
    icarus, jobs = SIMULATORS["icarus"], []

    def watched(job, update):
        jobs.append(job)
        return icarus.bench(job, update)

    assert icarus.bench.__name__ == "through_cocotb"
    monkeypatch.setitem(SIMULATORS, "icarus", icarus._replace(bench=watched))
    folder = build(examples / source, arch=arch, first_match=source.endswith(".csv"), **options)
    assert hwnet.verify(folder, vectors=20).verdict == "pass"
    assert {bool(job.manifest.bus) for job in jobs} == {False, "bus" in options}


@pytest.mark.parametrize(
    "sources",
    [
        ("animals.rules", "shapes.cxt"),
        ("interlock.logic", "firewall.csv"),
        (COMMITTEE, "pumps.sllp"),
    ],
)
def test_what_is_not_listed_does_not_exist(build, examples, sources):
    listed = {(arch, "bus" in options) for source, arch, options in CORES if source in sources}
    for arch in ARCHITECTURES:
        if not {(arch, False), (arch, True)} <= listed:
            with pytest.raises(hwnet.InputError, match=arch):
                build(examples / sources[0], arch=arch)
