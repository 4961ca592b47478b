"""How large a spec may be. Each limit is far above real use; docs/limits.md lists them."""

PLAYERS = 16
THINGS = 1024  # cards, spaces or words in one game; also the largest number in a collection
NUMBER = 1_000_000_000
SLOTS = 20_000  # values in one state
CHOICES = 16  # in one action; each member of a set counts
SET_CHOICE = 12  # members of a set that is chosen
MOVES = 65_536  # legal moves of one seat
JOINT_MOVES = 4_194_304  # of one state, that a search follows; play and playouts have no such limit
AUTOMATIC_STEPS = 100_000  # loop turns between two states
SENTENCE_WORDS = 100_000  # words, numbers and signs in one expression, list of steps or message
SENTENCE_DEPTH = 60  # nesting inside one expression or list of steps
EXPANDED_DEPTH = 120  # the same, with definitions written out
STEP_DEPTH = 80  # steps, conditions and phases within one another
LOOP_DEPTH = 16
NESTED_TURNS = 10_000_000  # of loops over collections, within one another
LAPS = 100_000  # either way round a ring that does not state its `laps`
LAP_GAP = 15  # laps between two pieces there, if distances are only compared
CODE_SIZE = 150_000  # expressions and steps, with definitions written out

FILE_BYTES = 4_000_000  # in one spec file or record
FILES = 128  # games, parts and variants read for one spec
FILE_DEPTH = 16  # parts within parts, and variants of variants
NESTING = 40  # lists and mappings within one another
VALUES = 400_000  # in one file, with aliases written out
CHARACTERS = 8_000_000  # of text in one file, with aliases written out
CHANGES = 1_000  # made by all the variants in use
AMENDED_RULE = 200_000  # characters in one rule, with `old` written out
