/* What the C that is generated from an automaton offers to the runtime. See automaton/machine.py.
 *
 * The runtime is in units that know no game. A unit is NAME.c with NAME.h, which declares what Python may
 * call; `CompiledGame.load` compiles one on first use. cffi reads NAME.h and the headers that it
 * includes in quotes, so they hold only plain declarations, with names that no other unit uses.
 * Inline helpers are in play.h and rng.h. Every function here may run on many threads at once. */
#pragma once
#include <stdint.h>

enum { RB_SEATS = 16 };                            /* limits.PLAYERS */
enum { RB_CHOICE, RB_CHANCE, RB_OVER, RB_STUCK };  /* machine.Rest */
enum { RB_FINE = -1, RB_HALTED = -2 };             /* in place of the site of a fault */
enum { RB_WEIGHT, RB_VERB, RB_ARGUMENTS };         /* places in a move; unused arguments are not written */

/* `state_size` bytes, aligned as by malloc, that may be copied. To compare two, pack them. */
typedef struct RbState RbState;

/* Where a slot is in a state, in bytes: an int32_t if `words` is 0, or else a set of that many uint64_t. */
typedef struct {
    int32_t offset, words;
} RbSlot;

/* The moves of a state. A move is `move_size` int32_t. */
typedef struct {
    int32_t *room;                  /* set by the caller: space for `max_moves` moves and one more */
    int32_t asked;                  /* how many seats choose; chance is seat 0; none at an end */
    int32_t seats[RB_SEATS];        /* for each of those, in order: its number, */
    int32_t counts[RB_SEATS];       /* how many moves it has */
    const int32_t *first[RB_SEATS]; /* and the first of them, which the others follow */
} RbMoves;

/* Some points of chance have `draw`. It gives the outcome that rb_pick_weighted would with this random number,
 * but lists no other. It may write to the moves' room. */
typedef struct {
    int32_t rest, site, ending;
    const int32_t *(*draw)(const RbState *state, RbMoves *moves, uint64_t drawn);
} RbPoint;

/* `marks` has a counter for each site, and each Mark adds one to its own. */
typedef struct {
    int32_t players, point_count, site_count, slot_count, verb_count;
    int32_t state_size, key_words, move_size, max_moves;
    int32_t point_mask; /* the bits of a key's first word that hold slot 0 */
    const RbPoint *points;
    const RbSlot *slots;
    /* Write the first state. On a fault, this and `step` leave the site's fault state. */
    void (*start)(RbState *state, uint64_t *marks);
    /* Returns RB_FINE, or the site where listing failed; then no seat is asked. */
    int32_t (*list)(const RbState *state, RbMoves *moves, uint64_t *marks);
    /* `choices`, by seat number, has a listed move for each seat that is asked. */
    void (*step)(RbState *state, const int32_t *const *choices, uint64_t *marks);
    /* A key is `key_words` words. States are equal if and only if their keys are. */
    void (*pack)(const RbState *state, uint64_t *key);
    void (*unpack)(const uint64_t *key, RbState *state);
} RbGame;

/* Returns RB_FINE and writes the value (of a set, its first word), or returns the site where it failed. */
typedef int32_t (*RbRoutine)(const RbState *state, int32_t seat, int64_t *value);

/* A game's library has the first of these, and a library of its routines the second. */
const RbGame *rb_game(void);
RbRoutine rb_routine(int32_t number);

/* Both have this. From now on, slow loops on this thread give up once the flag is set: a listing or a routine
 * with RB_HALTED, and a step in a fault state that means nothing. NULL for no flag. */
void rb_heed(const int32_t *halt);

/* interface.Watch. `points` is NULL, or a flag for each point. */
typedef struct {
    RbRoutine routine;
    const uint8_t *points;
    int32_t wanted, stop, seat;
} RbWatch;
