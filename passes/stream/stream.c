// Chooses the points of a thread and the depths: as many of each as fit.
#include "passes/stream/stream.h"

enum {
    WIDEST_ACCESS = 16, // bytes
    MAX_POINTS = 4,
    MAX_DEPTH = 8,
    AMPLE_DEPTH = 4, // beyond it, wide accesses are worth more than further steps
    PLANE_THREADS = 512,
    ROW_THREADS = 256,
    // Of a processor's 65,536 registers. The rest is for addresses and for the formulas.
    RING_REGISTERS = 26000,
    // Every GPU has the first; the runtime passes over a plan that needs more than it finds.
    SURE_SHARED_BYTES = 48 << 10,
    MAX_SHARED_BYTES = 96 << 10,
    MAX_PLANE_OVERLAP = 8, // rows, or threads along a row
    MAX_ROW_OVERLAP = 32,
    MAX_UNROLLED_EXPRS = 6000,
};

static int formula_size(const Chain *chain, const Stream *stream, Arena *arena) {
    int size = 0;
    for (int group = 0; group < chain->groups.count; group++) {
        Contents contents = contents_new(arena);
        EACH (formula, stream->stencils[group].formulas)
            contents_add_expr(&contents, formula);
        size += contents.exprs.count;
    }
    return size;
}

static bool fits(const Chain *chain, const Stream *stream, const StreamPlan *plan, int size) {
    const Halo *halo = &plan->halo;
    int rows = halo->high[AXIS_ROW] - halo->low[AXIS_ROW];
    int threads = (halo->high[AXIS_LANE] - halo->low[AXIS_LANE]) / stream->points;
    bool is_first = plan->depth == 1;
    int most = (chain->rank == 3 ? MAX_PLANE_OVERLAP : MAX_ROW_OVERLAP);
    return plan->registers * stream->threads <= RING_REGISTERS && rows <= most && threads <= most &&
           plan_shared_bytes(plan) <= (is_first ? SURE_SHARED_BYTES : MAX_SHARED_BYTES) &&
           (plan->depth * stream->points * size <= MAX_UNROLLED_EXPRS ||
            plan->depth * stream->points == 1);
}

static void add_plans(Arena *arena, const Chain *chain, Stream *stream, int size) {
    LIST(StreamPlan) rising = {0};
    for (int depth = 1; depth <= (chain->counter ? MAX_DEPTH : 1); depth *= 2) {
        StreamPlan plan = plan_steps(arena, chain, stream, depth);
        if (!fits(chain, stream, &plan, size))
            break;
        PUSH(arena, rising, plan);
    }
    for (int i = rising.count - 1; i >= 0; i--)
        PUSH(arena, stream->plans, rising.items[i]);
}

static int useful_depth(const Stream *stream) {
    return stream && stream->plans.count > 0 ? MIN(stream->plans.items[0].depth, AMPLE_DEPTH) : 0;
}

Stream *plan_stream(Arena *arena, const Chain *chain) {
    Stream model = {.threads = chain->rank == 3 ? PLANE_THREADS : ROW_THREADS,
                    .stencils = NEW_ARRAY(arena, Stencil, chain->groups.count)};
    int widest = 1;
    EACH (layer, chain->layers)
        widest = MAX(widest, type_info[layer.type].bytes);
    for (int group = 0; group < chain->groups.count; group++)
        model.stencils[group] = stencil_of(chain, &chain->groups.items[group]);
    int size = formula_size(chain, &model, arena);
    Stream *best = NULL;
    for (model.points = MIN(MAX_POINTS, WIDEST_ACCESS / widest); model.points > 0;
         model.points /= 2) {
        Stream *stream = arena_copy(arena, &model, sizeof model);
        add_plans(arena, chain, stream, size);
        best = useful_depth(stream) > useful_depth(best) ? stream : best;
    }
    return best;
}
