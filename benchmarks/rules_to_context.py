"""From rules to the smallest context, beside the paper's way of listing every closed set first.

Run as `python -m benchmarks.rules_to_context`.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import pysat.solvers  # noqa: F401  (imported here so that no case pays for it)
import scipy.sparse.csgraph  # noqa: F401

from benchmarks.inputs import DATA, NO_DATA
from hwnet.base import bits
from hwnet.base.errors import LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis.reduce import irreducible_rows
from hwnet.kinds.closure.analysis.smallest_context import DEFAULT_BUDGET, smallest_context
from hwnet.kinds.closure.definition.rules import Rules

PATIENCE = 15.0


def cases() -> Iterator[tuple[str, Rules, int]]:
    if DATA.is_dir():
        for name in ("zoo-basis", "mushroom-basis", "funcat", "gene-ontology"):
            rules = formats.read(DATA / f"rules/{name}.rules")
            yield name, rules, 10_000 if name == "mushroom-basis" else DEFAULT_BUDGET
    else:
        print(NO_DATA, end="\n\n")
    pairs = Rules([([f"a{index}", f"b{index}"], "z") for index in range(30)])
    yield "30 × `a_i, b_i -> z`", pairs, DEFAULT_BUDGET


def rows_by_listing(rules: Rules, seconds: float) -> list[int] | None:
    """List the closed sets by Close-by-One and drop the reducible ones, if time allows."""
    deadline = time.process_time() + seconds
    width = len(rules.attributes)
    found, stack = [], [(rules.close(0)[0], 0)]
    while stack:
        closed, first = stack.pop()
        found.append(closed)
        for attribute in bits.members(bits.full_mask(width) >> first << first & ~closed):
            if time.process_time() > deadline:
                return None
            larger = rules.close(closed | 1 << attribute)[0]
            if not (larger ^ closed) & bits.full_mask(attribute):
                stack.append((larger, attribute + 1))
    return [found[index] for index in irreducible_rows(bits.from_masks(found, width), width)]


def main() -> None:
    results = []
    print("| Rules | Count | Attributes | Rows | Seconds | By listing, s | Speed-up |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, rules, budget in cases():
        start = time.process_time()
        try:
            rows = smallest_context(rules, budget).row_masks
        except LimitError:
            rows = None
        middle = time.process_time()
        listed = rows_by_listing(rules, PATIENCE)
        seconds, baseline = middle - start, time.process_time() - middle
        assert listed is None or sorted(listed) == sorted(rows)
        count = None if rows is None else len(rows)
        more = "> " if listed is None else ""
        print(
            f"| {name} | {len(rules.rules):,} | {len(rules.attributes):,} "
            f"| {'refused' if count is None else f'{count:,}'} | {seconds:.2f} "
            f"| {more}{baseline:.1f} | {more}{baseline / seconds:,.1f} |",
            flush=True,
        )
        results.append(
            {
                "rules": name,
                "rows": count,
                "seconds": seconds,
                "listing_seconds": None if listed is None else baseline,
            }
        )
    Path("out").mkdir(exist_ok=True)
    Path("out/rules_to_context.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
