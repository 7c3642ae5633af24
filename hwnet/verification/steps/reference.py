"""Simulating a clocked program's reference model on one trace. Its job takes timers to the end."""

import random
from itertools import islice

from hwnet.base.signature import runs
from hwnet.toolchain import programs
from hwnet.toolchain.scratch import scratch_folder, write_sources
from hwnet.verification.inspection import Inspection
from hwnet.verification.plan import Findings
from hwnet.verification.reference import SteppedReference
from hwnet.verification.side_files import mismatch
from hwnet.verification.verdict import Check

_STEPS = 1000
_SECONDS = 3600
_CHECK = "equals the source on a trace"
# Two edges without a step take the inputs through any synchronisers.
_BENCH = """
module hwnet_bench;
reg clk = 0, step = 0;
reg [{input_width} - 1:0] query, trace [1:{steps}];
wire [{output_width} - 1:0] answer;
integer place;
{top} model (.clk(clk), .rst(1'b0), .step(step), {pins});
initial begin
    $readmemh("trace", trace);
    for (place = 3; place < 3 * {steps} + 3; place = place + 1) begin
        #1 {{clk, step, query}} = {{1'b0, place % 3 == 2, trace[place / 3]}};
        #1 clk = 1;
        #1 if (step) $display("%0h", answer);
    end
end
endmodule
"""


def check_steps(inspection: Inspection, model: SteppedReference) -> Findings:
    folder, specification, signature = inspection.folder, inspection.specification, model.signature
    trace = list(islice(specification.examples(random.Random(inspection.settings.seed)), _STEPS))
    pins = (
        f".{run.port}({word}[{run.start} +: {run.width}])"
        for word, fields in (("query", signature.inputs), ("answer", signature.outputs))
        for run in runs(fields)
    )
    bench = _BENCH.format(
        top=f"{folder.manifest.top}_reference",
        input_width=signature.input_width,
        output_width=signature.output_width,
        steps=_STEPS,
        pins=", ".join(pins),
    )
    with scratch_folder() as scratch:
        files = write_sources(folder.contents("reference") | {"bench": bench.encode()}, scratch)
        (scratch / "trace").write_text("".join(f"{query:x}\n" for query in trace))
        command = [programs.IVERILOG.require(), "-o", "bench.vvp", *files]
        programs.run(command, seconds=_SECONDS, folder=scratch)
        command = [programs.VVP.require(), "-n", "bench.vvp"]
        said = iter(programs.run(command, seconds=_SECONDS, folder=scratch).split())
    for step, answer in enumerate(specification.answers(trace)):
        if (got := next(said, "nothing")) != f"{answer:x}":
            name = folder.file("reference").name
            return mismatch("reference", name, _CHECK, f"{answer:x} at step {step}", got)
    return Findings([Check("reference", _CHECK, _STEPS, 0)], None)
