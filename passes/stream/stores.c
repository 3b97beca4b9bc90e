// Blocks run in any order, so a result may take a buffer only if no block reads beyond its own
// points there. Otherwise it gets a new one. A field that only takes over another's values, as in
// `previous = u`, takes over its buffer.
#include "passes/pointwise.h"
#include "passes/stream/stream.h"

#include <string.h>

typedef struct {
    const Chain *chain;
    StreamPlan *plan;
    const int *results;
} Storing;

static bool is_taken(const StreamPlan *plan, const Symbol *buffer) {
    EACH (destination, plan->destinations)
        if (destination.buffer == buffer)
            return true;
    return false;
}

static bool has_overlap(const Storing *storing, const Symbol *buffer) {
    EACH_REF (ring, storing->plan->rings)
        if (ring->port >= 0 && storing->chain->ports.items[ring->port].field == buffer &&
            memcmp(&ring->need, &(Halo){0}, sizeof(Halo)) != 0)
            return true;
    return false;
}

static bool is_plain_field(const Chain *chain, const Symbol *field) {
    return field->rank == chain->rank;
}

// The field, among those that the chain writes, whose old values this one ends up with; or NULL.
static Symbol *unchanged_source(const Storing *storing, const Symbol *field) {
    const Chain *chain = storing->chain;
    for (int p = 0; is_plain_field(chain, field) && p < chain->ports.count; p++) {
        int source = storing->plan->rings.items[storing->results[p]].port;
        if (chain->ports.items[p].field != field || source < 0)
            continue;
        EACH (handover, chain->handovers)
            if (handover.result == chain->ports.items[source].field &&
                is_plain_field(chain, handover.result))
                return handover.result;
    }
    return NULL;
}

static bool can_store_in(const Storing *storing, const Symbol *field, const Symbol *buffer) {
    return !is_taken(storing->plan, buffer) && !has_overlap(storing, buffer) &&
           (buffer == field ||
            (is_plain_field(storing->chain, field) && same_layout(field, buffer)));
}

static void choose_destinations(Arena *arena, const Storing *storing) {
    StreamPlan *plan = storing->plan;
    EACH (handover, storing->chain->handovers) {
        Symbol *source = unchanged_source(storing, handover.result);
        bool is_there = source && !is_taken(plan, source);
        PUSH(arena, plan->destinations,
             (Destination){handover.result, is_there ? source : NULL, is_there});
    }
    EACH_REF (destination, plan->destinations)
        if (!destination->buffer && can_store_in(storing, destination->field, destination->field))
            destination->buffer = destination->field;
    EACH_REF (destination, plan->destinations)
        EACH (other, storing->chain->handovers)
            if (!destination->buffer && can_store_in(storing, destination->field, other.result))
                destination->buffer = other.result;
}

void plan_stores(Arena *arena, const Chain *chain, StreamPlan *plan, const int *results) {
    choose_destinations(arena, &(Storing){chain, plan, results});
    EACH (destination, plan->destinations) {
        for (int p = 0; !destination.is_there && p < chain->ports.count; p++) {
            Ring *ring = &plan->rings.items[results[p]];
            bool stays = ring->port == p && destination.buffer == destination.field;
            if (chain->ports.items[p].field != destination.field || stays)
                continue;
            ring->is_needed = true;
            PUSH(arena, plan->stores, (StreamStore){p, results[p]});
        }
    }
}
