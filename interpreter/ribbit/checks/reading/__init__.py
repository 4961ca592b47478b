"""What can be told from the rules as they read."""
