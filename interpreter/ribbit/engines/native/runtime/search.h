/* Breadth-first search. Any number of threads expand batches of states, and one commits the batches in
 * order, so that states get the numbers that a search on one thread would give them. */
#pragma once
#include "desk.h"

enum { RB_GO_ON, RB_FOUND, RB_MAX_STATES, RB_MAX_DEPTH, RB_MAX_MEMORY, RB_MAX_WIDTH, RB_HALT };

typedef struct {
    int32_t found, failed, site; /* each is -1 until then */
} RbWatched;

typedef struct {
    /* Set by the caller, who also owns these arrays and fills them with -1. */
    RbDesk *desk;
    int64_t max_states, max_depth, max_memory, max_width;
    const int32_t *halt;
    int32_t keeps_edges, watch_count;
    const RbWatch *watches;
    RbWatched *watched;
    int32_t *first_at;           /* the first state with each value of slot 0 */
    int32_t *first_without_move; /* by point */
    int32_t *first_unlisted;     /* by site */
    int32_t *first_marking;      /* by site: the start of the first batch that marked it */

    int64_t states, expanded, transitions, depth, level_end;
    int32_t found;
    uint64_t *keys;
    int32_t *parents;
    int64_t *offsets; /* where the edges of each expanded state begin; there is room for states + 1 */
    int32_t *targets;
    int64_t state_room, edge_room;
    uint32_t *table;
    int32_t table_bits;
} RbSearch;

typedef struct {
    RbDesk *desk;                /* set by the caller */
    const RbSearch *search;      /* only its limits and its `halt` are read while expanding */
    int64_t first;               /* the number of the first source */
    int32_t count;               /* sources loaded; 0 if there was no memory for them */
    int32_t begin, end;          /* the sources that the last rb_batch_expand got through */
    int32_t transitions;         /* that it found */
    double seconds;              /* that it took */
    uint64_t *sources, *keys;    /* of the sources, and of their successors */
    uint32_t *hashes;            /* of the successors */
    int32_t *ends, *problems;    /* for each source: where its successors end, and what is wrong with it */
    int32_t source_room, key_room;
} RbBatch;

/* These return RB_GO_ON, or why the search must end. */
int32_t rb_search_start(RbSearch *search, const uint64_t *key);
int32_t rb_search_commit(RbSearch *search, RbBatch *batch);
/* Carries on from `end`, but stops early once it has `enough` transitions or has taken a while. */
int32_t rb_batch_expand(RbBatch *batch, int32_t enough);

void rb_batch_load(RbBatch *batch, const RbSearch *search, int64_t first, int32_t count);
int64_t rb_search_find(const RbSearch *search, const uint64_t *key); /* -1 if it is not stored */
/* Once the search is over, the table that finds states can be dropped, and made again. 0 if there is no memory. */
void rb_search_drop_table(RbSearch *search);
int32_t rb_search_restore_table(RbSearch *search);
int64_t rb_search_memory(const RbSearch *search);
void rb_search_free(RbSearch *search);
void rb_batch_free(RbBatch *batch);
