// The rings of one launch: which are needed and how far out, how they lag, and what they publish.
#include "passes/stream/stream.h"

#include <limits.h>

typedef struct {
    Arena *arena;
    const Chain *chain;
    const Stream *stream;
    StreamPlan plan;
    int *current; // by layer: its latest ring
    int *results; // by port
} Planner;

static int add_ring(Planner *planner, int layer, int port) {
    PUSH(planner->arena, planner->plan.rings,
         (Ring){&planner->chain->layers.items[layer], port, .ages = 1});
    return planner->current[layer] = planner->plan.rings.count - 1;
}

static void add_job(Planner *planner, int number, int step) {
    const Group *group = &planner->chain->groups.items[number];
    StreamJob job = {number,
                     step,
                     0,
                     NEW_ARRAY(planner->arena, int, group->reads.count),
                     NEW_ARRAY(planner->arena, int, group->writes.count),
                     NEW_ARRAY(planner->arena, int, group->writes.count)};
    for (int i = 0; i < group->reads.count; i++)
        job.reads[i] = planner->current[group->reads.items[i].layer];
    for (int i = 0; i < group->writes.count; i++) {
        const Formula *write = &group->writes.items[i];
        job.priors[i] = write->prior < 0 ? -1 : planner->current[write->prior];
        job.writes[i] = add_ring(planner, write->layer, -1);
    }
    PUSH(planner->arena, planner->plan.jobs, job);
}

static void list_jobs(Planner *planner) {
    const Chain *chain = planner->chain;
    const Port *ports = chain->ports.items;
    for (int p = 0; p < chain->ports.count; p++)
        if (ports[p].input >= 0)
            planner->results[p] = add_ring(planner, ports[p].input, p);
    for (int step = 0; step < planner->plan.depth; step++) {
        for (int p = 0; p < chain->ports.count; p++)
            if (ports[p].input >= 0)
                planner->current[ports[p].input] = planner->results[p];
        for (int group = 0; group < chain->groups.count; group++)
            add_job(planner, group, step);
        for (int p = 0; p < chain->ports.count; p++)
            if (ports[p].output >= 0)
                planner->results[p] = planner->current[ports[p].output];
    }
}

static void widen(Halo *halo, const Halo *base, const int *offset) {
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        halo->low[axis] = MIN(halo->low[axis], base->low[axis] + offset[axis]);
        halo->high[axis] = MAX(halo->high[axis], base->high[axis] + offset[axis]);
    }
}

// What a job reads: its taps and its priors.
typedef struct {
    int ring;
    const int *offset;
} Input;

typedef LIST(Input) Inputs;

static const int no_offset[AXIS_COUNT];

static int write_count(const Planner *planner, const StreamJob *job) {
    return planner->chain->groups.items[job->group].writes.count;
}

static Inputs inputs_of(const Planner *planner, const StreamJob *job) {
    Inputs inputs = {0};
    EACH_REF (tap, planner->stream->stencils[job->group].taps)
        PUSH(planner->arena, inputs, (Input){job->reads[tap->reach], tap->offset});
    for (int i = 0; i < write_count(planner, job); i++)
        if (job->priors[i] >= 0)
            PUSH(planner->arena, inputs, (Input){job->priors[i], no_offset});
    return inputs;
}

// Goes backwards, and drops the jobs that nothing needs.
static void find_needs(Planner *planner) {
    StreamPlan *plan = &planner->plan;
    Ring *rings = plan->rings.items;
    g_assert(rings);
    for (int p = 0; p < planner->chain->ports.count; p++)
        rings[planner->results[p]].is_needed |= rings[planner->results[p]].port < 0;
    for (int number = plan->jobs.count - 1; number >= 0; number--) {
        const StreamJob *job = &plan->jobs.items[number];
        Halo halo = {0};
        bool is_needed = false;
        for (int i = 0; i < write_count(planner, job); i++) {
            is_needed |= rings[job->writes[i]].is_needed;
            widen(&halo, &rings[job->writes[i]].need, no_offset);
        }
        if (!is_needed) {
            REMOVE_AT(plan->jobs, number);
            continue;
        }
        for (int i = 0; i < write_count(planner, job); i++)
            rings[job->writes[i]].is_needed = true;
        Inputs inputs = inputs_of(planner, job);
        EACH (input, inputs) {
            rings[input.ring].is_needed = true;
            widen(&rings[input.ring].need, &halo, input.offset);
            widen(&plan->halo, &halo, input.offset);
        }
    }
    int points = planner->stream->points;
    plan->halo.low[AXIS_LANE] &= -points;
    plan->halo.high[AXIS_LANE] = (plan->halo.high[AXIS_LANE] + points - 1) & -points;
}

// A computed plane is published only in the next turn, so a reader of neighbours trails by one
// more.
static void lag_jobs(Planner *planner) {
    Ring *rings = planner->plan.rings.items;
    EACH_REF (job, planner->plan.jobs) {
        Inputs inputs = inputs_of(planner, job);
        EACH (input, inputs) {
            const Ring *ring = &rings[input.ring];
            bool waits = ring->port < 0 && (input.offset[AXIS_ROW] || input.offset[AXIS_LANE]);
            job->lag = MAX(job->lag, ring->lag + input.offset[AXIS_PLANE] + waits);
        }
        for (int i = 0; i < write_count(planner, job); i++)
            rings[job->writes[i]].lag = job->lag;
    }
}

// A plane is loaded as late as can be, but before any store could overwrite it.
static void lag_loads_and_stores(Planner *planner) {
    StreamPlan *plan = &planner->plan;
    Ring *rings = plan->rings.items;
    int first_store = INT_MAX;
    EACH (store, plan->stores)
        first_store =
            rings[store.ring].port < 0 ? MIN(first_store, rings[store.ring].lag) : first_store;
    first_store = first_store == INT_MAX ? 0 : first_store;
    EACH_REF (ring, plan->rings)
        ring->lag = ring->port < 0 ? ring->lag : first_store;
    EACH_REF (job, plan->jobs) {
        Inputs inputs = inputs_of(planner, job);
        EACH (input, inputs)
            if (rings[input.ring].port >= 0)
                rings[input.ring].lag =
                    MIN(rings[input.ring].lag, job->lag - input.offset[AXIS_PLANE]);
    }
    EACH_REF (store, plan->stores) {
        Ring *ring = &rings[store->ring];
        store->lag = MAX(ring->lag, first_store);
        ring->ages = MAX(ring->ages, store->lag - ring->lag + 1);
    }
}

static void publish(Planner *planner, TapSource source) {
    StreamPlan *plan = &planner->plan;
    if ((source.down == 0 && source.along == 0) || find_slot(plan, source))
        return;
    int bytes = type_info[plan->rings.items[source.ring].layer->type].bytes;
    PUSH(planner->arena, plan->slots,
         (Slot){source.ring, source.age, source.point, plan->slot_bytes});
    plan->slot_bytes += bytes * planner->stream->threads;
}

// A thread at the rim of a block reads beyond its slot. It computes what nothing needs, but must
// stay inside the padding. A block with rows above and below has more rows than it reaches.
static void pad_for(Planner *planner, TapSource source) {
    int rows = ABS(source.down);
    int threads = planner->stream->threads * rows / (rows + 1) + ABS(source.along) + 1;
    int bytes = type_info[planner->plan.rings.items[source.ring].layer->type].bytes * threads;
    planner->plan.padding = MAX(planner->plan.padding, (bytes + 15) & -16);
}

static void size_rings(Planner *planner) {
    StreamPlan *plan = &planner->plan;
    const Stream *stream = planner->stream;
    EACH_REF (job, plan->jobs) {
        Inputs inputs = inputs_of(planner, job);
        EACH (input, inputs) {
            Ring *ring = &plan->rings.items[input.ring];
            ring->ages = MAX(ring->ages, job->lag - input.offset[AXIS_PLANE] - ring->lag + 1);
        }
        EACH_REF (tap, stream->stencils[job->group].taps) {
            for (int point = 0; point < stream->points; point++) {
                publish(planner, tap_source(stream, plan, job, tap, point));
                pad_for(planner, tap_source(stream, plan, job, tap, point));
            }
        }
    }
    // A load has a plane on its way; the oldest plane of a ring dies as the next ring's is born.
    EACH (ring, plan->rings)
        plan->registers += ring.is_needed * (ring.port < 0 ? ring.ages - 1 : ring.ages + 1) *
                           stream->points * (type_info[ring.layer->type].bytes > 4 ? 2 : 1);
}

StreamPlan plan_steps(Arena *arena, const Chain *chain, const Stream *stream, int depth) {
    Planner planner = {arena,
                       chain,
                       stream,
                       {depth},
                       NEW_ARRAY(arena, int, chain->layers.count),
                       NEW_ARRAY(arena, int, chain->ports.count)};
    list_jobs(&planner);
    find_needs(&planner);
    plan_stores(arena, chain, &planner.plan, planner.results);
    lag_jobs(&planner);
    lag_loads_and_stores(&planner);
    size_rings(&planner);
    return planner.plan;
}
