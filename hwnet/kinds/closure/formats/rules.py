"""hwnet's own `.rules` format: an optional `attributes:` line, and a rule on each line.

The rules may also be another program's print, which the first of them shows.
"""

from hwnet.base import limits
from hwnet.base.errors import InputError, did_you_mean, warn
from hwnet.base.files import PathLike
from hwnet.base.names import excerpt
from hwnet.kinds.closure.definition.rules import Rule, Rules
from hwnet.kinds.closure.formats import look_alikes, printed_rules
from hwnet.kinds.closure.formats import rule_syntax as syntax
from hwnet.kinds.closure.formats.rule_syntax import Token

_ARROWS = ("->", "→", "⟶")


def parse_rules(text: str, path: PathLike) -> Rules:
    parser = _Parser()
    lines = printed_rules.without_knitr_prefix(text).split("\n")
    for number, line in enumerate(lines, 1):
        parser.line = number
        try:
            if not parser.rules and (reader := printed_rules.reader_for(line)):
                parser.take_printed(reader, "\n" * (number - 1) + "\n".join(lines[number - 1 :]))
                break
            parser.take(line)
        except InputError as error:
            raise type(error)(error.cause, path, error.line or parser.line, error.column) from None
    if not parser.rules and not parser.declared:
        raise InputError("the file holds no rules; a rule looks like 'a, b -> c'", path)
    if any(name.isdecimal() and name not in ("0", "1") for name in parser.indices):
        parser.doubts.pop(look_alikes.CONSTANT, None)  # the attributes are numbered
    for number, column, cause in parser.doubts.values():
        raise InputError(cause, path, number, column)
    if twins := look_alikes.first_twins(parser.bare_names):
        cause = f"{twins[1]} would be two names; spell them alike, or quote them"
        raise InputError(cause, path, twins[0])
    if parser.split_words:
        warn(f"{path}:{parser.split_words}")
    return Rules.from_indices(parser.rules, parser.indices, parser.lines)


class _Parser:
    def __init__(self) -> None:
        self.indices: dict[str, int] = {}
        self.rules: list[Rule] = []
        self.lines: list[int] = []
        self.bare_names: list[tuple[str, int]] = []
        self.declared = False
        self.doubts: dict[str, tuple[int, int, str]] = {}
        self.split_words = ""
        self.line = 0
        self.first_column = 0

    def take(self, line: str) -> None:
        declaration = syntax.DECLARATION.match(line)
        tokens = syntax.tokens(line, declaration.end() if declaration else 0)
        if declaration:
            self._declare(tokens)
        elif len(tokens) > 1:
            self._keep(self._rule(tokens, line))
        if len(tokens) > 1 and tokens[-1].text == "#" and not self.declared:
            name, comment = tokens[-2:]
            if name.kind == "bare" and name.column + len(name.text) == comment.column:
                cause = "put a space before a comment, and quote a name that holds a #"
                self._doubt(comment, "#", cause)

    def take_printed(self, reader: printed_rules.Reader, text: str) -> None:
        printed = []
        for rule in reader(text, set(self.indices)):
            self.line = rule.line
            printed.append(rule)
            premise, conclusion = (
                tuple(self._index(Token("quoted", name, 0)) for name in side)
                for side in (rule.premise, rule.conclusion)
            )
            self._keep(Rule(premise, conclusion))
        if not self.declared and (words := printed_rules.inseparable_words(reader, printed)):
            self.split_words = (
                f"{printed[0].line}: {excerpt(words)} is read as two attributes; list names that "
                "hold spaces in a first line 'attributes: first name, second name'"
            )

    def _keep(self, rule: Rule) -> None:
        self.rules.append(rule)
        self.lines.append(self.line)
        limits.RULES.check(len(self.rules))

    def _declare(self, tokens: list[Token]) -> None:
        if self.rules:
            raise InputError("'attributes:' must come before the first rule", column=1)
        self.declared = True
        for token in _listed(tokens):
            if _is_contradiction(token):
                raise _at(token, f'{token.text} is the contradiction; as a name, "{token.text}"')
            if token.text in self.indices:
                raise _at(token, f"the attribute {excerpt(token.text)} is declared twice")
            self._add(token)

    def _rule(self, tokens: list[Token], line: str) -> Rule:
        arrows = [index for index, token in enumerate(tokens) if token.kind == "arrow"]
        if not arrows:
            found = excerpt(line[: tokens[-1].column - 1].strip())
            raise _at(tokens[-1], f"expected '->' in {found}{_hint_without_arrow(tokens, line)}")
        arrow = tokens[arrows[0]]
        if arrow.text not in _ARROWS:
            raise _at(arrow, f"the arrow is '->', not {arrow.text!r}; an equivalence is two rules")
        if len(arrows) > 1:
            raise _at(tokens[arrows[1]], "a second arrow; write one rule on each line")
        premise = _listed(tokens[: arrows[0] + 1])
        conclusion = _listed(tokens[arrows[0] + 1 :])
        if not conclusion:
            raise _at(tokens[-1], "expected a conclusion: names, or false for a contradiction")
        for token in filter(_is_contradiction, premise):
            raise _at(token, f'{token.text} can only be concluded; as a name, "{token.text}"')
        if not self.declared:
            look_alikes.refuse_split_brackets(premise + conclusion)
        self.first_column = tokens[0].column
        concluded = [token for token in conclusion if not _is_contradiction(token)]
        return Rule(
            tuple(map(self._index, premise)),
            tuple(map(self._index, concluded)),
            len(concluded) < len(conclusion),
        )

    def _index(self, token: Token) -> int:
        name = token.text
        if name in self.indices:
            return self.indices[name]
        if token.kind == "bare" and syntax.NEGATION.match(name):
            raise _at(
                token,
                f"{excerpt(name)} is a negation, which rules cannot have: a closure only grows as "
                "attributes are added; write 'a, b -> false' for an exclusion, quote the name to "
                "make it an attribute of its own, or use a .logic file, which has 'not'",
            )
        if token.kind == "bare" and name.casefold() == "false":
            raise _at(token, f'write false for the contradiction, or "{name}" for a name')
        if self.declared:
            hint = did_you_mean(name, self.indices)
            raise _at(token, f"{excerpt(name)} is not among the declared attributes{hint}")
        if token.kind == "bare":
            self.bare_names.append((name, self.line))
            self._doubt_name(token)
        return self._add(token)

    def _doubt_name(self, token: Token) -> None:
        name = excerpt(token.text)
        if reading := look_alikes.reading_of(token.text, token.column == self.first_column):
            advice = "put it in double quotes if that is meant"
            self._doubt(token, reading, f"{name} would be read as one name, {reading}; {advice}")
        elif not token.text.isprintable():
            cause = f"{name} holds a tab, or a character that cannot be seen; retype it or quote it"
            self._doubt(token, "unseen", cause)

    def _add(self, token: Token) -> int:
        limits.ATTRIBUTES.check(len(self.indices) + 1)
        return self.indices.setdefault(token.text, len(self.indices))

    def _doubt(self, token: Token, kind: str, message: str) -> None:
        """Refused at the end, since later names can show that 0 and 1 are no truth values."""
        self.doubts.setdefault(kind, (self.line, token.column, message))


def _listed(tokens: list[Token]) -> list[Token]:
    """The names of a comma-separated list, whose last token is whatever ends it."""
    if len(tokens) == 1:
        return []
    for position, token in enumerate(tokens[:-1]):
        if position % 2 and token.kind != "comma":
            raise _at(token, f"expected a comma before {excerpt(token.text)}")
        if not position % 2 and token.kind not in ("bare", "quoted"):
            raise _at(token, f"expected a name before {token.text!r}")
    if tokens[-2].kind == "comma":
        raise _at(tokens[-1], "expected a name after the comma")
    return tokens[:-1:2]


def _hint_without_arrow(tokens: list[Token], line: str) -> str:
    if tokens[-1].text == "#" and "->" in line[tokens[-1].column :]:
        return "; the # starts a comment, so quote a name that holds one"
    if ":-" in line or "<-" in line:
        return "; the premise comes first, as in 'a, b -> c'"
    return "; a rule looks like 'a, b -> c', and a fact like '-> c'"


def _is_contradiction(token: Token) -> bool:
    return token.kind == "bare" and token.text in syntax.CONTRADICTIONS


def _at(token: Token, cause: str) -> InputError:
    return InputError(cause, column=token.column or None)


def rules_bytes(rules: Rules) -> bytes:
    spellings = list(map(syntax.spell, rules.attributes))
    lines = [f"attributes: {', '.join(spellings)}".rstrip()]
    lines += (syntax.rule_text(rule, spellings) for rule in rules.rules)
    return "\n".join([*lines, ""]).encode()
