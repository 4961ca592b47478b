"""Play many games with bots, and sum up what happened."""

from ribbit.simulation.result import Interval, RuleUse, Simulation
from ribbit.simulation.run import simulate

__all__ = ["Interval", "RuleUse", "Simulation", "simulate"]
