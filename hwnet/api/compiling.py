"""`hwnet.compile`."""

from typing import Unpack

from hwnet.api.sources import as_source
from hwnet.base.files import origin_of
from hwnet.base.limits import checked_time_limit
from hwnet.base.names import located
from hwnet.kinds.kind import Options, extras_among
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.kinds.registry import compile_source, kind_of
from hwnet.netlist.netlist import Netlist
from hwnet.verification.proof.limits import Deadline


@takes_reading
def compile(
    source: object,
    network: str = "auto",
    *,
    optimize: bool = True,
    budget: int | None = None,
    scores: bool = False,
    fired: bool = False,
    time_limit: float = 600,
    **reading: Unpack[Reading],
) -> Netlist:
    """Compile a source to its integer-weight netlist, and write no file.

    It refuses the sources that `build` refuses, such as a program whose property is refuted.

    Parameters
    ----------
    source : Context, Rules, Classifier, SLLPClassifier, Logic, DecisionTable or path
        What to compile. An estimator must be fitted. A file is read as `read` reads it.
    network : {"auto", "negative", "positive", "rules"}
        The network of a closure core. "auto" takes "negative" for a context, and for rules the
        network with the fewest wires.
    optimize : bool
        Drop the rows of a context that are intersections of others.
    budget : int, optional
        The most rows of a context that is made from rules; 5,000 by default.
    scores, fired, time_limit
        As for `build`.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

    Returns
    -------
    Netlist
        The layers from which the Verilog and the ONNX file are made. It can be run and saved.

    Examples
    --------
    >>> import hwnet
    >>> netlist = hwnet.compile(hwnet.Rules([("owl", "bird")]))
    >>> netlist.inputs
    ('owl', 'bird')
    >>> netlist.run([1, 0])["y"]
    array([ True,  True])
    """
    options = Options(network, optimize, budget, extras=extras_among(scores=scores, fired=fired))
    origin, read = origin_of(source), as_source(source, reading)
    with located(origin):
        kind_of(read).admit(read, origin, Deadline.after(checked_time_limit(time_limit)))
        return compile_source(read, options).netlist
