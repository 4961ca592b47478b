"""Files for people: a rules page, the merged spec, and a first draft of a game or a variant."""
