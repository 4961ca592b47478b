"""The results of `odds`, `simulate` and `compare`, laid out for a terminal or a report."""

from __future__ import annotations

from ribbit.comparison import Comparison
from ribbit.display.console import make_console
from ribbit.display.results.comparison import present_comparison
from ribbit.display.results.odds import present_odds
from ribbit.display.results.presentation import Presentation, as_lines
from ribbit.display.results.simulation import present_simulation
from ribbit.simulation import Simulation
from ribbit.solving import Odds

Result = Odds | Simulation | Comparison


def present(result: Result, ascii: bool = False) -> Presentation:
    if isinstance(result, Odds):
        return present_odds(result)
    return present_simulation(result) if isinstance(result, Simulation) else present_comparison(result, ascii)


def show_result(result: Result) -> None:
    console = make_console()
    presentation = present(result, ascii=not console.encoding.startswith("utf"))
    for line in as_lines(presentation, console.width if console.is_terminal else None):
        console.print(line)
