#define _DEFAULT_SOURCE
#include "search.h"

#include <time.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "play.h"

#define SPECIALISED static inline __attribute__((always_inline))

enum { DEAD_END = -3, TOO_WIDE = -4, TOO_HEAVY = -5 }; /* a source's problems, besides RB_FINE and a site */
enum { AHEAD = 16 };                    /* how many successors ahead memory is fetched */
enum { NEAR = 4 };                      /* entries from its home where a key most often is */
enum { HUGE_PAGE = 2 << 20, HEADER = 64 };
enum { FIRST_BITS = 10, LAST_BITS = 31 };
static const double PATIENCE = 0.05;    /* seconds in one call, so that progress can be shown */

/* The table is open-addressed. The top bits of a key's hash give its home. An entry is 0, or the state's
 * number plus one with the other bits of the hash above it, so that most wrong keys are never fetched. */

SPECIALISED uint32_t hash_of(const uint64_t *key, int32_t words) {
    uint64_t hash = 0;
    for (int32_t k = 0; k < words; k++) {
        hash = (hash ^ key[k]) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * 0xBF58476D1CE4E5B9u >> 32);
}

/* The entry that holds this key, or else the empty one where it belongs. */
SPECIALISED uint32_t *probe(const RbSearch *search, const uint64_t *key, uint32_t hash, int32_t words) {
    int32_t bits = search->table_bits;
    uint32_t mask = (1u << bits) - 1, tag = hash << bits;
    for (uint32_t at = hash >> (32 - bits);; at = (at + 1) & mask) {
        uint32_t entry = search->table[at];
        if (!entry) return &search->table[at];
        if ((entry ^ tag) > mask) continue;
        const uint64_t *stored = search->keys + (int64_t)((entry ^ tag) - 1) * words;
        uint64_t differs = 0;
        for (int32_t k = 0; k < words; k++) differs |= stored[k] ^ key[k];
        if (!differs) return &search->table[at];
    }
}

/* The number of the state with this key, which is stored if it is new. There must be room. */
SPECIALISED int32_t intern(RbSearch *search, const uint64_t *key, uint32_t hash, int32_t parent, int32_t words) {
    uint32_t *entry = probe(search, key, hash, words), tag = hash << search->table_bits;
    if (!*entry) {
        for (int32_t k = 0; k < words; k++) search->keys[search->states * words + k] = key[k];
        search->parents[search->states] = parent;
        *entry = tag | (uint32_t)++search->states;
    }
    return (int32_t)(*entry ^ tag) - 1;
}

/* Much of a large search's time goes in reaching memory, and huge pages shorten that. A block keeps them
 * as it grows only if, with malloc's header, it fills a whole number of them. */
static size_t padded(size_t size) {
    return size < 2 * HUGE_PAGE ? size : (size + HEADER + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - HEADER;
}

static void *on_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)memory % 4096;
    if (memory && size >= 2 * HUGE_PAGE) madvise((char *)memory - before, size + before, MADV_HUGEPAGE);
#else
    (void)size;
#endif
    return memory;
}

/* `array` is the address of a pointer, which is left alone if there is no memory. */
static bool resize(void *array, int64_t count, size_t item_size) {
    void *memory;
    memcpy(&memory, array, sizeof memory);
    size_t size = padded((size_t)count * item_size);
    memory = on_huge_pages(realloc(memory, size), size);
    if (memory) memcpy(array, &memory, sizeof memory);
    return memory;
}

static bool rebuild_table(RbSearch *search, int32_t bits) {
    size_t size = padded(sizeof(uint32_t) << bits);
    uint32_t *table = on_huge_pages(calloc(size, 1), size), mask = (1u << bits) - 1, hashes[16];
    if (!table) return false;
    free(search->table); /* before the new one is touched, so that the two never take memory at once */
    search->table = table;
    search->table_bits = bits;
    int32_t words = search->desk->game->key_words;
    for (int64_t state = -16; state < search->states; state++) {
        uint32_t *hash = &hashes[state & 15];
        if (state >= 0) {
            uint32_t at = *hash >> (32 - bits);
            while (table[at]) at = (at + 1) & mask;
            table[at] = *hash << bits | (uint32_t)(state + 1);
        }
        if (state + 16 < search->states) {
            *hash = hash_of(search->keys + (state + 16) * words, words);
            __builtin_prefetch(&table[*hash >> (32 - bits)], 1);
        }
    }
    return true;
}

static int64_t memory_for(const RbSearch *search, int64_t states, int64_t transitions, int32_t bits) {
    int64_t edges = search->keeps_edges ? 8 * states + 4 * transitions : 0;
    return states * (8 * search->desk->game->key_words + 4) + edges + ((int64_t)4 << bits);
}

int64_t rb_search_memory(const RbSearch *search) {
    return memory_for(search, search->states, search->transitions, search->table_bits);
}

static __attribute__((noinline)) bool grow(RbSearch *search, int64_t states, int64_t transitions, int64_t limit) {
    if (states > search->state_room) {
        int64_t room = states + states / 2 + 256;
        if (!resize(&search->keys, room * search->desk->game->key_words, sizeof(uint64_t))) return false;
        if (!resize(&search->parents, room, sizeof(int32_t))) return false;
        if (search->keeps_edges && !resize(&search->offsets, room + 1, sizeof(int64_t))) return false;
        search->state_room = room;
    }
    if (search->keeps_edges && transitions >= search->edge_room) {
        int64_t room = transitions + transitions / 2 + 256;
        if (!resize(&search->targets, room, sizeof(int32_t))) return false;
        search->edge_room = room;
    }
    int32_t bits = FIRST_BITS > search->table_bits ? FIRST_BITS : search->table_bits;
    while (states > (int64_t)3 << (bits - 2) && bits < LAST_BITS) bits++;
    if (bits > search->table_bits && memory_for(search, states, transitions, bits) <= limit)
        rebuild_table(search, bits);
    /* Where a larger table does not fit, the old one fills up further. */
    return search->table && states <= (int64_t)7 << (search->table_bits - 3);
}

/* Make room for more transitions, each of which may lead to a new state. */
static inline bool reserve(RbSearch *search, int32_t more, int64_t limit) {
    int64_t states = search->states + more, transitions = search->transitions + more;
    if (memory_for(search, states, transitions, search->table_bits) > limit) return false;
    bool fits = states <= search->state_room && 4 * states <= (int64_t)3 << search->table_bits &&
                (!search->keeps_edges || transitions < search->edge_room);
    return fits || grow(search, states, transitions, limit);
}

static inline void keep_first(int32_t *first, int64_t state) {
    if (*first < 0) *first = (int32_t)state;
}

static void watch_state(RbSearch *search, int64_t number, const uint64_t *key) {
    RbState *state = search->desk->state;
    search->desk->game->unpack(key, state);
    for (int32_t which = 0; which < search->watch_count; which++) {
        RbWatched *seen = &search->watched[which];
        int32_t site;
        if (seen->found >= 0) continue;
        if (rb_look(&search->watches[which], state, &site)) {
            seen->found = (int32_t)number;
            search->found |= search->watches[which].stop;
        } else if (site >= 0 && seen->failed < 0) {
            seen->failed = (int32_t)number;
            seen->site = site;
        }
    }
}

/* Look at the states that were stored from `first` on. */
static inline void inspect(RbSearch *search, int64_t first) {
    const RbGame *game = search->desk->game;
    for (int64_t state = first; state < search->states; state++) {
        const uint64_t *key = search->keys + state * game->key_words;
        int32_t point = rb_key_point(game, key);
        keep_first(&search->first_at[point], state);
        if (search->watch_count && point < game->point_count) watch_state(search, state, key);
    }
}

int32_t rb_search_start(RbSearch *search, const uint64_t *key) {
    int32_t words = search->desk->game->key_words;
    int64_t before = search->states;
    if (!reserve(search, 1, INT64_MAX)) return RB_MAX_MEMORY;
    intern(search, key, hash_of(key, words), -1, words);
    inspect(search, before);
    search->level_end = search->states;
    return search->found ? RB_FOUND : RB_GO_ON;
}

/* Fetch the home of one later successor, and the stored key that a nearer one will be compared with. */
SPECIALISED void fetch_ahead(const RbSearch *search, const uint32_t *hash, int32_t words) {
    int32_t bits = search->table_bits;
    __builtin_prefetch(&search->table[hash[2 * AHEAD] >> (32 - bits)]);
    uint32_t mask = (1u << bits) - 1, home = hash[AHEAD] >> (32 - bits), tag = hash[AHEAD] << bits;
    uint32_t least = UINT32_MAX; /* an entry with the same tag leaves the least number */
    for (uint32_t step = 0; step < NEAR; step++) {
        uint32_t number = (search->table[(home + step) & mask] ^ tag) - 1;
        least = number < least ? number : least;
    }
    const uint64_t *stored = search->keys + (int64_t)(least < search->states ? least : 0) * words;
    for (int32_t k = 0; k < words; k += 8) __builtin_prefetch(stored + k);
    __builtin_prefetch(stored + words - 1);
}

SPECIALISED void intern_all(RbSearch *search, const RbBatch *batch, int32_t from, int32_t to, int32_t words) {
    int32_t *targets = search->keeps_edges ? search->targets + search->transitions : NULL;
    for (int32_t at = from; at < to; at++) {
        fetch_ahead(search, &batch->hashes[at], words);
        const uint64_t *key = batch->keys + (int64_t)at * words;
        int32_t target = intern(search, key, batch->hashes[at], (int32_t)search->expanded, words);
        if (targets) *targets++ = target;
    }
}

/* Store all the successors of the next state, or none of them. */
static inline int32_t commit_source(RbSearch *search, const RbBatch *batch, int32_t from, int32_t to) {
    int32_t words = search->desk->game->key_words;
    int64_t before = search->states;
    if (search->expanded == search->level_end) {
        search->depth++;
        search->level_end = before;
    }
    if (!reserve(search, to - from, search->max_memory)) return RB_MAX_MEMORY;
    if (words == 1) intern_all(search, batch, from, to, 1);
    else if (words == 2) intern_all(search, batch, from, to, 2);
    else if (words == 3) intern_all(search, batch, from, to, 3);
    else intern_all(search, batch, from, to, words);
    bool too_deep = search->depth >= search->max_depth;
    if ((too_deep || search->states > search->max_states) && search->states > before) {
        search->states = before; /* the table still has them, and rb_search_find allows for that */
        return too_deep ? RB_MAX_DEPTH : RB_MAX_STATES;
    }
    inspect(search, before);
    if (search->keeps_edges) search->offsets[search->expanded] = search->transitions;
    search->transitions += to - from;
    search->expanded++;
    return RB_GO_ON;
}

static int32_t commit_sources(RbSearch *search, const RbBatch *batch) {
    const RbGame *game = search->desk->game;
    for (int32_t source = batch->begin, from = 0; source < batch->end; from = batch->ends[source++]) {
        int32_t problem = batch->problems[source];
        if (problem < DEAD_END) return problem == TOO_WIDE ? RB_MAX_WIDTH : RB_MAX_MEMORY;
        int32_t stop = commit_source(search, batch, from, batch->ends[source]);
        if (stop) return stop;
        if (problem == DEAD_END) {
            int32_t point = rb_key_point(game, batch->sources + (int64_t)source * game->key_words);
            keep_first(&search->first_without_move[point], batch->first + source);
        } else if (problem != RB_FINE) {
            keep_first(&search->first_unlisted[problem], batch->first + source);
        }
        if (search->found) return RB_FOUND;
        if (rb_is_set(search->halt)) return RB_HALT;
    }
    return RB_GO_ON;
}

static void note_marks(RbSearch *search, const RbBatch *batch, int64_t first) {
    for (int32_t site = 0; site < search->desk->game->site_count; site++)
        if (batch->desk->marks[site]) keep_first(&search->first_marking[site], first);
}

int32_t rb_search_commit(RbSearch *search, RbBatch *batch) {
    int64_t first = search->expanded;
    int32_t stop = commit_sources(search, batch);
    if (search->expanded == batch->first + batch->end) {
        note_marks(search, batch, first);
        return stop;
    }
    /* The search ends inside this batch, so mark again what the committed part of it marks. */
    batch->end = batch->begin;
    batch->count = (int32_t)(search->expanded - batch->first);
    while (batch->end < batch->count && rb_batch_expand(batch, INT32_MAX) == RB_GO_ON)
        note_marks(search, batch, first);
    return stop;
}

int64_t rb_search_find(const RbSearch *search, const uint64_t *key) {
    int32_t words = search->desk->game->key_words;
    if (!search->table) return -1;
    int64_t state = (int64_t)(*probe(search, key, hash_of(key, words), words) & ((1u << search->table_bits) - 1)) - 1;
    return state < search->states ? state : -1;
}

void rb_search_drop_table(RbSearch *search) {
    free(search->table);
    search->table = NULL;
}

int32_t rb_search_restore_table(RbSearch *search) {
    return search->table || !search->states || rebuild_table(search, search->table_bits);
}

void rb_search_free(RbSearch *search) {
    free(search->keys);
    free(search->parents);
    free(search->offsets);
    free(search->targets);
    free(search->table);
}

/* The batch takes a copy of its sources, since the store may move while it is being expanded. */
void rb_batch_load(RbBatch *batch, const RbSearch *search, int64_t first, int32_t count) {
    int32_t words = batch->desk->game->key_words;
    batch->count = batch->begin = batch->end = 0;
    if (count > batch->source_room) {
        if (!resize(&batch->sources, (int64_t)count * words, sizeof(uint64_t)) ||
            !resize(&batch->ends, count, sizeof(int32_t)) || !resize(&batch->problems, count, sizeof(int32_t)))
            return;
        batch->source_room = count;
    }
    memcpy(batch->sources, search->keys + first * words, (size_t)count * (size_t)words * sizeof(uint64_t));
    batch->search = search;
    batch->first = first;
    batch->count = count;
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool make_key_room(RbBatch *batch, int32_t count) {
    int32_t room = count + count / 2 + 64;
    if (!resize(&batch->keys, (int64_t)room * batch->desk->game->key_words, sizeof(uint64_t))) return false;
    if (!resize(&batch->hashes, room + 2 * AHEAD, sizeof(uint32_t))) return false;
    batch->key_room = room;
    return true;
}

int32_t rb_batch_expand(RbBatch *batch, int32_t enough) {
    if (!batch->count || (!batch->key_room && !make_key_room(batch, 0))) return RB_MAX_MEMORY;
    const int32_t *halt = batch->search->halt;
    int64_t max_width = batch->search->max_width, max_memory = batch->search->max_memory;
    RbDesk *desk = batch->desk;
    const RbGame *game = desk->game;
    const int32_t *choices[RB_SEATS];
    int32_t words = game->key_words, made = 0, source = batch->begin = batch->end, since_clock = 0;
    double began = now();
    memset(desk->marks, 0, (size_t)game->site_count * sizeof(uint64_t));
    for (; source < batch->count && made < enough; source++) {
        if (since_clock > 256) {
            if (now() - began > PATIENCE) break;
            since_clock = 0;
        }
        game->unpack(batch->sources + (int64_t)source * words, desk->state);
        int32_t site = game->list(desk->state, &desk->moves, desk->marks), count = rb_transitions(&desk->moves);
        if (count > max_width || (int64_t)count * words * 8 > max_memory) {
            batch->ends[source] = made;
            batch->problems[source++] = count > max_width ? TOO_WIDE : TOO_HEAVY;
            break;
        }
        if (made + count >= batch->key_room && !make_key_room(batch, made + count)) return RB_MAX_MEMORY;
        rb_first_choices(&desk->moves, choices);
        for (int32_t end = made + count; made < end && !rb_is_set(halt); made++) {
            rb_copy(game, desk->next, desk->state);
            game->step(desk->next, choices, desk->marks);
            game->pack(desk->next, batch->keys + (int64_t)made * words);
            rb_next_choices(game, &desk->moves, choices);
        }
        if (rb_is_set(halt)) return RB_HALT;
        batch->ends[source] = made;
        batch->problems[source] = desk->moves.asked && !count ? DEAD_END : site;
        since_clock += count + 1;
    }
    for (int32_t at = 0; at < made; at++) batch->hashes[at] = hash_of(batch->keys + (int64_t)at * words, words);
    memset(batch->hashes + made, 0, 2 * AHEAD * sizeof(uint32_t)); /* for fetch_ahead */
    batch->end = source;
    batch->transitions = made;
    batch->seconds = now() - began;
    return RB_GO_ON;
}

void rb_batch_free(RbBatch *batch) {
    free(batch->sources);
    free(batch->keys);
    free(batch->hashes);
    free(batch->ends);
    free(batch->problems);
}
