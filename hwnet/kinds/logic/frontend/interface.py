"""What the netlists of programs and tables have in common."""

from hwnet.base.signature import Type
from hwnet.kinds.logic.definition.function import LogicFunction


def input_types(source: LogicFunction) -> tuple[Type | None, ...]:
    return tuple(None if v.notation == "bit" else Type(v.width, v.signed) for v in source.inputs)
