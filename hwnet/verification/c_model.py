"""Compiling the emitted C, and running it on queries."""

from collections.abc import Sequence

from hwnet.base.errors import ToolError
from hwnet.bundle.folder import BuildFolder
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources

_SECONDS = 3600
# The answer starts as ones, so that a byte or a spare bit that the model leaves alone shows.
_MAIN = """#include <stdint.h>
#include <stdio.h>
#include <string.h>
void {top}_run(const uint8_t *in, uint8_t *out);
int main(void) {{
    static uint8_t in[{query}], out[{answer}];
    FILE *queries = fopen("queries", "rb"), *answers = fopen("answers", "wb");
    while (fread(in, sizeof in, 1, queries)) {{
        memset(out, 0xff, sizeof out);
        {top}_run(in, out);
        fwrite(out, sizeof out, 1, answers);
    }}
    return fclose(answers);
}}
"""


def c_answers(folder: BuildFolder, queries: Sequence[int]) -> list[int | None]:
    """A query's spare bits are inverted. None stands for an answer whose spare bits are not 0."""
    manifest = folder.manifest
    query, answer = (-(-width // 8) for width in (manifest.input_width, manifest.output_width))
    main = _MAIN.format(top=manifest.top, query=query, answer=answer)
    spare = (1 << 8 * query) - (1 << manifest.input_width)
    padded = b"".join((word ^ spare).to_bytes(query, "little") for word in queries)
    own = {"hwnet-main.c": main.encode(), "queries": padded}
    command = [programs.CC.require(), "-std=c99", "-o", "program"]
    with scratch_folder() as scratch:
        files = write_sources(folder.contents("c") | own, scratch)
        command += [file for file in files if file.endswith(".c")]
        programs.run(command, seconds=_SECONDS, folder=scratch)
        programs.run([scratch / "program"], seconds=_SECONDS, folder=scratch, name="the C model")
        content = (scratch / "answers").read_bytes()
    if len(content) != answer * len(queries):
        raise ToolError("the C model stopped before its last query")
    words = (
        int.from_bytes(content[at : at + answer], "little") for at in range(0, len(content), answer)
    )
    return [None if word >> manifest.output_width else word for word in words]
