"""The syntax that a proof accepts. Whatever is not listed here is a doubt."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from pyslang import SourceLocation, parsing, syntax

from hwnet.verification.reading.doubt import Doubt, Node, found_in, start_of

Kind, Trivia = syntax.SyntaxKind, parsing.TriviaKind

_STRUCTURE = """
CompilationUnit ModuleDeclaration ModuleHeader AnsiPortList NonAnsiPortList ImplicitAnsiPort
ImplicitNonAnsiPort PortReference PortDeclaration NetPortHeader VariablePortHeader NetDeclaration
DataDeclaration Declarator EqualsValueClause VariableDimension RangeDimensionSpecifier ImplicitType
RegType IntegerType ParameterDeclaration ParameterDeclarationStatement ParameterPortList EmptyMember
HierarchyInstantiation HierarchicalInstance InstanceName NamedPortConnection OrderedPortConnection
EmptyPortConnection ParameterValueAssignment NamedParamAssignment OrderedParamAssignment
GenerateRegion GenerateBlock GenvarDeclaration LoopGenerate IfGenerate ContinuousAssign AlwaysBlock
InitialBlock FunctionDeclaration FunctionPrototype FunctionPortList FunctionPort AttributeInstance
AttributeSpec
"""
_STATEMENTS = """
SequentialBlockStatement NamedBlockClause ConditionalStatement ConditionalPredicate ElseClause
ConditionalPattern CaseStatement StandardCaseItem DefaultCaseItem ForLoopStatement EmptyStatement
ExpressionStatement TimingControlStatement EventControl EventControlWithExpression
ImplicitEventControl SignalEventExpression BinaryEventExpression ParenthesizedEventExpression
"""
_OPERANDS = """
IdentifierName IdentifierSelectName ElementSelect BitSelect SimpleRangeSelect AscendingRangeSelect
DescendingRangeSelect ArgumentList OrderedArgument SystemName SimplePropertyExpr SimpleSequenceExpr
"""
_EXPRESSIONS = """
Assignment NonblockingAssignment Parenthesized Conditional Concatenation MultipleConcatenation
IntegerLiteral IntegerVector StringLiteral Invocation Add Subtract Multiply Power UnaryPlus
UnaryMinus LogicalAnd LogicalOr UnaryLogicalNot BinaryAnd BinaryOr BinaryXor BinaryXnor
UnaryBitwiseNot UnaryBitwiseAnd UnaryBitwiseOr UnaryBitwiseXor UnaryBitwiseNand UnaryBitwiseNor
UnaryBitwiseXnor Equality Inequality LessThan LessThanEqual GreaterThan GreaterThanEqual
LogicalShiftLeft LogicalShiftRight ArithmeticShiftLeft ArithmeticShiftRight
"""
_ACCEPTED = {
    *(_STRUCTURE + _STATEMENTS + _OPERANDS).split(),
    *(f"{name}Expression" for name in _EXPRESSIONS.split()),
}
_CAUSES = {
    Kind.DelayControl: "synthesis ignores a delay",
    Kind.TimingControlExpression: "synthesis ignores a delay",
    Kind.Delay3: "synthesis ignores a delay",
    Kind.DriveStrength: "synthesis ignores a drive strength",
    Kind.ScopedName: "synthesis does not follow a hierarchical name",
    Kind.CaseEqualityExpression: "=== tells X and Z apart, which hardware cannot",
    Kind.CaseInequalityExpression: "!== tells X and Z apart, which hardware cannot",
}
_SYSTEM_NAMES = {"$signed", "$unsigned", "$clog2", "$display", "$write"}
# These steer placement and mapping, and never the function.
_ATTRIBUTES = {
    *("keep", "dont_touch", "mark_debug", "max_fanout", "keep_hierarchy", "preserve", "async_reg"),
    *("ram_style", "rom_style", "ramstyle", "romstyle", "syn_ramstyle", "syn_romstyle"),
    *("syn_keep", "syn_preserve", "shreg_extract", "use_dsp", "iob"),
}
_PLAIN_DIRECTIVES = {
    *(Kind.TimeScaleDirective, Kind.DefaultNetTypeDirective, Kind.ResetAllDirective),
    *(Kind.DefineDirective, Kind.UndefDirective, Kind.MacroUsage),
    *(Kind.ElseDirective, Kind.EndIfDirective),
}
_COMMENTS = (Trivia.LineComment, Trivia.BlockComment)
_TOOLS_MACROS = re.compile(
    r"__|synth|yosys|formal|icarus|verilator|cocotb|sim|quartus|xilinx", re.I
)
PRAGMA = re.compile(
    r"\W*(synopsys|synthesis|pragma|cadence|xilinx|altera|rtl_synthesis).*?"
    r"(translate_o|synthesis_o|full_case|parallel_case|read_comments|\boff\b)",
    re.IGNORECASE | re.DOTALL,
)
# Only a text with one of these needs the slow walk over all tokens.
_MAYBE_TRIVIA = re.compile(
    r"`(?!timescale|default_nettype)|synopsys|synthesis|pragma|cadence|xilinx|altera", re.IGNORECASE
)


def doubts(tree: syntax.SyntaxTree, texts: Iterable[str]) -> Iterator[Doubt]:
    if any(map(_MAYBE_TRIVIA.search, texts)):
        yield from _in_trivia(tree)
    others = [kind for name, kind in Kind.__members__.items() if name not in _ACCEPTED]
    for node in found_in(tree.root, others):
        name = re.sub(r"(?<!^)(?=[A-Z])", " ", node.kind.name).lower()
        yield Doubt(start_of(node), _CAUSES.get(node.kind, f"a proof does not cover this {name}"))
    with_words = (Kind.SystemName, Kind.AttributeSpec, Kind.NetDeclaration, Kind.NetPortHeader)
    for node in found_in(tree.root, (*with_words, Kind.CaseStatement)):
        if word := _refused_word(node):
            yield Doubt(start_of(node), f"simulation and synthesis may read `{word}` differently")
    for node in found_in(tree.root, [Kind.IntegerVectorExpression]):
        if node.value.rawText.lower().strip("0123456789abcdef_"):
            yield Doubt(start_of(node), "synthesis may put any value in place of X or Z")


def _refused_word(node: Node) -> str | None:
    if node.kind == Kind.SystemName:
        word, accepted = node.systemIdentifier.valueText, _SYSTEM_NAMES
    elif node.kind == Kind.AttributeSpec:
        word, accepted = node.name.valueText.lower(), _ATTRIBUTES
    elif node.kind == Kind.CaseStatement:
        word, accepted = node.uniqueOrPriority.valueText or node.caseKeyword.valueText, {"case"}
    else:
        word, accepted = node.netType.valueText, {"wire", ""}
    return None if word in accepted else str(word)


def _in_trivia(tree: syntax.SyntaxTree) -> Iterator[Doubt]:
    """Comments that are orders to synthesis, and text that depends on a tool's own macros."""
    directives: list[Node] = []
    for token in found_in(tree.root, parsing.TokenKind.__members__.values()):
        for trivia, location in _trivia_of(token):
            if trivia.kind == Trivia.Directive:
                directives.append(trivia.syntax())
            elif trivia.kind in _COMMENTS and PRAGMA.match(trivia.getRawText()):
                yield Doubt(location, "this comment is an order that only synthesis obeys")
    for directive, following in zip_longest(directives, directives[1:]):
        if directive.kind not in _PLAIN_DIRECTIVES and not _is_guard(directive, following):
            word = directive.directive.rawText
            yield Doubt(directive.directive.location, f"{word} can show each tool another text")


def _trivia_of(token: parsing.Token) -> Iterator[tuple[parsing.Trivia, SourceLocation]]:
    """With their places. A directive's own tokens carry the comments before and within it."""
    found, end = [], token.location
    for trivia in reversed(token.trivia):
        if trivia.kind == Trivia.Directive:
            directive: Node = trivia.syntax()
            tokens = found_in(directive, parsing.TokenKind.__members__.values())
            found += [(trivia, end), *reversed([x for own in tokens for x in _trivia_of(own)])]
            end = directive.directive.location
        else:
            offset = max(0, end.offset - len(trivia.getRawText().encode()))
            end = trivia.getExplicitLocation() or type(end)(end.buffer, offset)
            found.append((trivia, end))
    yield from reversed(found)


def _is_guard(directive: Node, following: Node) -> bool:
    """`ifndef NAME and then `define NAME, with a name that no tool defines by itself."""
    if directive.kind != Kind.IfNDefDirective or not following:
        return False
    name = str(directive.expr).strip()
    defines = following.kind == Kind.DefineDirective and following.name.valueText == name
    return defines and not _TOOLS_MACROS.match(name)
