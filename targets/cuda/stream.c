// The kernel of one depth. In each turn of its loop the front moves on by a plane.
#include "targets/cuda/stream.h"

// Rings of up to this many planes need no moves, once the loop is unrolled by their length.
enum { MAX_UNROLLED_PLANES = 3 };

typedef struct {
    Writer *writer;
    const StreamText *text;
    const Chain *chain;
    const StreamPlan *plan;
} Streaming;

const char *halo_entry(Writer *writer, const Halo *halo) {
    return text(writer, "{{%d, %d, %d}, {%d, %d, %d}}", halo->low[0], halo->low[1], halo->low[2],
                halo->high[0], halo->high[1], halo->high[2]);
}

static const char *element_type(const Streaming *streaming, int ring) {
    return c_type(streaming->plan->rings.items[ring].layer->type);
}

static const char *in_ring(const Streaming *streaming, int ring, int age, int point) {
    return text(streaming->writer, "ring%d[%d].at[%d]", ring, age, point);
}

static const char *in_slot(const Streaming *streaming, const Slot *slot, int down, int along) {
    return text(streaming->writer, "stn_published<%s>(slots + %d, %d, %d)",
                element_type(streaming, slot->ring), slot->offset, down, along);
}

static bool is_loaded(const Ring *ring) {
    return ring->is_needed && ring->port >= 0;
}

static Arguments kernel_parameters(const Streaming *streaming) {
    Writer *writer = streaming->writer;
    const StreamPlan *plan = streaming->plan;
    Arguments parameters = {0};
    add_argument(writer, &parameters, "const stn_stream", "stream", NULL);
    add_argument(writer, &parameters, text(writer, "stn_captures_%d", streaming->text->number),
                 "captured", NULL);
    for (int ring = 0; ring < plan->rings.count; ring++)
        if (is_loaded(&plan->rings.items[ring]))
            add_argument(writer, &parameters,
                         text(writer, "const stn_layer_view<%s>", element_type(streaming, ring)),
                         text(writer, "source%d", ring), NULL);
    EACH (store, plan->stores)
        add_argument(writer, &parameters,
                     text(writer, "const stn_layer_view<%s>", element_type(streaming, store.ring)),
                     text(writer, "target%d", store.port), NULL);
    return parameters;
}

static void declare_rings(const Streaming *streaming) {
    for (int number = 0; number < streaming->plan->rings.count; number++) {
        const Ring *ring = &streaming->plan->rings.items[number];
        if (!ring->is_needed)
            continue;
        line(streaming->writer, "stn_points<%s, %d> ring%d[%d] = {}%s; // lag %d",
             element_type(streaming, number), streaming->chain->stream->points, number, ring->ages,
             is_loaded(ring) ? text(streaming->writer, ", coming%d = {}", number) : "", ring->lag);
    }
}

static int wrapping_axes(const Chain *chain, const Layer *layer) {
    int axes = 0;
    for (int axis = 0; axis < chain->rank; axis++)
        if (chain->periodic[axis] || layer->ends[axis][0].rule == RULE_PERIODIC ||
            layer->ends[axis][1].rule == RULE_PERIODIC)
            axes |= 1 << walker_axis(chain, axis);
    return axes;
}

// Each load is a plane ahead, so that its latency passes during the computing.
static void advance_rings(const Streaming *streaming) {
    Writer *writer = streaming->writer;
    for (int number = 0; number < streaming->plan->rings.count; number++) {
        const Ring *ring = &streaming->plan->rings.items[number];
        if (ring->is_needed)
            line(writer, "stn_age(ring%d);", number);
        if (!is_loaded(ring))
            continue;
        line(writer, "ring%d[0] = coming%d;", number, number);
        line(writer, "stn_load_points(coming%d, source%d, from%d, at, front + 1 - %d, %s, %d);",
             number, number, number, ring->lag, halo_entry(writer, &ring->need),
             wrapping_axes(streaming->chain, ring->layer));
    }
}

// While slow threads still read one half, quick ones already fill the other.
static void publish(const Streaming *streaming) {
    const StreamPlan *plan = streaming->plan;
    if (plan->slots.count == 0)
        return;
    line(streaming->writer, "char *const slots = shared + %d + (front & 1) * %d;", plan->padding,
         plan->slot_bytes + plan->padding);
    EACH_REF (slot, plan->slots)
        line(streaming->writer, "%s = %s;", in_slot(streaming, slot, 0, 0),
             in_ring(streaming, slot->ring, slot->age, slot->point));
    line(streaming->writer, "__syncthreads();");
}

static void call_group(const Streaming *streaming, const StreamJob *job, int point,
                       const char *body) {
    Writer *writer = streaming->writer;
    const Chain *chain = streaming->chain;
    GString *call = arena_string(writer->arena);
    g_string_printf(call, "stn_%s_%d_%d(captured, %d, plane - %d, %slane + %d", body,
                    streaming->text->number, job->group, job->step, job->lag,
                    chain->rank == 3 ? "row, " : "", point);
    EACH_REF (tap, chain->stream->stencils[job->group].taps) {
        TapSource source = tap_source(chain->stream, streaming->plan, job, tap, point);
        g_string_append_printf(
            call, ", %s",
            source.down || source.along
                ? in_slot(streaming, find_slot(streaming->plan, source), source.down, source.along)
                : in_ring(streaming, source.ring, source.age, source.point));
    }
    for (int i = 0; i < chain->groups.items[job->group].writes.count; i++)
        g_string_append_printf(call, ", %s", in_ring(streaming, job->writes[i], 0, point));
    line(writer, "%s);", call->str);
}

static void run_jobs(const Streaming *streaming, bool is_interior) {
    const StreamPlan *plan = streaming->plan;
    const char *place = is_interior ? "at" : "stn_at_edge(at)";
    line(streaming->writer, "STN_LOCAL const int64_t row = at.origin[STN_ROW] + %s.row;", place);
    line(streaming->writer, "STN_LOCAL const int64_t lane = at.origin[STN_LANE] + %s.lane;", place);
    EACH_REF (job, plan->jobs) {
        const Group *group = &streaming->chain->groups.items[job->group];
        for (int i = 0; i < group->writes.count; i++) {
            if (job->priors[i] >= 0)
                line(streaming->writer, "ring%d[0] = ring%d[%d];", job->writes[i], job->priors[i],
                     job->lag - plan->rings.items[job->priors[i]].lag);
            else if (!is_interior) // or its old entry would have to be kept for the points outside
                line(streaming->writer, "ring%d[0] = {};", job->writes[i]);
        }
        for (int point = 0; point < streaming->chain->stream->points; point++)
            if (!is_interior || thin_axis(group) < 0)
                call_group(streaming, job, point, is_interior ? "interior" : "anywhere");
    }
}

static int last_lag(const StreamPlan *plan) {
    int lag = 0;
    EACH (job, plan->jobs)
        lag = MAX(lag, job.lag);
    return lag;
}

static void print_turn(const Streaming *streaming) {
    Writer *writer = streaming->writer;
    const StreamPlan *plan = streaming->plan;
    advance_rings(streaming);
    publish(streaming);
    line(writer, "STN_LOCAL const int64_t plane = at.origin[STN_PLANE] + front;");
    int mark = open_scope(writer, "if (stn_has_plane(at.interior, front)) ");
    run_jobs(streaming, true);
    open_else(writer, mark);
    run_jobs(streaming, false);
    close_scope(writer, mark);
    EACH (store, plan->stores)
        line(writer, "stn_store_points(target%d, ring%d[%d], to%d, at, front - %d);", store.port,
             store.ring, store.lag - plan->rings.items[store.ring].lag, store.port, store.lag);
}

static void declare_pointers(const Streaming *streaming, int front) {
    const StreamPlan *plan = streaming->plan;
    for (int ring = 0; ring < plan->rings.count; ring++)
        if (is_loaded(&plan->rings.items[ring]))
            line(streaming->writer, "auto *from%d = stn_first_point(source%d, at, %d);", ring, ring,
                 front + 1 - plan->rings.items[ring].lag);
    EACH (store, plan->stores)
        line(streaming->writer, "auto *to%d = stn_first_point(target%d, at, %d);", store.port,
             store.port, front - store.lag);
}

static void print_planes(const Streaming *streaming) {
    int first = 0;
    int last = 0;
    int ages = 1;
    EACH (ring, streaming->plan->rings) {
        first = ring.is_needed ? MIN(first, ring.need.low[AXIS_PLANE] + ring.lag - (ring.port >= 0))
                               : first;
        ages = ring.is_needed ? MAX(ages, ring.ages) : ages;
    }
    EACH (store, streaming->plan->stores)
        last = MAX(last, store.lag);
    declare_pointers(streaming, first);
    line(streaming->writer, "#pragma unroll %d", ages <= MAX_UNROLLED_PLANES ? ages : 1);
    int mark =
        open_scope(streaming->writer,
                   "for (int front = %d; front < at.size[STN_PLANE] + %d; front++) ", first, last);
    print_turn(streaming);
    close_scope(streaming->writer, mark);
}

const char *define_stream_kernel(const StreamText *stream, const StreamPlan *plan) {
    Writer function = writer_new(stream->unit);
    Writer *writer = &function;
    Streaming streaming = {writer, stream, stream->chain, plan};
    const char *name = text(writer, "stn_stream_%d_depth_%d", stream->number, plan->depth);
    cite(writer, stream->span);
    int mark = open_scope(writer, "static __global__ void __launch_bounds__(%d, 1) %s(%s) ",
                          stream->chain->stream->threads, name,
                          parameter_list(writer, kernel_parameters(&streaming)));
    if (plan->slots.count > 0)
        line(writer, "STN_SHARED_MEMORY(shared);");
    EACH (argument, stream->captures)
        if (argument.result)
            line(writer, "captured.%s = %s;", name_of(argument.result),
                 result_value(writer, argument.result, text(writer, "captured.%s", argument.name)));
    line(writer, "const stn_cursor at = stn_enter_tile(stream, blockIdx.x, %d, %s, %d);",
         stream->chain->stream->points, halo_entry(writer, &plan->halo), last_lag(plan));
    declare_rings(&streaming);
    print_planes(&streaming);
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}
