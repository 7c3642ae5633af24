"""The largest programs and tables. Each is checked before the work that it bounds."""

from hwnet.base.limits import Limit

PROGRAM_CHARACTERS = Limit(1_000_000, "characters of a program")
STATEMENTS = Limit(20_000, "statements")
NESTING = Limit(50, "levels of nesting")
NAME_LENGTH = Limit(200, "characters in a name")
INPUT_BITS = Limit(16_384, "input bits")
FACTOR_BITS = Limit(64, "bits in a factor")
NUMBER_BITS = Limit(128, "bits in a number")
CASES = Limit(5, "uses of abs and of single bits in one comparison")
LOOP_NAMES = Limit(256, "names in one loop of rules")
UNROLLED_OPERANDS = Limit(1_000_000, "operands of the loops, once unrolled,")
STATE_BITS = Limit(4096, "bits of state")
COUNTER_BITS = Limit(48, "bits in a timer or a count")
# Runtimes take minutes to load an ONNX graph of many more layers.
DEPTH = Limit(300, "levels of rules and operators in a row")

TABLE_ROWS = Limit(50_000, "rows")
TABLE_COLUMNS = Limit(256, "columns")
TABLE_RANGES = Limit(1_000_000, "values and ranges in a table")
