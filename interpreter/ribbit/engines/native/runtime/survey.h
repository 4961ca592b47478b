/* Questions about the states that a search has stored. Each function reads `count` keys in a row. */
#pragma once
#include "desk.h"

/* This one reads the keys with the numbers in `which`. */
void rb_survey_values(RbDesk *desk, const uint64_t *keys, const int64_t *which, int64_t count,
                      RbRoutine routine, int32_t seat, int64_t *values, int32_t *sites);

/* Writes a row of `move_counts` for each state and a weight for each transition; either may be NULL.
 * Returns the number of transitions. */
int64_t rb_survey_moves(RbDesk *desk, const uint64_t *keys, int64_t count, int32_t *move_counts, int32_t *weights);

/* Adds to a row of `expected` for each state; see Graph.expected_marks. Returns the number of transitions. */
int64_t rb_survey_marks(RbDesk *desk, const uint64_t *keys, int64_t count, const int32_t *sites,
                        int32_t site_count, const double *probabilities, double *expected);
