/* The solver's inner loops, over a graph in CSR form. They know no game. See solver.py. */
#pragma once
#include <stdint.h>

enum { RB_OPENS = 1, RB_TRAPPED = 2, RB_UNDONE = 4 };

/* rb_sort puts the states in an order in which play only moves to earlier places, or within a strongly
 * connected component. The order is cut into tiers. An even tier has no cycles. An odd one has components
 * with cycles, none of which leads to another, so that threads can take one each. */
typedef struct {
    int64_t states;
    const int64_t *offsets;
    const int32_t *targets;
    double *flow; /* by transition: its probability. One with 0 is not there. */
    const int32_t *halt;
    int32_t *order; /* by place: the state */
    int32_t *place; /* by state; -1 if play cannot come there from state 0 */
    uint8_t *flags; /* by place. The first of a component OPENS it. */
} RbGraph;

/* Returns the number of tiers, and where each begins in memory that rb_release frees; or 0, if halted or out
 * of memory. The functions after these take the places from `from` up to `to`, which hold whole components. */
int32_t rb_sort(RbGraph *graph, int64_t **starts);
void rb_release(int64_t *starts);

/* Play that follows `flow`. */
typedef struct {
    double *mass;         /* by state: what sets out there; afterwards, what passes through */
    const uint8_t *stops; /* NULL, or by state: whether mass stays there */
    float *steps;         /* NULL, or by state: a bound on the mean number of steps before it */
} RbChain;

typedef struct {
    double lost;  /* a bound on the mass that was dropped or rounded away */
    double steps; /* a bound on the mean number of steps inside one component */
} RbSlack;

/* For an odd tier. It marks a component UNDONE, and leaves it alone, if mass leaves it too slowly. */
RbSlack rb_circulate(RbGraph *graph, RbChain *chain, int64_t from, int64_t to);
/* For a whole tier. Mass takes the transitions to places below `below`. Returns a bound on the rounding. */
double rb_pass_on(const RbGraph *graph, RbChain *chain, int64_t from, int64_t to, int64_t below, double steps);

/* A game in turns, in which one seat wants the value high and the other low. Values lie from -1 to 1. */
typedef struct {
    const int32_t *rows; /* by state: how many moves the first seat has, 1 if it is not asked, 0 at chance */
    double *floor, *ceiling;
    double *values;   /* NULL for halfway between those */
    double tolerance; /* what one component may add to the distance from floor to ceiling */
    int32_t sweeps;   /* over one component, at most */
    int32_t decides;  /* whether to write the strategies to `flow`, and to mark what stays UNDONE */
} RbValues;

void rb_look_ahead(RbGraph *graph, RbValues *values, int64_t from, int64_t to); /* for an even tier */
void rb_narrow(RbGraph *graph, RbValues *values, int64_t from, int64_t to);     /* for an odd one */

/* One stage of a game in which the seats may choose at once, as stage_game.py lays it out. */
typedef struct {
    int64_t size;
    const int64_t *states, *starts, *heights, *widths; /* by state of the stage; `starts` has one more */
    const int64_t *targets, *inner_targets;            /* by transition */
    const double *chances;
    double *values; /* by state of the game */
} RbStage;

/* Value iteration that comes back only to where something has moved by `enough`. Returns 0 if out of memory. */
int32_t rb_relax(const RbStage *stage, int32_t sweeps, double enough, const int32_t *halt);

/* Optimal mixes of `count` matrix games in a row. Returns 0 if there was no memory. */
int32_t rb_matrices(const double *games, int64_t count, int32_t height, int32_t width, double *rows, double *columns);
