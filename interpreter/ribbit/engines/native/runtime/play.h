/* Helpers for any unit that plays a game. */
#pragma once
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"
#include "rng.h"

static inline void *rb_slot(const RbGame *game, const RbState *state, int32_t slot) {
    return (char *)state + game->slots[slot].offset;
}

/* Slot 0, which comes first. It is `point_count + site` in a fault state. */
static inline int32_t rb_point(const RbState *state) { return *(const int32_t *)state; }

static inline int32_t rb_key_point(const RbGame *game, const uint64_t *key) {
    return (int32_t)(key[0] & (uint64_t)game->point_mask);
}

static inline uint32_t rb_winners(const RbGame *game, const RbState *state) {
    return (uint32_t)*(const uint64_t *)rb_slot(game, state, 1);
}

static inline void rb_copy(const RbGame *game, RbState *to, const RbState *from) {
    memcpy(to, from, (size_t)game->state_size);
}

/* Move `index` of the seat at `place` among those that are asked. */
static inline const int32_t *rb_move(const RbGame *game, const RbMoves *moves, int32_t place, int32_t index) {
    return moves->first[place] + index * game->move_size;
}

/* The number of transitions, or INT32_MAX if there are more: 0 at an end, a dead end and where listing failed. */
static inline int32_t rb_transitions(const RbMoves *moves) {
    if (moves->asked == 1) return moves->counts[0];
    int64_t product = moves->asked > 0;
    for (int32_t place = 0; place < moves->asked; place++) {
        product *= moves->counts[place];
        if (product > INT32_MAX) product = INT32_MAX;
    }
    return (int32_t)product;
}

static inline bool rb_is_set(const int32_t *flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }

static inline void rb_first_choices(const RbMoves *moves, const int32_t **choices) {
    for (int32_t place = 0; place < moves->asked; place++) choices[moves->seats[place]] = moves->first[place];
}

/* Turn to the next joint move, as an odometer does: the last seat's changes fastest. */
static inline void rb_next_choices(const RbGame *game, const RbMoves *moves, const int32_t **choices) {
    for (int32_t place = moves->asked; place--;) {
        const int32_t **choice = &choices[moves->seats[place]];
        *choice += game->move_size;
        if (*choice != rb_move(game, moves, place, moves->counts[place])) return;
        *choice = moves->first[place];
    }
}

static inline const int32_t *rb_pick(const RbGame *game, const RbMoves *moves, int32_t place, RbRng *rng) {
    return rb_move(game, moves, place, (int32_t)rb_below(rng, (uint64_t)moves->counts[place]));
}

static inline int64_t rb_weight(const int32_t *move, const int32_t *verb_weights) {
    return verb_weights ? verb_weights[move[RB_VERB]] : move[RB_WEIGHT];
}

/* Pick by the weights of the verbs or, if they are NULL, by the moves' own, as chance does. */
static inline const int32_t *rb_pick_weighted(const RbGame *game, const RbMoves *moves, int32_t place,
                                              const int32_t *verb_weights, RbRng *rng) {
    int32_t count = moves->counts[place];
    int64_t total = 0;
    for (int32_t index = 0; index < count; index++)
        total += rb_weight(rb_move(game, moves, place, index), verb_weights);
    int64_t left = (int64_t)rb_below(rng, (uint64_t)total);
    if (total == count) return rb_move(game, moves, place, (int32_t)left);
    const int32_t *move = moves->first[place];
    while ((left -= rb_weight(move, verb_weights)) >= 0) move += game->move_size;
    return move;
}

/* Whether this is the state that the watch wants. `site` gets RB_FINE or where its routine failed. */
static inline bool rb_look(const RbWatch *watch, const RbState *state, int32_t *site) {
    int64_t value;
    *site = RB_FINE;
    if (watch->points && !watch->points[rb_point(state)]) return false;
    *site = watch->routine(state, watch->seat, &value);
    return *site == RB_FINE && (value != 0) == watch->wanted;
}
