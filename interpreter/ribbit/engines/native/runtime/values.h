/* Arithmetic and sets for the generated code. A set of up to 64 members is a uint64_t. */
#pragma once
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define UNLIKELY(test) __builtin_expect(!!(test), 0)

static _Thread_local const int32_t *halt;
void rb_heed(const int32_t *flag) { halt = flag; }
INLINE int halted(void) { return halt && __atomic_load_n(halt, __ATOMIC_RELAXED); }

INLINE int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }
INLINE int64_t floor_mod(int64_t a, int64_t b) { return a - floor_div(a, b) * b; }
INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }

INLINE uint64_t set1_single(int64_t n) { return (uint64_t)(n < 64) << (n & 63); }
INLINE uint64_t set1_below(int64_t n) { return n <= 0 ? 0 : n >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << n) - 1; }
INLINE int64_t set1_has(uint64_t a, int64_t n) { return (int64_t)(a >> (n & 63)) & (n < 64); }
INLINE int64_t set1_count(uint64_t a) { return __builtin_popcountll(a); }
INLINE int64_t set1_first(uint64_t a) { return a ? __builtin_ctzll(a) : -1; }
INLINE int64_t set1_last(uint64_t a) { return a ? 63 - __builtin_clzll(a) : -1; }

/* As rb_below, for a small bound. */
INLINE int64_t scaled(uint64_t drawn, int64_t bound) { return (int64_t)((drawn >> 16) * (uint64_t)bound >> 48); }

INLINE int64_t set1_nth(uint64_t a, int64_t n) {
#ifdef __BMI2__
    return __builtin_ctzll(__builtin_ia32_pdep_di((uint64_t)1 << n, a));
#else
    while (n--) a &= a - 1;
    return __builtin_ctzll(a);
#endif
}

#define EACH_WORD(N) _Pragma("GCC unroll 16") for (int k = 0; k < N; k++)

/* A function that makes a set of N words, given word k. */
#define MAKES_SET(N, name, parameters, word) \
    INLINE Set##N set##N##_##name parameters { \
        Set##N made; \
        EACH_WORD(N) made.w[k] = word; \
        return made; \
    }

/* A function that makes a number from sets of N words, given how word k changes it. */
#define READS_SET(N, name, parameters, start, change) \
    INLINE int64_t set##N##_##name parameters { \
        int64_t so_far = start; \
        EACH_WORD(N) so_far = change; \
        return so_far; \
    }

/* Declares the type SetN, of N words, and its operations. */
#define WIDE_SETS(N) \
    typedef struct { uint64_t w[N]; } Set##N; \
    MAKES_SET(N, of, (const uint64_t *words, int n), k < n ? words[k] : 0) \
    MAKES_SET(N, from, (uint64_t word), k ? 0 : word) \
    MAKES_SET(N, union, (Set##N a, Set##N b), a.w[k] | b.w[k]) \
    MAKES_SET(N, inter, (Set##N a, Set##N b), a.w[k] & b.w[k]) \
    MAKES_SET(N, minus, (Set##N a, Set##N b), a.w[k] & ~b.w[k]) \
    MAKES_SET(N, single, (int64_t n), (uint64_t)(n >> 6 == k) << (n & 63)) \
    MAKES_SET(N, below, (int64_t n), set1_below(n - 64 * k)) \
    READS_SET(N, eq, (Set##N a, Set##N b), 1, so_far & (a.w[k] == b.w[k])) \
    READS_SET(N, has, (Set##N a, int64_t n), 0, so_far | ((int64_t)(a.w[k] >> (n & 63)) & (n >> 6 == k))) \
    READS_SET(N, any, (Set##N a), 0, so_far | (a.w[k] != 0)) \
    READS_SET(N, count, (Set##N a), 0, so_far + set1_count(a.w[k])) \
    READS_SET(N, first, (Set##N a), -1, a.w[N - 1 - k] ? 64 * (N - 1 - k) + set1_first(a.w[N - 1 - k]) : so_far) \
    READS_SET(N, last, (Set##N a), -1, a.w[k] ? 64 * k + set1_last(a.w[k]) : so_far)
