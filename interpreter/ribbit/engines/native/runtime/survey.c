#include "survey.h"

#include "play.h"

void rb_survey_values(RbDesk *desk, const uint64_t *keys, const int64_t *which, int64_t count,
                      RbRoutine routine, int32_t seat, int64_t *values, int32_t *sites) {
    const RbGame *game = desk->game;
    for (int64_t at = 0; at < count; at++) {
        game->unpack(keys + which[at] * game->key_words, desk->state);
        values[at] = 0;
        sites[at] = routine(desk->state, seat, &values[at]);
    }
}

static int32_t list(RbDesk *desk, const uint64_t *keys, int64_t at) {
    desk->game->unpack(keys + at * desk->game->key_words, desk->state);
    desk->game->list(desk->state, &desk->moves, desk->marks);
    return rb_transitions(&desk->moves);
}

static int32_t weight_of(const RbDesk *desk, int32_t transition) {
    return desk->moves.asked == 1 ? rb_move(desk->game, &desk->moves, 0, transition)[RB_WEIGHT] : 1;
}

int64_t rb_survey_moves(RbDesk *desk, const uint64_t *keys, int64_t count, int32_t *move_counts, int32_t *weights) {
    const RbMoves *moves = &desk->moves;
    int64_t edge = 0;
    for (int64_t at = 0; at < count; at++) {
        int32_t transitions = list(desk, keys, at);
        for (int32_t place = 0; move_counts && transitions && place < moves->asked; place++)
            move_counts[at * desk->game->players + moves->seats[place]] = moves->counts[place];
        for (int32_t each = 0; weights && each < transitions; each++) weights[edge + each] = weight_of(desk, each);
        edge += transitions;
    }
    return edge;
}

static void take_marks(RbDesk *desk, const int32_t *sites, int32_t site_count, double share, double *row) {
    uint32_t known = (uint32_t)desk->game->site_count; /* play never marks a later site */
    for (int32_t column = 0; column < site_count; column++)
        if ((uint32_t)sites[column] < known) row[column] += share * (double)desk->marks[sites[column]];
    for (int32_t column = 0; column < site_count; column++)
        if ((uint32_t)sites[column] < known) desk->marks[sites[column]] = 0;
}

int64_t rb_survey_marks(RbDesk *desk, const uint64_t *keys, int64_t count, const int32_t *sites,
                        int32_t site_count, const double *probabilities, double *expected) {
    const RbGame *game = desk->game;
    const int32_t *choices[RB_SEATS];
    int64_t edge = 0;
    memset(desk->marks, 0, (size_t)game->site_count * sizeof(uint64_t));
    for (int64_t at = 0; at < count; at++) {
        double *row = expected + at * site_count, total = 0;
        int32_t transitions = list(desk, keys, at);
        take_marks(desk, sites, site_count, 1, row);
        for (int32_t each = 0; each < transitions; each++) total += weight_of(desk, each);
        rb_first_choices(&desk->moves, choices);
        for (int32_t each = 0; each < transitions; each++, edge++) {
            rb_copy(game, desk->next, desk->state);
            game->step(desk->next, choices, desk->marks);
            double share = probabilities ? probabilities[edge] : weight_of(desk, each) / total;
            take_marks(desk, sites, site_count, share, row);
            rb_next_choices(game, &desk->moves, choices);
        }
    }
    return edge;
}
