"""Playing any game at a terminal or through a pipe, and going through a saved one."""
