"""What programs may rely on. The fixture is the released surface, and is never edited."""

import ast
import inspect
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import typer.main

import hwnet
from hwnet.api.building import Build
from hwnet.api.synthesising import Synthesis
from hwnet.cli.app import app
from hwnet.verification.verdict import Check, Proof, Verification
from scripts import api_reference

ROOT = Path(__file__).parent.parent
COMMANDS = typer.main.get_command(app).commands
MANUAL = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs/reference").glob("*.md"))
CHANGED = {
    "hwnet train --target = required",
    "hwnet attach --order = None",
    "attach keyword order = None",
    "hwnet attach --threshold = 0.5",  # None, which is 0.5, or 0 for logits
    *(f"{name} keyword threshold = 0.5" for name in ("attach", "repair", "Repairer")),
    "hwnet train --method = gradient",  # None, so that asking for gradient differs from silence
    "SLLPClassifier 0 method = 'gradient'",
    "hwnet build --emit = ",  # it may be repeated, and is None if absent
}


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))


def python_surface():
    for name in hwnet.__all__:
        member = getattr(hwnet, name)
        if isinstance(member, type) and issubclass(member, Exception):
            yield f"{name}({member.__base__.__name__})"
        else:
            yield name + signature(member) * (member is not hwnet.Classifier)
    for method in (
        hwnet.Context.from_table,
        hwnet.Classifier.from_boxes,
        hwnet.Classifier.from_trees,
    ):
        yield method.__qualname__ + signature(method)


def flags_of(command):
    return [flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"]


def command_surface():
    for name, command in COMMANDS.items():
        for parameter in command.params:
            if parameter.name == "verbose":  # every command has it, as a test below checks
                continue
            is_option = parameter.param_type_name == "option"
            spelling = " ".join(parameter.opts) if is_option else parameter.metavar
            default = "required" if parameter.required else parameter.default
            yield f"hwnet {name} {spelling} = {default}"


def promises(line):
    """Each parameter of a line, with its place if it can be passed by position."""
    if line.startswith("hwnet ") or "(" not in line:
        return {line}
    function = ast.parse(f"def f{line[line.index('(') :].partition(' -> ')[0]}: pass").body[0].args
    name, padding = line.partition("(")[0], [None] * (len(function.args) - len(function.defaults))
    places = [*range(len(function.args)), *["keyword"] * len(function.kwonlyargs)]
    defaults = padding + function.defaults + function.kw_defaults
    return {name} | {
        f"{name} {place} {parameter.arg} = {default and ast.unparse(default)}"
        for place, parameter, default in zip(
            places, function.args + function.kwonlyargs, defaults, strict=True
        )
    }


def test_what_was_released_is_still_there_but_for_the_changelogs_breaks():
    released = (ROOT / "tests/fixtures/public-surface.txt").read_text("utf-8").splitlines()
    now = set().union(*map(promises, [*python_surface(), *command_surface()]))
    assert set().union(*map(promises, released)) - now == CHANGED


def test_the_documented_members_exist():
    context = hwnet.Context([[1, 0]])
    lattice = hwnet.concept_lattice(context)
    rules, classifier = hwnet.Rules([("a", "b")]), hwnet.read(ROOT / "examples/pumps.sllp")
    instances = [
        context, context.closure([]), hwnet.compile(context), lattice, lattice.top, rules,
        rules.rules[0], classifier, classifier.decide([[0] * len(classifier.features)]),
        hwnet.SLLPClassifier(), hwnet.InputError("why"),
    ]  # fmt: skip
    owners = {type(instance).__name__: instance for instance in instances}
    owners |= {kind.__name__: kind for kind in (Build, Verification, Check, Proof, Synthesis)}
    assert owners.keys() == api_reference.PUBLIC_MEMBERS.keys()
    for name, members in api_reference.PUBLIC_MEMBERS.items():
        found = {*dir(owners[name]), *getattr(owners[name], "__dataclass_fields__", ())}
        assert set(members.split()) <= found, name


def test_the_api_reference_has_what_is_public_and_no_more():
    anchors = set(re.findall(r' id="([\w.]+)"', api_reference.html()))
    members = api_reference.PUBLIC_MEMBERS.items()
    assert {f"{name}.{member}" for name, listed in members for member in listed.split()} <= anchors
    assert set(hwnet.__all__) <= anchors
    assert not {"Context.mask_of", "Netlist.layers", "SLLPClassifier.set_score_request"} & anchors


@pytest.mark.parametrize("name", hwnet.__all__)
def test_a_docstrings_parameters_are_those_of_the_signature(name):
    member = getattr(hwnet, name)
    docstring = inspect.cleandoc(member.__doc__)
    if section := re.search(r"(?ms)^Parameters\n-+\n(.*?)(?=^[\w ]+\n-+$|\Z)", docstring):
        entries = re.findall(r"(?m)^([\w*][\w*, ]*?)(?: :.*)?$", section[1])
        listed = {word.strip("* ") for entry in entries for word in entry.split(",")}
        assert listed == set(inspect.signature(member).parameters)
        assert "\nExamples\n" in docstring


@pytest.mark.parametrize("name", hwnet.__all__)
def test_every_name_is_in_the_manual(name):
    assert re.search(rf"`{name}[`(]", (ROOT / "docs/reference/python.md").read_text("utf-8"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_in_the_manual(name):
    assert [flag for flag in flags_of(COMMANDS[name]) if not re.search(rf"{flag}\b", MANUAL)] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_with_real_flags(cli, name):
    example = re.search(rf"Example:\n(?:.+\n)*? +hwnet {name}\b(.*)", cli(name, "--help").out)
    assert set(re.findall(r" (-[\w-]+)", example[1])) <= set(flags_of(COMMANDS[name]))


def test_every_command_takes_verbose():
    assert all({"-v", "--verbose"} <= set(flags_of(command)) for command in COMMANDS.values())


def test_the_version_is_that_of_the_installed_package(cli):
    assert cli("--version").out == f"hwnet {hwnet.__version__}\n"
    assert hwnet.__version__ == metadata.version("hwnet")


def test_help_waits_for_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "hwnet", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "hwnet.cli.app" in imports and "numpy" not in imports
