/* Tree search. tree.py is its definition. */
#pragma once
#include "desk.h"

typedef struct {
    int32_t count;
    const int32_t *at;
} RbSlotList;

/* outlook.Outlook */
typedef struct {
    RbSlotList plain, piles, cards, card_sets, faces;
} RbOutlook;

/* A place in the table of nodes, which is free while its key is 0. */
typedef struct {
    uint64_t key;
    int64_t first; /* of its branches */
} RbNode;

typedef struct {
    int64_t visits, worth;
} RbBranch;

typedef struct {
    RbBranch *branch;
    int32_t seat;
} RbVisit;

typedef struct {
    int64_t total, count;
} RbScale;

/* The caller gives all the memory, zeroed. `progress` and `score` may be NULL. */
typedef struct {
    int64_t horizon, depth, explore, noise, haste; /* tree.Tuning */
    RbRoutine progress, score;
    const RbOutlook *outlooks; /* by seat */
    const RbState *guesses;
    int64_t guess_count;
    RbNode *nodes;
    int64_t places; /* in `nodes`: a power of two, above `max_nodes` */
    RbBranch *branches;
    int64_t max_nodes, max_branches;
    RbVisit *path; /* room for `depth` visits by each seat */
    uint64_t seed;

    uint64_t rng;
    int64_t node_count, branch_count, iterations;
    RbScale by_progress, by_score;
} RbTree;

void rb_tree_grow(RbDesk *desk, RbTree *tree, int64_t iterations);

/* A branch for each of this seat's first moves. */
const RbBranch *rb_tree_root(RbDesk *desk, RbTree *tree, int32_t seat);
