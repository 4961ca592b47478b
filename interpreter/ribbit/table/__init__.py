"""What the terminal and the browser share: seats, bots, undo, saving, and the scene that both draw."""
