"""`convert --cause-effect`."""

import itertools

import openpyxl
import pytest

import hwnet

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.HwnetWarning")

PLAIN = "Cause,valve,horn\ndoor,X,\nfire,X,X\n"
PLANT = """Unit 10 trips,,,,,,
Rev,1,,,,,
,,,Action,Close inlet,Sound,
No.,Tag,Description,Condition,XV-101,horn,Notes
1,ZS-100,Door open,,X,,
,Vessel 2,,,,,
2,PT-101,Pressure high,pressure:u8 ≥ 80,x,●,see 4.2
3,LT-102,Level low,< 10,-,X,
4,XS-1,Both,ZS-100 AND NOT bypass,,X,
Legend: X = trip
"""


@pytest.fixture
def convert(saved, tmp_path):
    def convert(text):
        hwnet.convert(saved("matrix.csv", text), tmp_path / "trips.logic", cause_effect=True)
        return hwnet.read(tmp_path / "trips.logic")

    return convert


def test_a_plants_matrix_is_a_readable_program_that_is_proved(convert, tmp_path):
    with pytest.warns(hwnet.HwnetWarning, match='matrix.csv:8: "LT-102" has no type.*s32'):
        program = convert(PLANT)
    assert "# Unit 10 trips\n" in program.text
    assert 'output "XV-101"  # Close inlet\n' in program.text
    assert 'pressure >= 80 -> "XV-101", horn  # 2; PT-101; Pressure high; see 4.2\n' in program.text
    for door, pressure, level, bypass in itertools.product((0, 1), (79, 80), (-1, 9, 10), (0, 1)):
        query = {"ZS-100": door, "pressure": pressure, "LT-102": level, "bypass": bypass}
        assert hwnet.run(program, query).outputs == {
            "XV-101": door or pressure == 80,
            "horn": pressure == 80 or level < 10 or door > bypass,
        }
    assert hwnet.prove(hwnet.build(program, tmp_path / "out", verify=False).path)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t").replace("\n", "\r\n\r\n"),
        PLAIN.replace("Cause", ""),
        PLAIN.replace("Cause", "Ursache").replace("X,\n", "X\n"),
        "Trips, unit 10\n\n" + PLAIN.replace("Cause", "Cause \\ Effect"),
        "Trips\nRev,1\n" + PLAIN.replace("X,\n", "1,0\n").replace("X", "1"),
        PLAIN.replace("X,\n", "Y,N\n").replace("X", "y"),
        PLAIN.replace("X,\n", "TRUE,FALSE\n").replace("X", " ✓ "),
        ",Cause,valve,horn,\n,door,X,–,\n,fire,X,X,\n,,,,\n",
        "#,Cause,Tag,valve,horn,who:note\n1,Door open,door,X,,me\n2,Fire,fire,X,X,X\n",
        "valve,horn,Cause\nX,,door\nX,X,fire\n",
        "Tag,Cause,valve,horn\nZS-1,door,X,\nBS-2,fire,X,X\n",
        ",Action,Shut,Sound\n,Tag,valve,horn\nTag,Service,,\ndoor,Hall,X,\nfire,Hall,X,X\n",
        "Cause,valve,horn\ndoor,X,\nfire,,X\nhorn,X,\n",
    ],
)
def test_matrices_as_people_keep_them(convert, text):
    expected = "input door, fire\noutput valve, horn\ndoor or fire -> valve\nfire -> horn"
    assert hwnet.diff(convert(text), hwnet.parse_logic(expected))


def test_a_workbook_with_merged_titles_and_a_fault_in_its_cell(tmp_path, cli):
    book = openpyxl.Workbook()
    rows = [["Trips"], ["CAUSE", None, "EFFECT"], ["Tag", "Description", "valve", "horn"]]
    rows += [["Hall 1"], ["door", "Door open", "X"], ["fire", "Fire", True, 1]]
    for row in [[], *rows]:
        book.active.append([None, *row])
    for merge in ("B2:E2", "B3:C3", "D3:E3", "B5:E5"):
        book.active.merge_cells(merge)
    book.save(path := tmp_path / "matrix.xlsx")
    out = tmp_path / "trips.logic"
    assert cli("convert", path, out, "--cause-effect").status == 0
    assert hwnet.run(out, ["door"]).outputs == {"valve": 1, "horn": 0}
    assert hwnet.run(out, ["fire"]).outputs == {"valve": 1, "horn": 1}
    written, book.active["E6"] = out.read_text(), "R"
    book.save(path)
    assert "matrix.xlsx:6:5: 'R', where 'door'" in cli("convert", path, out, "--cause-effect").err
    assert out.read_text() == written


def test_a_users_text_stays_text(convert):
    names = ["Pump #2 not running", 'a "b" c\\', "input", "Loss of air (main)", "x; y: z"]
    rows = "".join('"{}","one\nnever true",X\n'.format(name.replace('"', '""')) for name in names)
    program = convert(f'"Title\ninput z"\nCause,Description,"a -> b # c"\n{rows}')
    assert [variable.name for variable in program.inputs] == names
    assert [variable.name for variable in program.outputs] == ["a -> b # c"]
    assert not program.properties


@pytest.mark.parametrize("mark", "X1")
def test_a_cause_or_effect_may_be_called_like_a_heading(convert, mark):
    program = convert(f"Cause,y,signal\nname,{mark},\nfire,,{mark}\n")
    assert hwnet.run(program, ["fire"]).outputs == {"y": 0, "signal": 1}
    assert hwnet.run(program, ["name"]).outputs == {"y": 1, "signal": 0}


def test_spare_causes_and_effects_keep_their_ports(convert):
    with pytest.warns(hwnet.HwnetWarning, match="no cause trips horn"):
        program = convert("Cause,valve,horn\ndoor,X,\nspare,,\n")
    assert hwnet.run(program, ["door", "spare"]).outputs == {"valve": 1, "horn": 0}


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (PLAIN + "gas,?,X\n", (4, 2), "unknown mark"),
        (PLAIN + "gas,X,N\n", (4, 3), "unknown mark"),
        ("Cause,valve,horn\ndoor,close,X\n", (2, 2), "unknown mark"),
        (",valve\ndoor,Q\nfire,X\n", (2, 2), "unknown mark"),
        (PLAIN + ",X,\n", (4, 1), "no cause"),
        (PLAIN + "gas,X,,X\n", (1, 4), "a name of its own"),
        (PLAIN.replace("horn", "valve"), (1, 3), "second effect"),
        (PLAIN + "p > 80 bar,X,\n", (4, 1), "no units"),
        (PLAIN + "p > 1 # or q,X,\n", (4, 1), "cannot read"),
        (PLAIN + "door_open and and b,X,\n", (4, 1), "cannot read"),
        (PLAIN + "p:u8 > 300,X,\n", (4, 1), "same for every input"),
        (PLAIN + "p:u8 > 3,X,\np:u9 < 2,,X\n", (5, 1), "two types"),
        (PLAIN + "p > 2.55,X,\n", (4, 1), r"width and scale, as in p:u12\*0.01"),
        (PLAIN + "mode = idle,X,\n", (4, 1), "numbers or words"),
        (PLAIN + "horn,,X\n", (4, 1), "depends on itself"),
        ("Tag,Set point,valve,horn\nPT-1,80,X,\nPT-1,10,,X\n", (3, 1), "another cause in line 2"),
        ("Cause,valve\ndoor,\n", (None, None), "no cell has a mark"),
    ],
)
def test_a_fault_is_refused_with_its_cell(convert, tmp_path, text, place, cause):
    with pytest.raises(hwnet.InputError, match=f"matrix.csv.*{cause}") as caught:
        convert(text)
    assert (caught.value.line, caught.value.column) == place
    assert not (tmp_path / "trips.logic").exists()
