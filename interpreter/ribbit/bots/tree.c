#include "tree.h"

#include "play.h"

enum { WIN = 1 << 16, EVEN = WIN / 2, LARGEST = 1 << 24 };

static inline uint64_t stir(uint64_t hash, uint64_t word) { return rb_mix(hash + RB_GOLDEN) ^ word; }

static uint64_t seen(const RbDesk *desk, const RbTree *tree, int32_t seat) {
    const RbGame *game = desk->game;
    const RbOutlook *outlook = &tree->outlooks[seat];
    const int32_t *faces = outlook->faces.at;
    uint64_t hash = (uint64_t)seat;
#define EACH(list) for (const int32_t *at = outlook->list.at; at != outlook->list.at + outlook->list.count; at++)
#define WORDS for (int32_t k = 0; k < game->slots[*at].words; k++)
#define WORD ((const uint64_t *)rb_slot(game, desk->state, *at))[k]
#define NUMBER (*(const int32_t *)rb_slot(game, desk->state, *at))
    EACH(plain) {
        if (!game->slots[*at].words) hash = stir(hash, (uint64_t)NUMBER);
        WORDS hash = stir(hash, WORD);
    }
    EACH(piles) {
        uint64_t count = 0;
        WORDS count += (uint64_t)__builtin_popcountll(WORD);
        hash = stir(hash, count);
    }
    EACH(cards) hash = stir(hash, (uint64_t)(NUMBER >= 0 ? faces[NUMBER] : -1));
    EACH(card_sets) {
        uint64_t sum = 0; /* which does not depend on the order */
        WORDS for (uint64_t left = WORD; left; left &= left - 1)
            sum += rb_mix(RB_GOLDEN + (uint64_t)faces[64 * k + __builtin_ctzll(left)]);
        hash = stir(hash, sum);
    }
    return hash;
}

/* The branches of the node for the seat at `place`, which is added if it is new; NULL if there is no room. */
static RbBranch *node_at(const RbDesk *desk, RbTree *tree, int32_t place) {
    const RbMoves *moves = &desk->moves;
    int32_t count = moves->counts[place];
    uint64_t key = seen(desk, tree, moves->seats[place]);
    for (int32_t index = 0; index < count; index++)
        key = stir(key, (uint64_t)rb_move(desk->game, moves, place, index)[RB_VERB]);
    /* The count is part of the key itself, so even a clash of hashes cannot overrun a node. */
    key = rb_mix(key) << 17 | (uint64_t)count;
    uint64_t at = key >> 17;
    RbNode *node;
    while ((node = &tree->nodes[at++ & (uint64_t)(tree->places - 1)])->key != key) {
        if (node->key) continue;
        if (tree->node_count == tree->max_nodes || tree->branch_count + count > tree->max_branches) return NULL;
        *node = (RbNode){key, tree->branch_count};
        tree->node_count++;
        tree->branch_count += count;
        break;
    }
    return tree->branches + node->first;
}

static int64_t root_of(int64_t square) {
    int64_t root = 0;
    for (int64_t bit = (int64_t)1 << (63 - __builtin_clzll((uint64_t)square | 1)) / 2; bit; bit /= 2)
        if ((root + bit) * (root + bit) <= square) root += bit;
    return root;
}

static RbBranch sum_of(const RbBranch *node, int32_t count) {
    RbBranch sum = {0, 0};
    for (int32_t pick = 0; node && pick < count; pick++)
        sum.visits += node[pick].visits, sum.worth += node[pick].worth;
    return sum;
}

static int32_t promising(const RbTree *tree, const RbBranch *node, int32_t count, RbBranch sum, int32_t first) {
    int64_t average = sum.worth / sum.visits, best = -1;
    int64_t pull = tree->explore * root_of((sum.visits << 16) / count) >> 8;
    int32_t chosen = first;
    for (int32_t turn = 0, pick = first; turn < count; turn++, pick = pick + 1 < count ? pick + 1 : 0) {
        int64_t promise = (node[pick].worth + average + pull) / (node[pick].visits + 1);
        if (promise > best) best = promise, chosen = pick;
    }
    return chosen;
}

static int64_t measure(RbRoutine routine, const RbState *state, int32_t seat) {
    int64_t value;
    if (routine(state, seat, &value) != RB_FINE) return 0;
    return value < -LARGEST ? -LARGEST : value > LARGEST ? LARGEST : value;
}

static bool is_over(const RbGame *game, const RbState *state) {
    return rb_point(state) < game->point_count && game->points[rb_point(state)].rest == RB_OVER;
}

static void follow(RbDesk *desk, RbState *state, const int32_t *picks) {
    const int32_t *choices[RB_SEATS];
    for (int32_t place = 0; place < desk->moves.asked; place++)
        choices[desk->moves.seats[place]] = rb_move(desk->game, &desk->moves, place, picks[place]);
    desk->game->step(state, choices, desk->spare_marks);
}

static int32_t guided(RbDesk *desk, const RbTree *tree, RbRng *rng, const int32_t *blind, int32_t place) {
    const RbGame *game = desk->game;
    int32_t seat = desk->moves.seats[place], count = desk->moves.counts[place], chosen = blind[place];
    if (!tree->progress || rb_happens(rng, (uint64_t)tree->noise)) return chosen;
    int32_t picks[RB_SEATS];
    memcpy(picks, blind, (size_t)desk->moves.asked * sizeof *picks);
    int64_t best = INT64_MIN;
    for (int32_t turn = 0; turn < count; turn++, picks[place] = picks[place] + 1 < count ? picks[place] + 1 : 0) {
        rb_copy(game, desk->next, desk->state);
        follow(desk, desk->next, picks);
        int64_t promise;
        if (rb_point(desk->next) >= game->point_count)
            promise = -LARGEST - 1;
        else if (is_over(game, desk->next) && rb_winners(game, desk->next))
            promise = rb_winners(game, desk->next) >> seat & 1 ? LARGEST + 1 : -LARGEST - 1;
        else
            promise = measure(tree->progress, desk->next, seat);
        if (promise > best) best = promise, chosen = picks[place];
    }
    return chosen;
}

static void scale(RbScale *scale, int32_t players, const int64_t *each, int64_t *worths) {
    int64_t leads[RB_SEATS], total = 0;
    for (int32_t seat = 0; seat < players; seat++) total += each[seat];
    for (int32_t seat = 0; seat < players; seat++) {
        leads[seat] = players > 1 ? players * each[seat] - total : total;
        scale->total += llabs(leads[seat]);
    }
    scale->count += players;
    int64_t usual = 32 * scale->total / scale->count + 1;
    for (int32_t seat = 0; seat < players; seat++) {
        int64_t size = EVEN * 16 * llabs(leads[seat]) / (16 * llabs(leads[seat]) + usual);
        worths[seat] = leads[seat] > 0 ? EVEN + size : EVEN - size;
    }
}

static void guessed(const RbDesk *desk, RbTree *tree, const RbState *start, int64_t *worths) {
    int64_t gains[RB_SEATS] = {0};
    for (int32_t seat = 0; tree->progress && seat < desk->game->players; seat++)
        gains[seat] = measure(tree->progress, desk->state, seat) - measure(tree->progress, start, seat);
    scale(&tree->by_progress, desk->game->players, gains, worths);
}

static void ended(const RbDesk *desk, RbTree *tree, int64_t *worths) {
    const RbGame *game = desk->game;
    bool over = is_over(game, desk->state), scored = false;
    uint32_t winners = over ? rb_winners(game, desk->state) : 0;
    int64_t scores[RB_SEATS], total = 0;
    for (int32_t seat = 0; over && tree->score && seat < game->players; seat++) {
        total += scores[seat] = measure(tree->score, desk->state, seat);
        scored |= scores[seat] != 0;
    }
    if (scored && !(winners && total))
        scale(&tree->by_score, game->players, scores, worths);
    else
        for (int32_t seat = 0; seat < game->players; seat++)
            worths[seat] = winners ? (winners >> seat & 1) * (EVEN + EVEN / __builtin_popcount(winners)) : EVEN;
}

static bool has_moves(RbDesk *desk) {
    const RbGame *game = desk->game;
    return rb_point(desk->state) < game->point_count &&
           game->list(desk->state, &desk->moves, desk->spare_marks) == RB_FINE && rb_transitions(&desk->moves);
}

static void iterate(RbDesk *desk, RbTree *tree, RbRng *rng, const RbState *start) {
    const RbGame *game = desk->game;
    const RbMoves *moves = &desk->moves;
    int64_t steps = 0, limit = tree->depth + tree->horizon, worths[RB_SEATS];
    int32_t blind[RB_SEATS], picks[RB_SEATS];
    bool in_tree = true, going;
    RbVisit *end = tree->path;
    rb_copy(game, desk->state, start);
    while ((going = has_moves(desk)) && steps < limit) {
        if (game->points[rb_point(desk->state)].rest == RB_CHANCE) {
            picks[0] = (int32_t)(rb_pick_weighted(game, moves, 0, NULL, rng) - moves->first[0]) / game->move_size;
        } else {
            bool known = true;
            for (int32_t place = 0; place < moves->asked; place++)
                picks[place] = blind[place] = (int32_t)rb_below(rng, (uint64_t)moves->counts[place]);
            for (int32_t place = 0; place < moves->asked; place++) {
                int32_t count = moves->counts[place];
                if (count == 1) continue;
                RbBranch *node = in_tree ? node_at(desk, tree, place) : NULL, sum = sum_of(node, count);
                if (!sum.visits)
                    picks[place] = guided(desk, tree, rng, blind, place), known = false;
                else if (moves->asked == 1 || !rb_happens(rng, (uint64_t)tree->noise))
                    picks[place] = promising(tree, node, count, sum, blind[place]);
                if (node) {
                    node[picks[place]].visits++;
                    *end++ = (RbVisit){&node[picks[place]], moves->seats[place]};
                }
            }
            if (in_tree && !known) in_tree = false, limit = steps + 1 + tree->horizon;
        }
        follow(desk, desk->state, picks);
        in_tree &= ++steps < tree->depth;
    }
    if (going)
        guessed(desk, tree, start, worths);
    else
        ended(desk, tree, worths);
    int64_t kept = WIN - tree->haste * steps > EVEN ? WIN - tree->haste * steps : EVEN;
    for (const RbVisit *visit = tree->path; visit != end; visit++)
        visit->branch->worth += (worths[visit->seat] * kept + EVEN * (WIN - kept)) / WIN;
}

void rb_tree_grow(RbDesk *desk, RbTree *tree, int64_t iterations) {
    RbRng rng = tree->iterations ? (RbRng){tree->rng} : rb_rng(tree->seed, 0);
    for (; iterations--; tree->iterations++) {
        int64_t offset = tree->iterations % tree->guess_count * desk->game->state_size;
        iterate(desk, tree, &rng, (const RbState *)((const char *)tree->guesses + offset));
    }
    tree->rng = rng.state;
}

const RbBranch *rb_tree_root(RbDesk *desk, RbTree *tree, int32_t seat) {
    int32_t place = 0;
    rb_copy(desk->game, desk->state, tree->guesses);
    has_moves(desk);
    while (desk->moves.seats[place] != seat) place++;
    return node_at(desk, tree, place);
}
