"""The reference interpreter: what a spec means, as docs/language.md tells it.

It walks the typed rules over plain values. It is written to be read, and shares no code with the compiler,
so that it can see the compiler's mistakes.
"""

# `afterwards` is an expression that runs steps, so its meaning stands with theirs.
from ribbit.reference import running  # noqa: F401
