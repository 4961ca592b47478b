"""The results of `odds`, `simulate` and `compare`, laid out for a terminal or a report."""

from __future__ import annotations

from ribbit.comparison import Comparison
from ribbit.display.console import make_console
from ribbit.display.results.comparison import comparison_sheet
from ribbit.display.results.odds import odds_sheet
from ribbit.display.results.sheet import Presentation
from ribbit.display.results.simulation import simulation_sheet
from ribbit.display.results.terminal import as_lines
from ribbit.simulation import Simulation
from ribbit.solving import Odds

Result = Odds | Simulation | Comparison


def sheet_of(result: Result, ascii: bool = False) -> Presentation:
    if isinstance(result, Odds):
        return odds_sheet(result)
    return simulation_sheet(result) if isinstance(result, Simulation) else comparison_sheet(result, ascii)


def show_result(result: Result) -> None:
    console = make_console()
    sheet = sheet_of(result, ascii=not console.encoding.startswith("utf"))
    for line in as_lines(sheet, console.width if console.is_terminal else None):
        console.print(line)
