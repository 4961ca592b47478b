"""From parsed sentences to typed rules. Only this package decides what a name refers to, and its type."""
