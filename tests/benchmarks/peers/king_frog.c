/* King Frog written directly in C: the speed that a spec is measured against.
 *
 *   king_frog count PLAYERS TOP_CARD         walk every position, breadth first
 *   king_frog play PLAYERS TOP_CARD GAMES    play uniformly random games
 *
 * A position is the start of a round. Ribbit's graph has set-up and end states as well. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PLAYERS = 4, NOBODY = -1, FAR = 1 << 30 };

typedef struct {
    int distance[MAX_PLAYERS]; /* from the first tile, less whole laps that every frog has made */
    int hand[MAX_PLAYERS];     /* card n is bit n - 1; a player with none is out */
} Position;

static const char POND[] = "-RBYGWBGRYWYRGB"; /* W is wild */
static const char COLOURS[] = "RBYG";
static const int TILES = sizeof POND - 1;
static int players, top_card;

/* Lowest card first; on a tie, the frog at the back. Returns how many are in the race. */
static int hopping_order(const Position *position, const int *cards, int *order) {
    int racers = 0;
    for (int player = 0; player < players; player++) {
        if (!position->hand[player]) continue;
        int place = racers++;
        for (; place > 0; place--) {
            int other = order[place - 1];
            bool behind = position->distance[player] < position->distance[other];
            if (!(cards[player] < cards[other] || (cards[player] == cards[other] && behind))) break;
            order[place] = other;
        }
        order[place] = player;
    }
    return racers;
}

/* Returns whether the frog has lapped the last one. */
static bool hop(Position *position, const int *order, int racers, int player, int card) {
    uint64_t taken = 0;
    int rear = FAR, distance = position->distance[player];
    for (int place = 0; place < racers; place++) {
        if (order[place] == player) continue;
        int other = position->distance[order[place]];
        taken |= (uint64_t)1 << other % TILES;
        if (other < rear) rear = other;
    }
    while (card > 0)
        if (!(taken >> ++distance % TILES & 1)) card--;
    position->distance[player] = distance;
    return distance - rear > TILES;
}

/* Returns the winner, or NOBODY if the game goes on. */
static int play_round(Position *position, const int *cards) {
    int order[MAX_PLAYERS] = {0}, racers = hopping_order(position, cards, order);
    for (int place = 0; place < racers; place++)
        if (hop(position, order, racers, order[place], cards[order[place]])) return order[place];

    int crown = order[0], survivor = NOBODY, survivors = 0, rear = FAR;
    for (int place = 0; place < racers; place++) {
        int player = order[place], distance = position->distance[player];
        char lily = POND[distance % TILES];
        if (distance > position->distance[crown]) crown = player;
        if (lily != 'W' && lily != COLOURS[player]) position->hand[player] &= ~(1 << (cards[player] - 1));
        if (!position->hand[player]) continue;
        survivors++;
        survivor = player;
        if (distance < rear) rear = distance;
    }
    if (survivors < 2) return survivors ? survivor : crown;

    for (int player = 0; player < players; player++)
        position->distance[player] = position->hand[player] ? position->distance[player] - rear / TILES * TILES : 0;
    return NOBODY;
}

/* Bit p - 1 of `in_front` says whether player p joins the line at its front. */
static Position line_up(int tile, int in_front) {
    Position position = {{tile + TILES}, {0}};
    int back = tile + TILES, front = back;
    for (int player = 1; player < players; player++)
        position.distance[player] = in_front >> (player - 1) & 1 ? ++front : --back;
    for (int player = 0; player < players; player++) {
        position.distance[player] -= back / TILES * TILES;
        position.hand[player] = (1 << top_card) - 1;
    }
    return position;
}

static uint64_t pack(const Position *position) {
    uint64_t key = 0;
    for (int player = 0; player < players; player++)
        key = key << 14 | position->distance[player] << 8 | position->hand[player];
    return key;
}

static Position unpack(uint64_t key) {
    Position position = {{0}, {0}};
    for (int player = players - 1; player >= 0; player--, key >>= 14) {
        position.hand[player] = key & 255;
        position.distance[player] = key >> 8 & 63;
    }
    return position;
}

static uint64_t *keys;  /* of the positions found, in order */
static uint32_t *table; /* open-addressed: a place in `keys` plus one, or 0 */
static uint32_t found;
static int table_bits;

static void store(const Position *position) {
    uint64_t key = pack(position), mask = ((uint64_t)1 << table_bits) - 1;
    uint64_t at = key * 0x9E3779B97F4A7C15u >> (64 - table_bits);
    for (; table[at]; at = (at + 1) & mask)
        if (keys[table[at] - 1] == key) return;
    if (found > mask / 5 * 4) {
        fprintf(stderr, "more than %u positions\n", found);
        exit(1);
    }
    keys[found] = key;
    table[at] = ++found;
}

static void lowest_cards(const Position *position, int *cards) {
    for (int player = 0; player < players; player++) cards[player] = __builtin_ffs(position->hand[player]);
}

/* Turn to the next joint choice, as an odometer does. Returns false after the last. */
static bool next_cards(const Position *position, int *cards) {
    for (int player = 0; player < players; player++) {
        int higher = position->hand[player] >> cards[player];
        if (higher) {
            cards[player] += __builtin_ffs(higher);
            return true;
        }
        cards[player] = __builtin_ffs(position->hand[player]);
    }
    return false;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void count(void) {
    table_bits = players == 2 ? 22 : 27;
    table = calloc((size_t)1 << table_bits, sizeof *table);
    keys = malloc(sizeof *keys << table_bits);
    if (!table || !keys) exit(1);
    double start = now();
    for (int tile = 0; tile < TILES; tile++) {
        for (int in_front = 0; in_front < 1 << (players - 1); in_front++) {
            Position position = line_up(tile, in_front);
            store(&position);
        }
    }
    long long joint_moves = 0;
    for (uint32_t at = 0; at < found; at++) {
        Position position = unpack(keys[at]);
        int cards[MAX_PLAYERS];
        lowest_cards(&position, cards);
        do {
            Position next = position;
            joint_moves++;
            if (play_round(&next, cards) == NOBODY) store(&next);
        } while (next_cards(&position, cards));
    }
    printf("{\"positions\": %u, \"joint_moves\": %lld, \"seconds\": %f}\n", found, joint_moves, now() - start);
}

static int random_below(int bound) {
    static uint64_t state = 88172645463325252u; /* xorshift64 */
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 32) * bound >> 32;
}

static int random_card(int hand) {
    for (int skipped = random_below(__builtin_popcount(hand)); skipped > 0; skipped--) hand &= hand - 1;
    return __builtin_ffs(hand);
}

static void play(long games) {
    long first_seat_wins = 0;
    double start = now();
    for (long game = 0; game < games; game++) {
        int tile = random_below(TILES), cards[MAX_PLAYERS], winner;
        Position position = line_up(tile, random_below(1 << (players - 1)));
        do {
            for (int player = 0; player < players; player++)
                if (position.hand[player]) cards[player] = random_card(position.hand[player]);
        } while ((winner = play_round(&position, cards)) == NOBODY);
        first_seat_wins += winner == 0;
    }
    printf("{\"first_seat_wins\": %ld, \"seconds\": %f}\n", first_seat_wins, now() - start);
}

int main(int argc, char **argv) {
    bool counting = argc == 4 && !strcmp(argv[1], "count"), playing = argc == 5 && !strcmp(argv[1], "play");
    if (counting || playing) players = atoi(argv[2]), top_card = atoi(argv[3]);
    if (players < 2 || players > MAX_PLAYERS || top_card < 1 || top_card > 8) {
        fprintf(stderr, "usage: king_frog count PLAYERS TOP_CARD | play PLAYERS TOP_CARD GAMES\n");
        return 2;
    }
    if (counting) count();
    else play(atol(argv[4]));
    return 0;
}
