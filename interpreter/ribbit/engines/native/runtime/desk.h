/* The working memory of one thread. CompiledGame.desk() makes it. */
#pragma once
#include "game.h"

typedef struct {
    const RbGame *game;
    RbState *state, *next;
    RbMoves moves;
    uint64_t *marks;       /* a counter for each site */
    uint64_t *spare_marks; /* the same, for steps that do not count */
} RbDesk;
