#include "playouts.h"

#include "play.h"
#include "rng.h"

/* What a guided seat makes of a move that faults, that wins or loses, or after which the guide fails. */
static const int64_t FAULT = INT64_MAX, WIN = INT64_MAX - 1, LOSS = INT64_MIN + 1, UNKNOWN = INT64_MIN;

static inline bool keep_sooner(RbSighting *kept, RbSighting here) {
    bool sooner = (uint64_t)here.step < (uint64_t)kept->step; /* games come in order, and -1 is the latest */
    if (sooner) *kept = here;
    return sooner;
}

static void watch(const RbPlan *plan, const RbState *state, RbSighting here, RbTally *tally) {
    for (int32_t which = 0; which < plan->watch_count; which++) {
        RbSeen *seen = &tally->seen[which];
        int32_t site;
        if (seen->done_in == here.game) continue;
        if (rb_look(&plan->watches[which], state, &site)) {
            seen->done_in = here.game;
            keep_sooner(&seen->found, here);
            tally->found |= plan->watches[which].stop;
        } else if (site != RB_FINE && keep_sooner(&seen->failed, here)) {
            seen->site = site;
        }
    }
}

/* A game's readings are kept in the row that it will have if it finishes. */
static __attribute__((noinline)) void read_gauges(const RbPlan *plan, const RbState *state, int64_t step, RbTally *tally) {
    int64_t *readings = tally->readings + tally->finished * plan->gauge_count;
    for (int32_t which = 0; which < plan->gauge_count; which++) {
        const RbGauge *gauge = &plan->gauges[which];
        int64_t old = readings[which] = step ? readings[which] : UNKNOWN, wanted = 1, new = 0;
        if (!gauge->points[rb_point(state)] || (old != UNKNOWN && gauge->keep == RB_KEEP_FIRST)) continue;
        int32_t site = gauge->when ? gauge->when(state, 0, &wanted) : RB_FINE;
        if (site == RB_FINE && wanted) {
            site = gauge->routine(state, 0, &new);
            bool stays = gauge->keep == RB_KEEP_LARGEST ? old > new : gauge->keep == RB_KEEP_SMALLEST && old < new;
            readings[which] = old == UNKNOWN ? new : gauge->keep == RB_KEEP_SUM ? old + new : stays ? old : new;
        }
        if ((uint32_t)site < (uint32_t)tally->misread[which]) tally->misread[which] = site;
    }
}

static __attribute__((noinline)) const int32_t *pick_verb_first(const RbDesk *desk, int32_t place, int32_t *by_verb, RbRng *rng) {
    const RbGame *game = desk->game;
    int32_t verbs = 0, verb = -1;
    memset(by_verb, 0, (size_t)game->verb_count * sizeof(int32_t));
    for (int32_t index = 0; index < desk->moves.counts[place]; index++)
        verbs += !by_verb[rb_move(game, &desk->moves, place, index)[RB_VERB]]++;
    for (int64_t left = (int64_t)rb_below(rng, (uint64_t)verbs); left >= 0;) left -= by_verb[++verb] > 0;
    const int32_t *move = desk->moves.first[place];
    for (int64_t left = (int64_t)rb_below(rng, (uint64_t)by_verb[verb]); (left -= move[RB_VERB] == verb) >= 0;)
        move += game->move_size;
    return move;
}

static int64_t worth_of(const RbGame *game, const RbPlan *plan, const RbState *state, int32_t seat) {
    int32_t point = rb_point(state);
    int64_t value;
    if (point >= game->point_count) return FAULT;
    if (plan->guide_has_seat && game->points[point].rest == RB_OVER && rb_winners(game, state))
        return rb_winners(game, state) >> seat & 1 ? WIN : LOSS;
    if (plan->guide(state, seat, &value) != RB_FINE) return UNKNOWN;
    return plan->minimise ? -value : value;
}

/* Each seat in turn changes its choice to the one that the guide likes best. */
static __attribute__((noinline)) RbRng improve(RbDesk *desk, const RbPlan *plan, RbRng rng, const int32_t **choices) {
    const RbGame *game = desk->game;
    const RbMoves *moves = &desk->moves;
    for (int32_t place = 0; place < moves->asked; place++) {
        if (moves->counts[place] == 1 || rb_happens(&rng, plan->noise)) continue;
        int32_t seat = moves->seats[place];
        const int32_t *pick = choices[seat];
        int64_t best = UNKNOWN;
        uint64_t ties = 0;
        for (int32_t index = 0; index < moves->counts[place] && !rb_is_set(plan->halt); index++) {
            choices[seat] = rb_move(game, moves, place, index);
            rb_copy(game, desk->next, desk->state);
            game->step(desk->next, choices, desk->spare_marks);
            int64_t worth = worth_of(game, plan, desk->next, seat);
            if (worth > best) best = worth, ties = 0;
            if (worth == best && rb_below(&rng, ++ties) == 0) pick = choices[seat];
        }
        choices[seat] = pick;
    }
    return rng;
}

static void write_step(const RbDesk *desk, const int32_t **choices, const RbRecord *record, int64_t step) {
    const RbGame *game = desk->game;
    for (int32_t place = 0; record->choices && place < desk->moves.asked; place++) {
        int32_t seat = desk->moves.seats[place];
        int32_t *to = record->choices + ((step - 1) * game->players + seat) * game->move_size;
        memcpy(to, choices[seat], (size_t)game->move_size * sizeof(int32_t));
    }
    if (record->keys && step % record->every == 0)
        game->pack(desk->state, record->keys + (step / record->every - 1) * game->key_words);
}

static void break_off(RbTally *tally, int32_t end, RbSighting here) {
    if (end >= 0) keep_sooner(&tally->ends[end], here); /* less only if halted, and then nothing counts */
    tally->broken++;
}

static void finish(const RbDesk *desk, const RbPlan *plan, RbSighting here, int32_t length, RbTally *tally) {
    const RbGame *game = desk->game;
    int64_t row = tally->finished;
    for (int32_t seat = 0; plan->score && seat < game->players; seat++) {
        int32_t site = plan->score(desk->state, seat, &tally->scores[row * game->players + seat]);
        if (site != RB_FINE) {
            break_off(tally, game->point_count + site, here);
            return;
        }
    }
    keep_sooner(&tally->ends[rb_point(desk->state)], here);
    tally->points[row] = rb_point(desk->state);
    tally->winners[row] = (int32_t)rb_winners(game, desk->state);
    tally->numbers[row] = here.game;
    tally->lengths[row] = length;
    tally->step_lengths[row] = (int32_t)here.step;
    tally->finished++;
}

/* List the moves to pick from. If the game ends here instead, put the reason in the tally. */
static inline bool goes_on(RbDesk *desk, const RbPlan *plan, RbSighting here, int32_t length, RbTally *tally) {
    const RbGame *game = desk->game;
    int32_t point = rb_point(desk->state), site;
    if (point < game->point_count && plan->watch_count) watch(plan, desk->state, here, tally);
    if (plan->gauge_count && point < game->point_count) read_gauges(plan, desk->state, here.step, tally);
    if (point >= game->point_count || game->points[point].rest == RB_STUCK)
        break_off(tally, point, here);
    else if (game->points[point].rest == RB_OVER)
        finish(desk, plan, here, length, tally);
    else if (tally->found)
        return false;
    else if (here.step >= plan->max_steps)
        tally->cut_off_games[tally->cut_off++] = here.game;
    else if ((site = game->list(desk->state, &desk->moves, desk->marks)) != RB_FINE)
        break_off(tally, game->point_count + site, here);
    else if (!rb_transitions(&desk->moves))
        break_off(tally, point, here);
    else
        return true;
    return false;
}

static inline void play(RbDesk *desk, const RbPlan *plan, int64_t number, RbTally *tally, const RbRecord *record) {
    const RbGame *game = desk->game;
    const RbMoves *moves = &desk->moves;
    const int32_t *choices[RB_SEATS];
    RbRng rng = rb_rng(plan->seed, (uint64_t)number);
    RbSighting here = {0, number};
    int32_t length = 0;
    int64_t origin = plan->start_count > 1 ? number % plan->start_count : 0;
    rb_copy(game, desk->state, (const RbState *)((const char *)plan->starts + origin * game->state_size));
    bool looks = plan->watch_count || plan->gauge_count || plan->guide || record;
    while (!rb_is_set(plan->halt)) {
        int32_t point = rb_point(desk->state);
        if (!looks && point < game->point_count && game->points[point].draw && here.step < plan->max_steps) {
            choices[0] = game->points[point].draw(desk->state, &desk->moves, rb_random(&rng));
            game->step(desk->state, choices, desk->marks);
            here.step++;
            continue;
        }
        if (!goes_on(desk, plan, here, length, tally)) break;
        bool chance = game->points[point].rest == RB_CHANCE;
        if (chance) {
            choices[0] = rb_pick_weighted(game, moves, 0, NULL, &rng);
        } else {
            for (int32_t place = 0; place < moves->asked; place++) {
                int32_t seat = moves->seats[place];
                if (plan->verb_first >> seat & 1) {
                    RbRng own = rng; /* so that `rng` can stay in a register */
                    choices[seat] = pick_verb_first(desk, place, tally->by_verb, &own);
                    rng = own;
                } else {
                    choices[seat] = plan->verb_weights ? rb_pick_weighted(game, moves, place, plan->verb_weights, &rng)
                                                       : rb_pick(game, moves, place, &rng);
                }
                tally->forced += moves->counts[place] == 1;
            }
            tally->decisions += moves->asked;
            length++;
        }
        if (plan->guide && (!chance || (plan->steer_chance && !plan->guide_has_seat)))
            rng = improve(desk, plan, rng, choices);
        for (int32_t place = 0; !here.step && place < moves->asked; place++)
            if (moves->seats[place] == plan->opening_seat)
                choices[plan->opening_seat] = rb_move(game, moves, place, plan->opening_move);
        game->step(desk->state, choices, desk->marks);
        here.step++;
        if (record) write_step(desk, choices, record, here.step);
    }
    tally->steps += here.step;
    tally->moves += length;
    tally->games++;
}

void rb_playouts(RbDesk *desk, const RbPlan *plan, int64_t first, int64_t count, RbTally *tally,
                 const RbRecord *record) {
    for (int64_t done = 0; done < count && !tally->found; done++) {
        if (rb_is_set(plan->halt)) return;
        play(desk, plan, first + done, tally, record);
        if (record && record->last_keys) desk->game->pack(desk->state, record->last_keys + done * desk->game->key_words);
    }
}
