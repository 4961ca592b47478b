/* Questions about the states that a search has stored. Each function reads `count` keys in a row. */
#pragma once
#include "desk.h"

/* This one reads the keys with the numbers in `which`. */
void rb_survey_values(RbDesk *desk, const uint64_t *keys, const int64_t *which, int64_t count,
                      RbRoutine routine, int32_t seat, int64_t *values, int32_t *sites);

/* Writes a row of `move_counts` for each state and, unless it is NULL, a chance for each transition. */
void rb_survey_moves(RbDesk *desk, const uint64_t *keys, int64_t count, int32_t *move_counts, double *chances);

/* Adds to `totals` and `most`, which are by site; see SearchedGraph.count_marks. `flow` and `visits` may be NULL, for
 * all 1. With `flow` come the `offsets` of these states into it. */
void rb_survey_marks(RbDesk *desk, const uint64_t *keys, int64_t count, const int32_t *sites, int32_t site_count,
                     const int64_t *offsets, const double *flow, const double *visits, double *totals, double *most);
