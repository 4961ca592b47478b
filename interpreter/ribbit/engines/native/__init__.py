"""The engine that compiles an automaton to C. `runtime/game.h` is the interface between the two halves."""
