/* Zero-sum matrix games, with the very pivots of solving/matrices.py, so that both find the same mixes. */
#pragma once
#include "components.h"

static const double ROUNDING = 1e-13, PIVOT = 1e-11, FINE = 4e-13;

/* Room for one game. Fill `entries`, row by row; solve_matrix writes the two mixes. */
typedef struct {
    int32_t height, width;
    int64_t room;
    double *entries, *rows, *columns;
    double *scaled, *flipped, *other;
    long double *table;
    int32_t *names;
} Matrix;

static void free_matrix(Matrix *game) { free(game->entries), free(game->table), free(game->names); }

static bool shape_matrix(Matrix *game, int32_t height, int32_t width) {
    int64_t room = (int64_t)(height + 1) * (width + 1);
    if (room > game->room) {
        free_matrix(game);
        double *memory = NEW(double, 6 * room);
        *game = (Matrix){0, 0, room, memory, memory + room, memory + 2 * room, memory + 3 * room, memory + 4 * room,
                         memory + 5 * room, NEW(long double, room), NEW(int32_t, room)};
    }
    game->height = height, game->width = width;
    return game->entries && game->table && game->names;
}

static void as_mix(double *weights, int32_t count) {
    double total = 0;
    for (int32_t at = 0; at < count; at++) total += weights[at] = weights[at] > ROUNDING ? weights[at] : 0;
    for (int32_t at = 0; at < count; at++) weights[at] = total ? weights[at] / total : 1.0 / count;
}

/* Maximise sum(y) where entries @ y <= 1. The prices of those limits are the row player's weights. */
#define SIMPLEX(name, real)                                                                                  \
    static void name(Matrix *room, const double *entries, int32_t height, int32_t width, double *rows,       \
                     double *columns) {                                                                      \
        int64_t span = width + 1;                                                                            \
        real *table = (real *)room->table, *prices = table + height * span;                                  \
        int32_t *left = room->names, *top = left + height;                                                   \
        for (int32_t r = 0; r < height; r++) {                                                               \
            for (int32_t c = 0; c < width; c++) table[r * span + c] = entries[(int64_t)r * width + c];       \
            table[r * span + width] = 1, left[r] = r, rows[r] = 0;                                           \
        }                                                                                                    \
        for (int32_t c = 0; c < width; c++) prices[c] = -1, top[c] = height + c, columns[c] = 0;             \
        prices[width] = 0;                                                                                   \
        for (int32_t turn = 0; turn < 10 * (height + width); turn++) {                                       \
            int32_t column = 0, row = -1;                                                                    \
            for (int32_t c = 1; c < width; c++) column = prices[c] < prices[column] ? c : column;            \
            if (!(prices[column] < -ROUNDING)) break;                                                        \
            real least = 0;                                                                                  \
            for (int32_t r = 0; r < height; r++) {                                                           \
                real down = table[r * span + column], amount = table[r * span + width];                      \
                if (!(down > PIVOT)) continue;                                                               \
                real ratio = ((amount > 0 ? amount : 0) + ROUNDING / 100) / down;                            \
                if (row < 0 || ratio < least) row = r, least = ratio;                                        \
            }                                                                                                \
            if (row < 0) break;                                                                              \
            real *across = table + row * span, pivot = across[column];                                       \
            for (int32_t c = 0; c <= width; c++) across[c] /= pivot;                                         \
            for (int32_t r = 0; r <= height; r++) {                                                          \
                if (r == row) continue;                                                                      \
                real *line = table + r * span, down = line[column];                                          \
                for (int32_t c = 0; c <= width; c++) line[c] -= down * across[c];                            \
                line[column] = -down / pivot;                                                                \
            }                                                                                                \
            across[column] = 1 / pivot;                                                                      \
            int32_t leaving = left[row];                                                                     \
            left[row] = top[column], top[column] = leaving;                                                  \
        }                                                                                                    \
        for (int32_t c = 0; c < width; c++) if (top[c] < height) rows[top[c]] = (double)prices[c];           \
        for (int32_t r = 0; r < height; r++)                                                                 \
            if (left[r] >= height) columns[left[r] - height] = (double)table[r * span + width];              \
        as_mix(rows, height), as_mix(columns, width);                                                        \
    }

SIMPLEX(simplex, double)
SIMPLEX(longer_simplex, long double)

/* The least that a mix of rows gets, and the most that a mix of columns gives. */
static double secured(const Matrix *game, const double *entries, const double *rows) {
    double least = DBL_MAX;
    for (int32_t c = 0; c < game->width; c++) {
        double sum = 0;
        for (int32_t r = 0; r < game->height; r++) sum += rows[r] * entries[(int64_t)r * game->width + c];
        least = lower(least, sum);
    }
    return least;
}

static double conceded(const Matrix *game, const double *entries, const double *columns) {
    double most = -DBL_MAX;
    for (int32_t r = 0; r < game->height; r++) {
        double sum = 0;
        for (int32_t c = 0; c < game->width; c++) sum += columns[c] * entries[(int64_t)r * game->width + c];
        most = higher(most, sum);
    }
    return most;
}

/* Where a tiny pivot has spoilt the answer, it is tried from the other side and with more digits. */
static void solve_matrix(Matrix *game) {
    int32_t height = game->height, width = game->width;
    int64_t size = (int64_t)height * width;
    double low = DBL_MAX, high = -DBL_MAX, *scaled = game->scaled, *rows = game->other, *columns = rows + height;
    for (int64_t at = 0; at < size; at++) low = lower(low, game->entries[at]), high = higher(high, game->entries[at]);
    if (low == high) {
        for (int32_t r = 0; r < height; r++) game->rows[r] = 1.0 / height;
        for (int32_t c = 0; c < width; c++) game->columns[c] = 1.0 / width;
        return;
    }
    for (int64_t at = 0; at < size; at++) scaled[at] = 1 + (game->entries[at] - low) / (high - low);
    simplex(game, scaled, height, width, game->rows, game->columns);
    for (int32_t attempt = 0; attempt < 3; attempt++) {
        double least = secured(game, scaled, game->rows), most = conceded(game, scaled, game->columns);
        if (most - least <= FINE) return;
        for (int64_t at = 0; at < size; at++) game->flipped[at % width * height + at / width] = 3 - scaled[at];
        if (attempt == 1) longer_simplex(game, scaled, height, width, rows, columns);
        else (attempt ? longer_simplex : simplex)(game, game->flipped, width, height, columns, rows);
        if (secured(game, scaled, rows) > least) memcpy(game->rows, rows, (size_t)height * sizeof(double));
        if (conceded(game, scaled, columns) < most) memcpy(game->columns, columns, (size_t)width * sizeof(double));
    }
}

int32_t rb_matrices(const double *games, int64_t count, int32_t height, int32_t width, double *rows, double *columns) {
    Matrix game = {0};
    bool ready = shape_matrix(&game, height, width);
    for (int64_t at = 0; ready && at < count; at++) {
        memcpy(game.entries, games + at * height * width, (size_t)height * (size_t)width * sizeof(double));
        solve_matrix(&game);
        memcpy(rows + at * height, game.rows, (size_t)height * sizeof(double));
        memcpy(columns + at * width, game.columns, (size_t)width * sizeof(double));
    }
    free_matrix(&game);
    return ready;
}

int32_t rb_relax(const RbStage *stage, int32_t sweeps, double enough, const int32_t *halt) {
    Matrix game = {0};
    int32_t *moved = NEW(int32_t, stage->size); /* in which sweep */
    bool fine = moved;
    for (int32_t sweep = 1; fine && sweep <= sweeps; sweep++)
        for (int64_t member = 0; fine && member < stage->size && !__atomic_load_n(halt, __ATOMIC_RELAXED); member++) {
            int64_t first = stage->starts[member], count = stage->starts[member + 1] - first;
            bool stale = sweep == 1, chance = stage->heights[member] * stage->widths[member] == 1;
            for (int64_t edge = first; !stale && edge < first + count; edge++)
                stale = stage->inner_targets[edge] >= 0 && moved[stage->inner_targets[edge]] >= sweep - 1;
            if (!stale || !(fine = shape_matrix(&game, (int32_t)stage->heights[member], (int32_t)stage->widths[member])))
                continue;
            double value = 0, *old = &stage->values[stage->states[member]];
            for (int64_t at = 0; at < count; at++) {
                double entry = stage->chances[first + at] * stage->values[stage->targets[first + at]];
                if (chance) value += entry;
                else game.entries[at] = entry;
            }
            if (!chance) solve_matrix(&game), value = secured(&game, game.entries, game.rows);
            if (higher(value - *old, *old - value) > enough) *old = value, moved[member] = sweep;
        }
    free(moved);
    free_matrix(&game);
    return fine;
}
