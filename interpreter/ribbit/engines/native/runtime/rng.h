/* SplitMix64, exactly as in engines/rng.py. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define RB_GOLDEN 0x9E3779B97F4A7C15u

typedef struct {
    uint64_t state;
} RbRng;

static inline uint64_t rb_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

static inline RbRng rb_rng(uint64_t seed, uint64_t game) {
    return (RbRng){rb_mix(rb_mix(seed + RB_GOLDEN) + game * RB_GOLDEN)};
}

static inline uint64_t rb_random(RbRng *rng) { return rb_mix(rng->state += RB_GOLDEN); }

static inline uint64_t rb_below(RbRng *rng, uint64_t bound) {
    uint64_t drawn = rb_random(rng);
    return __builtin_expect(bound > 0xFFFF, 0) ? drawn % bound : (drawn >> 16) * bound >> 48;
}

/* `threshold` is a share of 2**32. */
static inline bool rb_happens(RbRng *rng, uint64_t threshold) { return rb_random(rng) >> 32 < threshold; }
