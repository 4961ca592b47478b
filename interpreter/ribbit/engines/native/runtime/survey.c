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

void rb_survey_moves(RbDesk *desk, const uint64_t *keys, int64_t count, int32_t *move_counts, double *chances) {
    const RbMoves *moves = &desk->moves;
    for (int64_t at = 0; at < count; at++) {
        int32_t transitions = list(desk, keys, at);
        for (int32_t place = 0; transitions && place < moves->asked; place++)
            move_counts[at * desk->game->players + moves->seats[place]] = moves->counts[place];
        if (!chances) continue;
        double total = 0;
        for (int32_t each = 0; each < transitions; each++)
            total += chances[each] = moves->asked == 1 ? rb_move(desk->game, moves, 0, each)[RB_WEIGHT] : 1;
        for (int32_t each = 0; each < transitions; each++) *chances++ /= total;
    }
}

static inline void take_marks(RbDesk *desk, const int32_t *sites, int32_t site_count, double share, double *totals,
                              double *most) {
    for (int32_t column = 0; column < site_count; column++) {
        double marks = (double)(int64_t)desk->marks[sites[column]];
        desk->marks[sites[column]] = 0;
        totals[column] += share * marks;
        most[column] = marks > most[column] ? marks : most[column];
    }
}

void rb_survey_marks(RbDesk *desk, const uint64_t *keys, int64_t count, const int32_t *sites, int32_t site_count,
                     const int64_t *offsets, const double *flow, const double *visits, double *totals, double *most) {
    const RbGame *game = desk->game;
    const int32_t *choices[RB_SEATS];
    for (int64_t at = 0; at < count; at++) {
        double often = visits ? visits[at] : 1;
        if (!often) continue;
        int32_t transitions = list(desk, keys, at);
        take_marks(desk, sites, site_count, often, totals, most);
        rb_first_choices(&desk->moves, choices);
        for (int32_t each = 0; each < transitions; each++, rb_next_choices(game, &desk->moves, choices)) {
            double chance = flow ? flow[offsets[at] + each] : 1;
            if (!chance) continue;
            rb_copy(game, desk->next, desk->state);
            game->step(desk->next, choices, desk->marks);
            take_marks(desk, sites, site_count, often * chance, totals, most);
        }
    }
}
