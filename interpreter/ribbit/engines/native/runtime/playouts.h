/* Playouts. engines/python_playouts.py is their definition. */
#pragma once
#include "desk.h"

/* interface.Keep and Gauge. `when` may be NULL, and `points` has a flag for each point. */
enum { RB_KEEP_FIRST, RB_KEEP_LAST, RB_KEEP_LARGEST, RB_KEEP_SMALLEST, RB_KEEP_SUM };
typedef struct {
    RbRoutine routine, when;
    const uint8_t *points;
    int32_t keep;
} RbGauge;

/* interface.Plan. `guide`, `verb_weights` and `score` may be NULL. */
typedef struct {
    uint64_t seed, noise;
    RbRoutine guide, score;
    int32_t guide_has_seat, minimise, steer_chance;
    const int32_t *verb_weights;
    const RbState *starts;
    int64_t start_count;
    int32_t max_steps, watch_count;
    const RbWatch *watches;
    int32_t verb_first, gauge_count;
    const RbGauge *gauges;
    int32_t opening_seat, opening_move; /* the seat is -1 for none */
    const int32_t *halt; /* set from another thread to abandon the batches that are running */
} RbPlan;

typedef struct {
    int64_t step, game; /* -1 until then */
} RbSighting;

typedef struct {
    RbSighting found, failed;
    int64_t site;
    int64_t done_in; /* the last game in which it was found */
} RbSeen;

/* The caller zeroes the numbers, fills `ends`, `seen` and `misread` with -1, and leaves room for every game. */
typedef struct {
    int64_t games, finished, cut_off, broken, steps, moves, decisions, forced;
    int32_t found;
    RbSighting *ends;                              /* by the value of slot 0, as if every fault were a state */
    RbSeen *seen;                                  /* for each watch */
    int32_t *points, *winners, *lengths, *step_lengths; /* for each finished game */
    int64_t *numbers;                              /* the same */
    int64_t *scores;                               /* the same, for each seat */
    int64_t *readings;                             /* the same, for each gauge; INT64_MIN if it was never read */
    int32_t *misread;                              /* for each gauge: the lowest site where it failed */
    int32_t *by_verb;                              /* room for a count for each verb */
    int64_t *cut_off_games;
} RbTally;

/* What to write down. Any may be NULL, and the first two are for one game. */
typedef struct {
    int32_t *choices; /* for each step, for each player: a move, with a weight of 0 if it was not asked */
    uint64_t *keys;   /* the state after each `every` steps */
    int32_t every;
    uint64_t *last_keys; /* for each game, its last state */
} RbRecord;

/* Marks are added to the desk's, and the last game's last state is left there. `record` may be NULL. */
void rb_playouts(RbDesk *desk, const RbPlan *plan, int64_t first, int64_t count, RbTally *tally,
                 const RbRecord *record);
