"""Files to one located document: YAML, includes and variants."""
