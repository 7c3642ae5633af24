"""Names that break formats."""

from hypothesis import strategies as st

AWKWARD = [
    "1", "Größe", "size >= 5, adult", "false", "False", "⊥", "a -> b", "C#", '5" disk', "not a",
    "attributes: x", "=1+1", "'=1", "-5", "<script>", '"]; a -> b', "two\nlines", "back\\slash",
    "a;b", "X", "1 < 3 > a ==> b;", "{a}", "Rule 1: {a", "(#{a", "A-", "tab\there", "👨\u200d💻",
]  # fmt: skip

any_name = (
    st.sampled_from(AWKWARD) | st.text(max_size=5) | st.text('a ,#"\\->\n\r\u0303', max_size=5)
)
