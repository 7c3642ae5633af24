"""Rules and DIMACS clauses as constraints."""

from hwnet.constraints.definition import Constraint, Constraints
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.dimacs import Cnf
from hwnet.kinds.closure.formats.rule_syntax import rule_text, spell


def of_rules(rules: Rules) -> Constraints:
    spellings = list(map(spell, rules.attributes))
    constraints = []
    for rule, line in zip(rules.rules, rules.lines or [None] * len(rules.rules), strict=True):
        denial = tuple(-attribute - 1 for attribute in rule.premise)
        clauses = tuple((*denial, attribute + 1) for attribute in rule.conclusion) or (denial,)
        constraints.append(Constraint(clauses, rule_text(rule, spellings), line))
    return Constraints(rules.attributes, tuple(constraints))


def of_cnf(cnf: Cnf) -> Constraints:
    spellings = {number: spell(name) for number, name in enumerate(cnf.names, 1)}
    spellings |= {-number: f"not {name}" for number, name in spellings.items()}
    constraints = (
        Constraint((clause,), " or ".join(spellings[x] for x in clause) or "false", line)
        for clause, line in zip(cnf.clauses, cnf.lines, strict=True)
    )
    return Constraints(tuple(cnf.names), tuple(constraints))
