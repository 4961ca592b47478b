/* Best play in turns, by interval iteration. A state's floor only rises and its ceiling only falls, and every sum is
 * widened by what rounding can do to it, so that the true value lies between them whenever the work stops. */
#pragma once
#include "components.h"

static const double TIE = 1e-12 / 4; /* as in stage_game.py */
enum { PRUNE_EVERY = 4 };

typedef struct {
    double floor, ceiling;
} Range;

static inline Range range_of(const RbValues *values, int32_t state) {
    return (Range){values->floor[state], values->ceiling[state]};
}

static inline double value_of(const RbValues *values, int32_t state) {
    return values->values ? values->values[state] : (values->floor[state] + values->ceiling[state]) / 2;
}

static inline void settle(RbValues *values, int32_t state, double floor, double value, double ceiling) {
    values->floor[state] = floor = higher(floor, -1);
    values->ceiling[state] = ceiling = lower(ceiling, 1);
    if (values->values) values->values[state] = higher(floor, lower(value, ceiling));
}

/* An even mix of the moves that are best by `worth`, or by the values if that is NULL. */
static void mix_best(const RbValues *values, const double *worth, const int32_t *targets, int32_t count,
                     double sign, double *mix) {
    double best = -DBL_MAX, ties = 0;
    for (int32_t at = 0; at < count; at++)
        best = higher(best, mix[at] = sign * (worth ? worth[targets[at]] : value_of(values, targets[at])));
    for (int32_t at = 0; at < count; at++) ties += mix[at] = mix[at] >= best - TIE;
    for (int32_t at = 0; at < count; at++) mix[at] /= ties;
}

static void look_ahead(RbGraph *graph, RbValues *values, int32_t state) {
    int64_t first = graph->offsets[state];
    int32_t count = (int32_t)(graph->offsets[state + 1] - first), rows = values->rows[state];
    const int32_t *targets = graph->targets + first;
    double *flow = graph->flow + first, rounding = (count + 1) * DBL_EPSILON, value = 0;
    if (!count) return;
    if (rows) mix_best(values, NULL, targets, count, rows == 1 ? -1 : 1, flow);
    Range mean = {-rounding, rounding}, widest = {1, -1};
    for (int32_t at = 0; at < count; at++) {
        Range range = range_of(values, targets[at]);
        mean = (Range){mean.floor + flow[at] * range.floor, mean.ceiling + flow[at] * range.ceiling};
        widest = (Range){lower(widest.floor, range.floor), higher(widest.ceiling, range.ceiling)};
        value += flow[at] * value_of(values, targets[at]);
    }
    /* One bound is what the chooser's strategy gets, and the other what its best reply would. */
    settle(values, state, rows == 1 ? widest.floor : mean.floor, value, rows > 1 ? widest.ceiling : mean.ceiling);
    for (int32_t at = 0; rows && !values->decides && at < count; at++) flow[at] = 1;
}

void rb_look_ahead(RbGraph *graph, RbValues *values, int64_t from, int64_t to) {
    for (int64_t at = from; at < to && !halted(graph); at++) {
        fetch_ahead(graph, at, 1, from, to);
        look_ahead(graph, values, graph->order[at]);
    }
}

/* A component as equations. An anchor's value is its `known` part and the sum
 * of its terms. A term is a chance times the best of some cells: anchors, or else values outside. */
typedef struct {
    double chance;
    int32_t cell;
    int32_t others; /* how many more cells it has: negative if the least is best */
} Term;

typedef struct {
    int32_t anchors, cell_count;
    int64_t term_count, other_count;
    Range *cells, *known;
    int32_t *sizes; /* by anchor: its number of terms */
    bool *leaves;   /* by cell: whether play may leave the component from there, whatever the seats do */
    Term *terms;
    int32_t *others;
    double inherited; /* the widest range outside */
} Equations;

static inline Range better(Range a, Range b, bool least) {
    return least ? (Range){lower(a.floor, b.floor), lower(a.ceiling, b.ceiling)}
                 : (Range){higher(a.floor, b.floor), higher(a.ceiling, b.ceiling)};
}

static Range outside(const RbValues *values, Equations *all, int32_t state) {
    all->inherited = higher(all->inherited, values->ceiling[state] - values->floor[state]);
    return range_of(values, state);
}

static void add_choice(const RbValues *values, const Component *part, int32_t member, double chance, Equations *all) {
    int32_t *cells = all->others + all->other_count, count = 0;
    bool least = values->rows[part->states[member]] == 1, exits = false;
    Range exit = {0, 0};
    EACH_LINK(link, part, member) {
        int32_t next = part->links[link];
        if (next >= 0) {
            cells[count++] = part->anchor[next];
        } else {
            exit = exits ? better(exit, outside(values, all, ~next), least) : outside(values, all, ~next);
            exits = true;
        }
    }
    if (exits) all->leaves[all->cell_count] = true, all->cells[cells[count++] = all->cell_count++] = exit;
    all->other_count += --count;
    all->terms[all->term_count++] = (Term){chance, cells[count], least ? -count : count};
}

static bool write_equations(const RbValues *values, const Component *part, Equations *all) {
    int64_t links = part->first[part->size], cells = part->anchors + part->size;
    *all = (Equations){part->anchors, part->anchors, 0, 0, NEW(Range, cells), NEW(Range, part->anchors),
                       NEW(int32_t, part->anchors), NEW(bool, cells), NEW(Term, links), NEW(int32_t, links), 0};
    bool fine = all->cells && all->known && all->sizes && all->leaves && all->terms && all->others;
    for (int32_t member = 0; fine && member < part->size; member++) {
        int32_t anchor = part->anchor[member], state = part->states[member];
        if (anchor == FOLDED) continue;
        int64_t before = all->term_count;
        double rounding = (double)(part->first[member + 1] - part->first[member] + 2) * DBL_EPSILON;
        Range known = {-rounding, rounding};
        if (values->rows[state]) add_choice(values, part, member, 1, all);
        else EACH_LINK(link, part, member) {
            int32_t next = part->links[link];
            double chance = part->chances[link];
            if (next < 0) {
                Range exit = outside(values, all, ~next);
                known = (Range){known.floor + chance * exit.floor, known.ceiling + chance * exit.ceiling};
                all->leaves[anchor] = true;
            } else if (part->anchor[next] == FOLDED) {
                add_choice(values, part, next, chance, all);
            } else {
                all->terms[all->term_count++] = (Term){chance, part->anchor[next], 0};
            }
        }
        all->cells[anchor] = range_of(values, state);
        all->known[anchor] = known;
        all->sizes[anchor] = (int32_t)(all->term_count - before);
    }
    return fine;
}

/* Whether play leaves sooner or later, whatever the seats do. Only then must floor and ceiling meet. */
static bool must_end(const RbGraph *graph, Equations *all, int32_t sweeps) {
    for (int32_t staying = all->anchors, before = -1; staying != before && sweeps-- && !halted(graph);) {
        const Term *term = all->terms;
        const int32_t *other = all->others;
        before = staying, staying = 0;
        for (int32_t anchor = 0; anchor < all->anchors; anchor++) {
            for (const Term *end = term + all->sizes[anchor]; term < end; term++) {
                bool leaves = all->leaves[term->cell];
                for (int32_t left = abs(term->others); left--;) leaves &= all->leaves[*other++];
                all->leaves[anchor] |= leaves;
            }
            staying += !all->leaves[anchor];
        }
        if (!staying) return true;
    }
    return false;
}

static inline bool is_worse(Range range, Range best, bool least) {
    return least ? range.floor > best.ceiling : range.ceiling < best.floor;
}

/* Drop the moves that are surely worse than another. Soon most terms have one cell left. */
static void prune(Equations *all) {
    const int32_t *other = all->others;
    int32_t *kept = all->others;
    for (Term *term = all->terms; term < all->terms + all->term_count; term++) {
        if (!term->others) continue;
        int32_t count = abs(term->others), *first = kept;
        bool least = term->others < 0;
        Range best = all->cells[term->cell];
        for (int32_t at = 0; at < count; at++) best = better(best, all->cells[other[at]], least);
        for (int32_t at = 0; at < count; at++, other++)
            if (!is_worse(all->cells[*other], best, least)) *kept++ = *other;
        if (is_worse(all->cells[term->cell], best, least)) term->cell = *--kept;
        term->others = (int32_t)(least ? first - kept : kept - first);
    }
}

/* Returns whether the ranges are as narrow as they need be. */
static bool sweep(Equations *all, double tolerance) {
    const Term *term = all->terms;
    const int32_t *other = all->others;
    Range *cells = all->cells;
    double widest = 0, gain = 0;
    for (int32_t anchor = 0; anchor < all->anchors; anchor++) {
        Range sum = all->known[anchor], old = cells[anchor];
        for (const Term *end = term + all->sizes[anchor]; term < end; term++) {
            Range best = cells[term->cell];
            for (int32_t left = term->others; left > 0; left--) best = better(best, cells[*other++], false);
            for (int32_t left = term->others; left < 0; left++) best = better(best, cells[*other++], true);
            sum.floor += term->chance * best.floor;
            sum.ceiling += term->chance * best.ceiling;
        }
        cells[anchor] = sum = (Range){higher(sum.floor, old.floor), lower(sum.ceiling, old.ceiling)};
        widest = higher(widest, sum.ceiling - sum.floor);
        gain = higher(gain, (old.ceiling - old.floor) - (sum.ceiling - sum.floor));
    }
    return widest <= all->inherited + tolerance && gain <= tolerance;
}

static void write_ranges(RbValues *values, const Component *part, const Equations *all) {
    for (int32_t member = 0; member < part->size; member++) {
        int32_t state = part->states[member];
        Range best;
        if (part->anchor[member] != FOLDED) best = all->cells[part->anchor[member]];
        else EACH_LINK(link, part, member) {
            int32_t next = part->links[link];
            Range range = next < 0 ? range_of(values, ~next) : all->cells[part->anchor[next]];
            best = link == part->first[member] ? range : better(best, range, values->rows[state] == 1);
        }
        settle(values, state, best.floor, (best.floor + best.ceiling) / 2, best.ceiling);
    }
}

static bool narrow(RbGraph *graph, RbValues *values, int64_t from, int64_t to) {
    Component part;
    Equations all = {0};
    bool done = false;
    if (cut_out(graph, from, to, values->rows, NULL, &part) && write_equations(values, &part, &all) &&
        (!values->decides || must_end(graph, &all, values->sweeps))) {
        for (int32_t made = 1; !done && made <= values->sweeps && !halted(graph); made++) {
            done = sweep(&all, values->tolerance);
            if (made % PRUNE_EVERY == 0) prune(&all);
        }
        write_ranges(values, &part, &all);
    }
    free(all.cells), free(all.known), free(all.sizes), free(all.leaves), free(all.terms), free(all.others);
    free_component(&part);
    /* Play must end, so a seat that always keeps its own bound gets it. */
    for (int64_t at = from; done && values->decides && at < to; at++) {
        fetch_ahead(graph, at, 1, from, to);
        int32_t state = graph->order[at];
        int64_t first = graph->offsets[state];
        bool least = values->rows[state] == 1;
        if (values->rows[state])
            mix_best(values, least ? values->ceiling : values->floor, graph->targets + first,
                     (int32_t)(graph->offsets[state + 1] - first), least ? -1 : 1, graph->flow + first);
    }
    return done;
}

void rb_narrow(RbGraph *graph, RbValues *values, int64_t from, int64_t to) {
    for (int64_t end; from < to && !halted(graph); from = end) {
        end = component_end(graph, from, to);
        if (!narrow(graph, values, from, end) && values->decides) leave_undone(graph, from, end);
    }
}
