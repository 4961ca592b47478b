/* Where play goes. Mass is pushed round a component until next to none is left in it. */
#pragma once
#include "components.h"

enum { CHAIN_SWEEPS = 2000 };
static const double LEFT_OVER = 1e-14; /* as a share of the mass that enters a component */

/* From anchor to anchor. */
typedef struct {
    int32_t size;
    int64_t *first;
    int32_t *targets;
    double *chances;
} Hops;

static bool list_hops(const Component *part, Hops *hops) {
    int64_t most = part->first[part->size], count = 0;
    *hops = (Hops){part->anchors, NEW(int64_t, part->anchors), NEW(int32_t, most), NEW(double, most)};
    if (!hops->first || !hops->targets || !hops->chances) return false;
    for (int32_t member = 0; member < part->size; member++) {
        if (part->anchor[member] == FOLDED) continue;
        EACH_LINK(link, part, member) {
            int32_t next = part->links[link];
            if (next < 0) continue;
            if (part->anchor[next] != FOLDED) {
                hops->targets[count] = part->anchor[next];
                hops->chances[count++] = part->chances[link];
                continue;
            }
            EACH_LINK(further, part, next) {
                if (part->links[further] < 0) continue;
                hops->targets[count] = part->anchor[part->links[further]];
                hops->chances[count++] = part->chances[link] * part->chances[further];
            }
        }
        hops->first[part->anchor[member] + 1] = count;
    }
    return true;
}

/* A bound on the mean number of hops until play leaves, from anywhere; or 0 if it stays too long to tell.
 * If after some hops play is still inside with chance p at most, that can repeat only 1 / (1 - p) times. */
static double most_hops(const RbGraph *graph, const Hops *hops) {
    struct { double made, inside; } *so_far = calloc((size_t)hops->size, sizeof *so_far);
    double bound = 0;
    for (int32_t anchor = 0; so_far && anchor < hops->size; anchor++) so_far[anchor].inside = 1;
    for (int32_t sweep = 0; so_far && !bound && sweep < CHAIN_SWEEPS && !halted(graph); sweep++) {
        double most_made = 0, most_inside = 0;
        for (int32_t anchor = 0; anchor < hops->size; anchor++) {
            double made = 1, inside = 0;
            EACH_LINK(hop, hops, anchor) {
                made += hops->chances[hop] * so_far[hops->targets[hop]].made;
                inside += hops->chances[hop] * so_far[hops->targets[hop]].inside;
            }
            most_made = higher(most_made, so_far[anchor].made = made);
            most_inside = higher(most_inside, so_far[anchor].inside = inside);
        }
        if (most_inside < 0.75) bound = most_made / (1 - most_inside);
    }
    free(so_far);
    return bound;
}

/* Returns a bound on the mass that is lost, or -1 if too much is still `waiting`. */
static double push(const RbGraph *graph, const Hops *hops, double *waiting, double *passed, double entering) {
    double rounded = 0; /* each sum is off by at most its own size times the precision */
    for (int32_t sweep = 0; sweep < CHAIN_SWEEPS && !halted(graph); sweep++) {
        double left = 0;
        for (int32_t anchor = hops->size; anchor--;) {
            double mass = waiting[anchor], sums = passed[anchor] += mass;
            waiting[anchor] = 0;
            EACH_LINK(hop, hops, anchor) sums += waiting[hops->targets[hop]] += mass * hops->chances[hop];
            rounded += sums + 2 * mass;
        }
        for (int32_t anchor = 0; anchor < hops->size; anchor++) left += waiting[anchor];
        if (left <= LEFT_OVER * entering) return left + DBL_EPSILON * rounded;
    }
    return -1;
}

static bool circulate(RbGraph *graph, RbChain *chain, int64_t from, int64_t to, RbSlack *slack) {
    Component part;
    Hops hops = {0};
    double *mass = chain->mass, entering = 0, lost = -1, longest = 1;
    for (int64_t at = from; at < to; at++) entering += mass[graph->order[at]];
    if (!entering && !chain->steps) return true;
    bool ready = cut_out(graph, from, to, NULL, chain->stops, &part) && list_hops(&part, &hops);
    double *waiting = NEW(double, part.anchors), *passed = NEW(double, part.anchors);
    if (ready && waiting && passed && (!chain->steps || (longest = most_hops(graph, &hops)))) {
        for (int32_t member = 0; member < part.size; member++) {
            double own = mass[part.states[member]];
            if (part.anchor[member] != FOLDED) waiting[part.anchor[member]] += own;
            else if (own) EACH_LINK(link, &part, member)
                if (part.links[link] >= 0) waiting[part.anchor[part.links[link]]] += own * part.chances[link];
        }
        lost = push(graph, &hops, waiting, passed, entering);
    }
    for (int32_t member = 0; lost >= 0 && member < part.size; member++) {
        if (part.anchor[member] == FOLDED) continue;
        double own = mass[part.states[member]] = passed[part.anchor[member]];
        EACH_LINK(link, &part, member) {
            int32_t next = part.links[link];
            if (next >= 0 && part.anchor[next] == FOLDED) mass[part.states[next]] += own * part.chances[link];
        }
    }
    if (lost >= 0) slack->lost += lost, slack->steps = higher(slack->steps, 2 * longest + 1);
    free(waiting), free(passed), free(hops.first), free(hops.targets), free(hops.chances);
    free_component(&part);
    return lost >= 0;
}

RbSlack rb_circulate(RbGraph *graph, RbChain *chain, int64_t from, int64_t to) {
    RbSlack slack = {0, 0};
    for (int64_t end; from < to && !halted(graph); from = end) {
        end = component_end(graph, from, to);
        if (!(graph->flags[from] & RB_TRAPPED) && !circulate(graph, chain, from, end, &slack))
            leave_undone(graph, from, end);
    }
    return slack;
}

double rb_pass_on(const RbGraph *graph, RbChain *chain, int64_t from, int64_t to, int64_t below, double steps) {
    double rounded = 0, before = 0;
    for (int64_t at = from; chain->steps && below == from && at < to; at++)
        before = higher(before, chain->steps[graph->order[at]]);
    for (int64_t at = to; at-- > from;) {
        if (at % 65536 == 0 && halted(graph)) break;
        fetch_ahead(graph, at, -1, from, to);
        int32_t state = graph->order[at];
        double mass = chain->mass[state];
        if ((chain->stops && chain->stops[state]) || (!mass && !chain->steps)) continue;
        float after = chain->steps ? (float)((higher(before, chain->steps[state]) + steps) * (1 + FLT_EPSILON)) : 0;
        EACH_EDGE(edge, graph, state) {
            int32_t target = graph->targets[edge];
            if (!graph->flow[edge] || graph->place[target] >= below) continue;
            rounded += (chain->mass[target] += mass * graph->flow[edge]) + mass * graph->flow[edge];
            if (chain->steps && chain->steps[target] < after) chain->steps[target] = after;
        }
    }
    return DBL_EPSILON * rounded;
}
