"""Each kind of component: how it is stored, shown and hidden, and the expressions and steps about it."""

from ribbit.compiler.components.attributes import Attributes
from ribbit.compiler.components.cards import Cards
from ribbit.compiler.components.dice import Dice
from ribbit.compiler.components.pieces import PieceKinds
from ribbit.compiler.components.players import Players
from ribbit.compiler.components.tracks import Tracks
from ribbit.compiler.components.variables import Variables
from ribbit.compiler.storage import Keeper

KINDS: tuple[type[Keeper], ...] = (Tracks, Cards, PieceKinds, Variables, Players, Attributes, Dice)
