/* The Royal Game of Ur, by Finkel's rules, solved by plain value iteration on one core.
 *
 *     ur PIECES        prints the starter's chance with best play, the positions, the sweeps and the seconds
 *
 * A position is seen by the player who is about to throw, so one table serves both seats. Sweeps update in
 * place, from the end of the game back, until no value moves by 1e-10. That is no bound on the error. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SQUARES = 14, SHARED = 0xFF0, ROSETTES = 1 << 3 | 1 << 7 | 1 << 13, MOST = 7 };
static const double THROWS[5] = {1 / 16., 4 / 16., 6 / 16., 4 / 16., 1 / 16.};

typedef struct {
    int board, waiting, pips; /* bit n - 1 is square n */
} Side;

static Side sides[1 << 17];
static int number[MOST + 1][1 << SQUARES], count;
static double *wins;

#define WINS(mine, theirs) wins[(size_t)(mine) * count + (theirs)]

static int further_first(const void *a, const void *b) { return ((const Side *)b)->pips - ((const Side *)a)->pips; }

static double after_throw(int mine, int theirs, int throw) {
    Side me = sides[mine], other = sides[theirs];
    double best = -1;
    for (int stones = me.board << 1 | (me.waiting > 0); throw && stones; stones &= stones - 1) {
        int from = __builtin_ctz(stones), to = from + throw, square = to > SQUARES ? 0 : 1 << (to - 1);
        int taken = square & other.board & SHARED;
        if (to > SQUARES + 1 || square & me.board || taken & ROSETTES) continue;
        int next = number[me.waiting - !from][(me.board & ~(1 << from >> 1)) | square];
        int rest = taken ? number[other.waiting + 1][other.board ^ taken] : theirs;
        double value = !next ? 1 : square & ROSETTES ? WINS(next, rest) : 1 - WINS(rest, next);
        if (value > best) best = value;
    }
    return best < 0 ? 1 - WINS(theirs, mine) : best;
}

int main(int argc, char **argv) {
    int pieces = argc == 2 ? atoi(argv[1]) : 0, sweeps = 0;
    if (pieces < 1 || pieces > MOST) return fprintf(stderr, "usage: ur PIECES\n"), 2;
    struct timespec began, ended;
    clock_gettime(CLOCK_MONOTONIC, &began);
    for (int board = 0; board < 1 << SQUARES; board++)
        for (int waiting = 0, out = __builtin_popcount(board); waiting + out <= pieces; waiting++) {
            int pips = (pieces - waiting - out) * (SQUARES + 1);
            for (int square = 0; square < SQUARES; square++) pips += (board >> square & 1) * (square + 1);
            sides[count++] = (Side){board, waiting, pips};
        }
    qsort(sides, count, sizeof *sides, further_first); /* so side 0 has won, and the last has not begun */
    for (int side = 0; side < count; side++) number[sides[side].waiting][sides[side].board] = side;
    if (!(wins = calloc((size_t)count * count, sizeof *wins))) return 1;
    long positions;
    for (double moved = 1; moved > 1e-10; sweeps++) {
        moved = positions = 0;
        for (int mine = 1; mine < count; mine++)
            for (int theirs = 1; theirs < count; theirs++) {
                if (sides[mine].board & sides[theirs].board & SHARED) continue;
                double value = 0;
                for (int throw = 0; throw < 5; throw++) value += THROWS[throw] * after_throw(mine, theirs, throw);
                double change = fabs(value - WINS(mine, theirs));
                if (change > moved) moved = change;
                WINS(mine, theirs) = value;
                positions++;
            }
    }
    clock_gettime(CLOCK_MONOTONIC, &ended);
    printf("{\"starter\": %.10f, \"positions\": %ld, \"sweeps\": %d, \"seconds\": %.3f}\n", WINS(count - 1, count - 1),
           positions, sweeps, ended.tv_sec - began.tv_sec + (ended.tv_nsec - began.tv_nsec) / 1e9);
}
