"""The `.hwnet` file: a reproducible zip of `netlist.json` and raw little-endian arrays."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
from msgspec import convert, to_builtins
from numpy.typing import NDArray

from hwnet.base import limits
from hwnet.base.bits import Booleans, Integers
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike, read_bytes
from hwnet.base.quantiser import Quantiser
from hwnet.base.signature import Type
from hwnet.base.stepping import Stepping, state_width
from hwnet.netlist.layers import Layer
from hwnet.netlist.structure import Form, Structure
from hwnet.netlist.weights import BinaryMatrix, IntegerMatrix, Matrix

FORMAT = 3

_INDEX = "netlist.json"
_KINDS = {kind.__name__.lower(): kind for kind in get_args(Layer)}
# In format 1, a vector's name gave its form.
_FORMS_OF_FORMAT_1 = {"y": "row", "scores": "software", "conflict": "flag", "accepted": "flag"}

Loaded = TypeVar("Loaded", bound=Structure)


def netlist_bytes(netlist: Structure) -> bytes:
    writer = _Writer()
    layers = [writer.layer(layer) for layer in netlist.layers]
    index = {
        "format": FORMAT,
        "network": netlist.network,
        "hidden": netlist.hidden,
        "inputs": netlist.inputs,
        "outputs": netlist.outputs,
        "quantiser": netlist.quantiser.plain() if netlist.quantiser else None,
        "types": to_builtins(netlist.types),
        "forms": dict(netlist.forms),
        "matrices": [entry for _, entry in writer.matrices.values()],
        "layers": layers,
    }
    if netlist.stepping:
        index["stepping"] = to_builtins(netlist.stepping)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {_INDEX: json.dumps(index).encode(), **writer.members}.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, whatever the time
            entry.create_system = 3
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_netlist(path: PathLike, make: Callable[..., Loaded]) -> Loaded:
    content = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(content) as archive:
            limits.FILE_BYTES.check(sum(entry.file_size for entry in archive.infolist()))
            return _Reader(archive).netlist(make)
    except InputError as error:
        raise type(error)(error.cause, path) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        ArithmeticError,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"not a hwnet netlist, or a damaged one ({error})", path) from None


class _Writer:
    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}
        self.matrices: dict[Matrix, tuple[int, dict[str, object]]] = {}

    def layer(self, layer: Layer) -> dict[str, object]:
        entry: dict[str, object] = {"kind": type(layer).__name__.lower()}
        for field in fields(layer):
            value = getattr(layer, field.name)
            if field.name == "body":
                value = [self.layer(inner) for inner in value]
            elif isinstance(value, Matrix):
                value = self.matrix(value)
            elif isinstance(value, np.ndarray):
                value = self.array(value, "u1" if value.dtype == np.bool_ else "<i8")
            if field.name != "notes" and (field.name != "margin" or value):
                entry[field.name] = value
        return entry

    def matrix(self, matrix: Matrix) -> int:
        if matrix not in self.matrices:
            entry: dict[str, object] = {"rows": matrix.shape[0], "columns": matrix.shape[1]}
            if isinstance(matrix, BinaryMatrix):
                entry |= {"gain": matrix.gain, "bits": self.array(matrix.words, "<u8")}
            else:
                entry |= {"values": self.array(matrix.values, "i1")}
            self.matrices[matrix] = len(self.matrices), entry
        return self.matrices[matrix][0]

    def array(self, values: NDArray[np.generic], dtype: str) -> str:
        name = f"arrays/{len(self.members)}"
        self.members[name] = values.astype(dtype).tobytes()
        return name


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.matrices: list[Matrix] = []

    def netlist(self, make: Callable[..., Loaded]) -> Loaded:
        index = json.loads(self.archive.read(_INDEX))
        if convert(index["format"], int) > FORMAT:
            raise InputError(
                f"a netlist of format {index['format']}, but this hwnet reads formats up to "
                f"{FORMAT}; upgrade hwnet"
            )
        limits.ATTRIBUTES.check(len(index["inputs"]))
        self.matrices = [self.matrix(entry) for entry in index["matrices"]]
        outputs = convert(index["outputs"], tuple[str, ...])
        if index["format"] < 2:
            forms = {name: form for name, form in _FORMS_OF_FORMAT_1.items() if name in outputs}
            index |= {"types": None, "forms": forms}
        stepping = convert(index.get("stepping"), Stepping | None)
        limits.ATTRIBUTES.check(state_width(stepping.registers) if stepping else 0)
        return make(
            stepping=stepping,
            inputs=convert(index["inputs"], tuple[str, ...]),
            layers=tuple(map(self.layer, index["layers"])),
            outputs=outputs,
            network=convert(index["network"], str),
            hidden=convert(index["hidden"], int),
            quantiser=Quantiser(**index["quantiser"]) if index["quantiser"] else None,
            types=convert(index["types"], tuple[Type | None, ...] | None),
            forms=convert(index["forms"], dict[str, Form]),
        )

    def layer(self, entry: dict[str, Any]) -> Layer:
        kind = _KINDS[entry["kind"]]
        hints = {name: hint for name, hint in get_type_hints(kind).items() if name != "notes"}
        entry = {"margin": 0} | entry
        layer: Layer = kind(**{name: self.field(name, hints[name], entry[name]) for name in hints})
        return layer

    def field(self, name: str, hint: object, value: Any) -> object:
        if name == "body":
            return tuple(map(self.layer, value))
        if hint == Matrix:
            return self.matrices[convert(value, int)]
        if hint == Integers:
            return self.array(value, "<i8")
        if hint == Booleans:
            return self.array(value, "u1") != 0
        return convert(value, hint)

    def matrix(self, entry: dict[str, Any]) -> Matrix:
        rows, columns = convert(entry["rows"], int), convert(entry["columns"], int)
        if not 0 <= min(rows, columns) <= max(rows, columns) <= limits.OBJECTS.most:
            raise ValueError("a matrix of impossible size")
        if "values" in entry:
            return IntegerMatrix(self.array(entry["values"], "i1").reshape(rows, columns))
        words = self.array(entry["bits"], "<u8").reshape(rows, max(1, -(-columns // 64)))
        return BinaryMatrix(words, columns, convert(entry["gain"], int))

    def array(self, name: str, dtype: str) -> NDArray[Any]:
        return np.frombuffer(self.archive.read(name), dtype)
