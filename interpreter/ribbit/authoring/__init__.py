"""Files for people: a rules page, the merged spec, and a first draft of a game or a variant."""

from ribbit.authoring.page import rules_page

__all__ = ["rules_page"]
