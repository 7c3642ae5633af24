"""The MyHDL file as a proof reads it. Only a file that passes this reading is ever run."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from hwnet.base.ports import Port
from hwnet.bundle.manifest import Manifest
from hwnet.verification import reading
from hwnet.verification.myhdl.blocks import OtherPorts, as_verilog
from hwnet.verification.myhdl.expressions import Outside
from hwnet.verification.verdict import Counterexample


class Reading:
    is_plain = False
    """MyHDL may refuse to elaborate a block, which only a run shows."""

    def __init__(self, sources: Mapping[str, bytes], manifest: Manifest) -> None:
        self.refusal: str | None = None
        """The first place that does more than describe hardware in the way that hwnet does."""
        self._top, self._verilog = manifest.top, ""
        self._wrong_port: Counterexample | None = None
        self._name, self.source = next(iter(sources.items()))
        try:
            self._verilog = as_verilog(self.source, manifest)
        except Outside as outside:
            self.refusal = f"{self._name}:{outside.line}: {outside.cause}"
            if isinstance(outside, OtherPorts):
                self._wrong_port = outside.counterexample

    def wrong_port(self, expected: Iterable[Port]) -> Counterexample | None:
        """A block has only their names and their order; their widths are the manifest's."""
        return self._wrong_port

    def doubt(self) -> str | None:
        return self.refusal or self._translated.doubt()

    def state(self) -> str | None:
        return None if self.refusal else self._translated.state()

    def for_yosys(self, seconds: float) -> Mapping[str, bytes]:
        return {"translated.v": self._verilog.encode()}

    @property
    def assumptions(self) -> list[str]:
        has_memory = " [0:" in self._verilog
        return ["no index in the MyHDL leaves its list, which is an error"] if has_memory else []

    @cached_property
    def _translated(self) -> reading.Reading:
        return reading.Reading({self._name: self._verilog.encode()}, self._top)
