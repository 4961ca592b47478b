"""The sentences of a spec, parsed to syntax trees."""
