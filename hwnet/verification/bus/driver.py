"""Running the C driver on a scripted bus, and comparing all that it does with the data sheet."""

import random
import re
from itertools import zip_longest
from string import Template

from hwnet.base import registers
from hwnet.base.errors import ToolError
from hwnet.base.registers import BUSY, DONE, WORD_BITS, WORD_BYTES, RegisterMap
from hwnet.bundle.folder import BuildFolder
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.plan import Findings
from hwnet.verification.verdict import Check

DRIVES = "moves queries, results and rows through the register map"

_SECONDS_TO_COMPILE, _SECONDS_TO_RUN = 600, 20
_LONGEST_WAIT = 10_000
_CALLS = ("start", "collect", "query", "load", "free", "check_id")
# Each call, its arguments and each word that the bus reads are the next numbers of the script.
_MAIN = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "$top.h"
#define BASE (UINTPTR_MAX / 2 + 0x4001)
static FILE *script;
static uint32_t next(void) {
    unsigned long word;
    if (fscanf(script, "%lu", &word) != 1) exit(0);
    return (uint32_t)word;
}
uint32_t hwnet_bus_read(uintptr_t address) {
    printf("reads 0x%llx\\n", (unsigned long long)(address - BASE));
    return next();
}
void hwnet_bus_write(uintptr_t address, uint32_t word) {
    static long writes;
    printf("writes 0x%lx to 0x%llx\\n", (unsigned long)word, (unsigned long long)(address - BASE));
    if (++writes > $most_writes) exit(0);
}
int main(void) {
    static uint8_t in[$query_bytes + 8], out[$result_bytes + 8];
    script = fopen("script", "r");
    for (;;) {
        const uint32_t call = next(), place = next();
        int returned = 0;
        memset(in, 0xff, sizeof in);
        memset(out, 0xa5, sizeof out);
        for (size_t byte = 0; byte < $query_bytes; ++byte) in[byte] = (uint8_t)next();
        if (call == 0) ${top}_start(BASE, in);
        if (call == 1) returned = ${top}_collect(BASE, out);
#if $has_id
        if (call == 5) returned = ${top}_check_id(BASE);
#endif
        if (call == 2) $status ${top}_query(BASE, in, out);
#if $loadable
        if (call == 3 || call == 4) $status ${top}_load(BASE, place, call == 3 ? in : NULL);
#endif
        printf("returns %d and ", returned);
        for (size_t byte = 0; byte < sizeof out; ++byte) printf("%02x", out[byte]);
        puts("");
    }
}
"""
# No run shows that a load or a store is volatile, so these lines are compared as text.
_DIRECTIVES = """#include "$top.h"
#ifndef HWNET_BUS_FUNCTIONS
#define hwnet_bus_read(address) (*(volatile uint32_t *)(address))
#define hwnet_bus_write(address, word) (*(volatile uint32_t *)(address) = (word))
#endif
#ifndef ${TOP}_HWNET_H
#include <stdint.h>
#ifdef __cplusplus
#endif
#ifdef __cplusplus
#endif
#endif"""


def check_driver(folder: BuildFolder, seed: int) -> Findings:
    top, files = folder.manifest.top, folder.contents("driver")
    script = _Script(
        folder.manifest.register_map, folder.manifest.capacity or 0, random.Random(seed)
    )
    expected = [
        *script.log,
        *Template(_DIRECTIVES).substitute(top=top, TOP=top.upper()).split("\n"),
    ]
    code = re.sub(r"(?s)/\*.*?\*/", "", b"\n".join(files.values()).decode("latin-1"))
    directives = re.findall(rf"(?m)^\s*(#(?!define {top.upper()}_).*?)\s*$", code)
    got = [*_log_of(files, top, script), *directives]
    wrong = next((x for x in zip_longest(expected, got, fillvalue="nothing") if x[0] != x[1]), None)
    check = Check("driver", DRIVES, script.calls, int(bool(wrong)))
    if not wrong:
        return Findings([check], None)
    right, seen = (line[:400] for line in wrong)
    return Findings([check], {"target": "driver", "check": DRIVES, "expected": right, "got": seen})


class _Script:
    """The numbers that the bench reads, and the log that a right driver then leaves."""

    def __init__(self, layout: RegisterMap, capacity: int, rng: random.Random) -> None:
        self.map, self.capacity, self.rng = layout, capacity, rng
        self.query_bytes = -(-layout.query_bits // 8)
        self.result_bytes = -(-layout.result_bits // 8)
        self.numbers: list[int] = []
        self.log: list[str] = []
        self.calls = 0
        self._out = b""
        # A byte has all ones, none, or any, so that a sign or a mask shows.
        for self._bytes in ([0xFF], [0], range(256), range(256)):
            self._call("start")
            self._call("collect", BUSY)
            self._call("collect", DONE, DONE)
            self._call("query", DONE, DONE)
            self._call("query", BUSY, BUSY, DONE, DONE)
            for place in (0, capacity - 1, rng.randrange(capacity)) if capacity else ():
                self._call("load", place=place)
                self._call("free", place=place)
        self._call("query", *[BUSY] * _LONGEST_WAIT, DONE, DONE)
        if layout.id:
            for name in ("collect", "query"):
                # A reset leaves 0, and a bus without a device may read as all ones.
                for wrong in (0, BUSY | DONE, 2**WORD_BITS - 1):
                    self._call(name, wrong)
                    self._call(name, DONE, wrong)
                self._call(name, DONE, BUSY)
            self._call("query", BUSY, BUSY, 0)
            for place in (capacity, capacity + 1, 2**31, 2**WORD_BITS - 1) if capacity else ():
                self._call("load", place=place)
                self._call("free", place=place)
            for difference in (0, layout.id, *(1 << bit for bit in range(WORD_BITS))):
                self._call("check_id", layout.id ^ difference)

    def _call(self, name: str, *reads: int, place: int = 0) -> None:
        """`reads` are what STATUS, or else ID, gives in turn."""
        query, self._out, returned = self._drawn(self.query_bytes), b"", 0
        self.numbers += [_CALLS.index(name), place, *query]
        self.calls += 1
        if name in ("load", "free") and place >= self.capacity:
            name, returned = "refused", -1
        if name in ("start", "query", "load", "free") and self.map.id:
            for _ in range(self.rng.randrange(3)):
                self._read(registers.STATUS, BUSY)
            self._read(registers.STATUS, self.rng.choice([0, DONE, 2**WORD_BITS - 1]))
        if name in ("start", "query", "load"):
            for address in self.map.query_addresses:
                self._write(address, int.from_bytes(query[:WORD_BYTES], "little"))
                query = query[WORD_BYTES:]
        if name in ("start", "query"):
            self._write(registers.CONTROL, registers.START)
        elif name in ("load", "free"):
            self._write(registers.LOAD, place | registers.IN_USE if name == "load" else place)
        if name == "check_id":
            self._read(registers.ID, *reads)
            returned = 0 if reads == (self.map.id,) else -1
        elif reads:
            returned = self._collect(list(reads))
        out = self._out.ljust(self.result_bytes + 8, b"\xa5")
        self.log.append(
            f"returns {min(returned, 0) if name == 'query' else returned} and {out.hex()}"
        )

    def _collect(self, statuses: list[int]) -> int:
        for status in statuses:
            self._read(registers.STATUS, status)
            if status == DONE:
                break
        else:
            return 0 if statuses[-1] == BUSY else -1
        for address in self.map.result_addresses:
            word = self._drawn(WORD_BYTES)
            self._read(address, int.from_bytes(word, "little"))
            self._out = (self._out + word)[: self.result_bytes]
        if self.map.id:
            self._read(registers.STATUS, statuses[-1])
        return 1 if statuses[-1] == DONE else -1

    def _drawn(self, count: int) -> bytes:
        return bytes(self.rng.choices(self._bytes, k=count))

    def _read(self, address: int, word: int) -> None:
        self.numbers.append(word)
        self.log.append(f"reads {address:#x}")

    def _write(self, address: int, word: int) -> None:
        self.log.append(f"writes {word:#x} to {address:#x}")


def _log_of(files: dict[str, bytes], top: str, script: _Script) -> list[str]:
    """Or why there is none, where the driver is to blame."""
    main = Template(_MAIN).substitute(
        top=top,
        query_bytes=script.query_bytes,
        result_bytes=script.result_bytes,
        most_writes=len(script.log),
        status="returned =" if script.map.id else "",
        has_id=int(bool(script.map.id)),
        loadable=int(script.map.loadable),
    )
    own = {"hwnet-main.c": main, "script": " ".join(map(str, script.numbers))}
    cc = [programs.CC.require(), "-std=c99", "-DHWNET_BUS_FUNCTIONS", "-o", "program"]
    with scratch_folder() as folder:
        names = write_sources(files | {name: text.encode() for name, text in own.items()}, folder)
        try:
            sources = [name for name in names if name.endswith(".c")]
            programs.run([*cc, *sources], seconds=_SECONDS_TO_COMPILE, folder=folder)
            return programs.run(
                [folder / "program"], seconds=_SECONDS_TO_RUN, folder=folder, name="the driver"
            ).splitlines()
        except ToolError as error:
            (folder / "hwnet-main.c").write_text("#include <stdio.h>\nint main(void) { return 0; }")
            programs.run([*cc, "hwnet-main.c"], seconds=_SECONDS_TO_COMPILE, folder=folder)
            return [str(error)]
