"""`hwnet.compile`."""

from typing import Any

from hwnet.kinds.kind import Options
from hwnet.kinds.registry import as_source, compile_source
from hwnet.netlist.netlist import Netlist


def compile(
    source: Any,
    network: str = "auto",
    *,
    optimize: bool = True,
    budget: int | None = None,
    fired: bool = False,
    first_match: bool = False,
) -> Netlist:
    """Compile a source to its integer-weight netlist, and write no file.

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
    fired : bool
        Give a program or a decision table the output `fired`, with a bit for each rule.
    first_match : bool
        The file is a decision table.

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
    options = Options(network, optimize, budget, extras=("fired",) * bool(fired))
    return compile_source(as_source(source, first_match=first_match), options).netlist
