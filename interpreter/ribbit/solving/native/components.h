/* Strongly connected components, and the compact form in which one of them is swept. */
#pragma once
#include <float.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "solver.h"

#define EACH_EDGE(edge, graph, state) \
    for (int64_t edge = (graph)->offsets[state], last = (graph)->offsets[(state) + 1]; edge < last; edge++)
#define NEW(type, count) ((type *)calloc((size_t)(count) + 1, sizeof(type)))

static inline bool halted(const RbGraph *graph) { return __atomic_load_n(graph->halt, __ATOMIC_RELAXED); }
static inline double lower(double a, double b) { return a < b ? a : b; }
static inline double higher(double a, double b) { return a > b ? a : b; }

/* The states are met out of order, so what is known of later ones is fetched ahead. */
static inline void fetch_ahead(const RbGraph *graph, int64_t at, int64_t stride, int64_t from, int64_t to) {
    if (at + 16 * stride < from || at + 16 * stride >= to) return;
    __builtin_prefetch(&graph->offsets[graph->order[at + 16 * stride]]);
    int64_t edge = graph->offsets[graph->order[at + 8 * stride]];
    __builtin_prefetch(&graph->targets[edge]);
    __builtin_prefetch(&graph->flow[edge]);
    EACH_EDGE(near, graph, graph->order[at + 3 * stride]) __builtin_prefetch(&graph->place[graph->targets[near]]);
}

typedef struct {
    int64_t edge, last;
    int32_t state, low, below; /* `below` is the highest tier that it leads to, or -1 */
    bool circles;
} Frame;

/* Tarjan's search. While it runs, `place` is 0 for a new state, its number in the search while its component
 * is open, and then ~tier. Returns how many states it has written to `found`. */
static int64_t find_components(RbGraph *graph, Frame *frames, int32_t *open, int32_t *found, uint8_t *flags) {
    int32_t *mark = graph->place, numbered = 0;
    int64_t opened = 0, count = 0;
    Frame *top = frames - 1;
    for (int32_t next = 0;;) {
        if (next >= 0) {
            *++top = (Frame){graph->offsets[next], graph->offsets[next + 1], next, mark[next] = ++numbered, -1, false};
            if (numbered % 65536 == 0 && halted(graph)) return 0;
            for (int64_t edge = top->edge; edge < top->last; edge++) {
                __builtin_prefetch(&mark[graph->targets[edge]]);
                __builtin_prefetch(&graph->offsets[graph->targets[edge]]);
            }
        }
        for (next = -1; top->edge < top->last && next < 0; top->edge++) {
            if (!graph->flow[top->edge]) continue;
            int32_t target = graph->targets[top->edge], seen = mark[target];
            if (!seen) next = target;
            else if (seen < 0) top->below = ~seen > top->below ? ~seen : top->below;
            else top->low = seen < top->low ? seen : top->low, top->circles = true;
        }
        if (next >= 0) continue;
        Frame done = *top--;
        int32_t number = mark[done.state];
        open[opened++] = done.state;
        if (done.low == number) {
            int32_t below = done.below < 0 ? 0 : done.below, tier = done.circles ? (below + 1) | 1 : (below + 1) & ~1;
            int64_t first = opened;
            while (first && mark[open[first - 1]] >= number) first--;
            for (int64_t at = first; at < opened; at++) {
                mark[found[count] = open[at]] = ~tier;
                flags[count++] = (at == first ? RB_OPENS : 0) | (done.circles && done.below < 0 ? RB_TRAPPED : 0);
            }
            opened = first;
            done.below = tier;
        } else {
            top->low = done.low < top->low ? done.low : top->low;
            top->circles = true;
        }
        if (top < frames) return count;
        top->below = done.below > top->below ? done.below : top->below;
    }
}

enum { LARGE = 16384 }; /* states in a component */

int32_t rb_sort(RbGraph *graph, int64_t **starts) {
    int32_t *found = NEW(int32_t, graph->states), tiers = 0;
    uint8_t *flags = NEW(uint8_t, graph->states);
    Frame *frames = NEW(Frame, graph->states); /* most of it is never touched */
    memset(graph->place, 0, (size_t)graph->states * sizeof(int32_t));
    int64_t count = found && flags && frames ? find_components(graph, frames + 1, graph->order, found, flags) : 0;
    free(frames);
    int64_t *next = *starts = count ? NEW(int64_t, ~graph->place[0] + 2) : NULL;
    if (next) {
        tiers = ~graph->place[0] + 1;
        for (int64_t state = 0; state < graph->states; state++) {
            if (graph->place[state]) next[~graph->place[state] + 2]++;
        }
        for (int32_t tier = 0; tier < tiers; tier++) next[tier + 2] += next[tier + 1];
        /* A small component keeps its postorder, in which sweeps settle soonest. In a large one, reaching
         * memory counts for more, so its states learn where it begins, and then go in by falling number. */
        for (int64_t at = 0, begins = 0, large = false; at < count; at++) {
            if (at + 16 < count) __builtin_prefetch(&graph->place[found[at + 16]]);
            int64_t place = next[~graph->place[found[at]] + 1]++;
            if (flags[at] & RB_OPENS) {
                int64_t end = at;
                while (++end < count && !(flags[end] & RB_OPENS)) {}
                begins = place, large = end - at > LARGE;
            }
            graph->flags[place] = flags[at];
            graph->place[found[at]] = (int32_t)(large ? begins : place) + 1;
        }
        int32_t *taken = memset(found, 0, (size_t)count * sizeof(int32_t));
        for (int64_t state = graph->states; state--;) {
            int32_t begins = --graph->place[state];
            if (begins >= 0) graph->order[graph->place[state] += taken[begins]++] = (int32_t)state;
        }
    }
    free(found);
    free(flags);
    return tiers;
}

void rb_release(int64_t *starts) { free(starts); }

static inline int64_t component_end(const RbGraph *graph, int64_t from, int64_t to) {
    while (++from < to && !(graph->flags[from] & RB_OPENS)) {}
    return from;
}

static inline void leave_undone(RbGraph *graph, int64_t from, int64_t to) {
    while (from < to) graph->flags[from++] |= RB_UNDONE;
}

/* One component, by itself. A state that only one transition of the component leads to, such as the choice
 * after a roll, is folded into the state before it. Only the others, the anchors, are swept. */
enum { FOLDED = -1 };

typedef struct {
    int32_t size, anchors;
    const int32_t *states; /* by member */
    int64_t *first;        /* by member: where its links begin */
    int32_t *links;        /* the member that each leads to, or ~state outside */
    double *chances;       /* by link */
    int32_t *anchor;       /* by member: its number among the anchors, or FOLDED */
} Component;

#define EACH_LINK(link, part, member) \
    for (int64_t link = (part)->first[member], last = (part)->first[(member) + 1]; link < last; link++)

static void free_component(Component *part) {
    free(part->first);
    free(part->links);
    free(part->chances);
    free(part->anchor);
}

/* With `rows`, only choices after chance are folded. A state in `stops` has no links. */
static bool cut_out(const RbGraph *graph, int64_t from, int64_t to, const int32_t *rows, const uint8_t *stops,
                    Component *part) {
    int32_t size = (int32_t)(to - from);
    int64_t count = 0;
    for (int64_t at = from; at < to; at++) {
        if (at + 16 < to) __builtin_prefetch(&graph->offsets[graph->order[at + 16]]);
        count += graph->offsets[graph->order[at] + 1] - graph->offsets[graph->order[at]];
    }
    *part = (Component){size, 0, graph->order + from, NEW(int64_t, size), NEW(int32_t, count), NEW(double, count),
                        NEW(int32_t, size)};
    if (!part->first || !part->links || !part->chances || !part->anchor) return false;
    int32_t *ways_in = part->anchor;
    count = 0;
    for (int32_t member = 0; member < size; member++) {
        if (member % 65536 == 0 && halted(graph)) return false;
        fetch_ahead(graph, from + member, 1, from, to);
        int32_t state = part->states[member];
        if (!stops || !stops[state]) EACH_EDGE(edge, graph, state) {
            if (!graph->flow[edge]) continue;
            int64_t inner = graph->place[graph->targets[edge]] - from;
            if (inner >= 0) ways_in[inner]++;
            part->links[count] = inner >= 0 ? (int32_t)inner : ~graph->targets[edge];
            part->chances[count++] = graph->flow[edge];
        }
        part->first[member + 1] = count;
    }
    for (int32_t member = size; member--;) {
        if (ways_in[member] == FOLDED || (rows && rows[part->states[member]])) continue;
        EACH_LINK(link, part, member) {
            int32_t next = part->links[link];
            if (next >= 0 && next < member && ways_in[next] == 1 && (!rows || rows[part->states[next]]))
                ways_in[next] = FOLDED;
        }
    }
    for (int32_t member = 0; member < size; member++)
        if (part->anchor[member] != FOLDED) part->anchor[member] = part->anchors++;
    return true;
}
