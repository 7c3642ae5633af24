"""Compiling the emitted C, and running it on queries."""

from collections.abc import Sequence

from hwnet.base.bits import full_mask
from hwnet.base.errors import ToolError
from hwnet.bundle.folder import BuildFolder
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources

_SECONDS = 3600
# The answer starts as ones, so that a byte or a spare bit that the model leaves alone shows.
_MAIN = """#include <stdint.h>
#include <stdio.h>
#include <string.h>
{declarations}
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
_RUN = "void {top}_run(const uint8_t *in, uint8_t *out);"
# A state follows the inputs and the outputs. Step 0 gets the one that a reset leaves.
_RUN_A_STEP = """#include "{top}.h"
static void {top}_run(const uint8_t *in, uint8_t *out) {{
    static const uint8_t first[{state}];
    {top}_state state;
    memset(&state, 0xff, sizeof state);
    if (memcmp(in + {inputs}, first, {state})) memcpy(state.bits, in + {inputs}, {state});
    else {top}_reset(&state);
    {top}_step(&state, in, out);
    memcpy(out + {outputs}, state.bits, {state});
}}"""


def c_answers(folder: BuildFolder, queries: Sequence[int]) -> list[int | None]:
    """A query's spare bits are inverted. None stands for an answer whose spare bits are not 0."""
    manifest = folder.manifest
    x, y, z = manifest.input_width, manifest.output_width, manifest.state_width
    inputs, outputs, state = (-(-width // 8) for width in (x, y, z))
    query, answer = inputs + state, outputs + state
    sizes = {"top": manifest.top, "inputs": inputs, "outputs": outputs, "state": state}
    declarations = (_RUN_A_STEP if manifest.stepped else _RUN).format(**sizes)
    main = _MAIN.format(top=manifest.top, query=query, answer=answer, declarations=declarations)
    spare = (1 << 8 * inputs) - (1 << x)
    if manifest.stepped:
        queries = [word & full_mask(x) | word >> x << 8 * inputs for word in queries]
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
    answers: list[int | None] = []
    for at in range(0, len(content), answer):
        after, fields = divmod(int.from_bytes(content[at : at + answer], "little"), 256**outputs)
        answers.append(None if fields >> y or after >> z else fields | after << y)
    return answers
