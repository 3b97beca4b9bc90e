// A group as two functions of one point, which take its taps as values and leave its results in
// place of their priors. One is for the interior, and one for anywhere.
#include "ir/linear.h"
#include "targets/c/scalars.h"
#include "targets/cuda/stream.h"

enum { MAX_THIN_WIDTH = 8 };

int thin_axis(const Group *group) {
    EACH (write, group->writes)
        if (write.prior < 0)
            return -1;
    for (int axis = 0; axis < group->indices.count; axis++) {
        const Range *range = &group->indices.items[axis]->range;
        int64_t width = 0;
        if (constant_difference(range->to, range->from, &width) && width <= MAX_THIN_WIDTH)
            return axis;
    }
    return -1;
}

void define_captures(const StreamText *stream) {
    Writer writer = writer_new(stream->unit);
    cite(&writer, stream->span);
    int mark = open_scope(&writer, "struct stn_captures_%d ", stream->number);
    EACH (argument, stream->captures)
        line(&writer, "%s %s;", argument.type, argument.name);
    EACH (argument, stream->captures)
        if (argument.result)
            line(&writer, "%s %s;", c_type(argument.result->type), name_of(argument.result));
    line(&writer, "int64_t first_step;");
    EACH (clock, stream->chain->clocks)
        line(&writer, "%s %s[%d];", c_type(clock.carried->type), name_of(clock.carried),
             stream->chain->stream->plans.items[0].depth);
    close_definition(&writer, mark);
    writer_finish(&writer);
}

static void unpack(Writer *writer, const StreamText *stream) {
    const Chain *chain = stream->chain;
    EACH (argument, stream->captures) {
        const char *name = argument.result ? name_of(argument.result) : argument.name;
        line(writer, "STN_LOCAL const auto %s = captured.%s;", name, name);
    }
    if (chain->counter)
        line(writer, "STN_LOCAL const int64_t %s = captured.first_step + step;",
             name_of(chain->counter));
    EACH (clock, chain->clocks)
        line(writer, "STN_LOCAL const auto %s = captured.%s[step];", name_of(clock.carried),
             name_of(clock.carried));
}

static Arguments group_parameters(Writer *writer, const StreamText *stream, int number) {
    const Group *group = &stream->chain->groups.items[number];
    Arguments parameters = {0};
    add_argument(writer, &parameters, text(writer, "const stn_captures_%d &", stream->number),
                 "captured", NULL);
    add_argument(writer, &parameters, "int", "step", NULL);
    EACH (index, group->indices)
        add_argument(writer, &parameters, "int64_t", name_of(index), NULL);
    EACH (tap, stream->chain->stream->stencils[number].taps) {
        add_argument(writer, &parameters, c_type(tap.read->type), fresh_name(writer, "tap"), NULL);
        remember(writer, tap.read, LAST(parameters).name);
    }
    for (int i = 0; i < group->writes.count; i++)
        add_argument(writer, &parameters,
                     text(writer, "%s &", c_type(group->writes.items[i].value->type)),
                     text(writer, "result%d", i), NULL);
    return parameters;
}

static void leave_outside_box(Writer *writer, const Chain *chain, const Group *group) {
    for (int axis = 0; axis < chain->rank; axis++) {
        const Symbol *index = group->indices.items[axis];
        if (chain->periodic[axis])
            continue;
        const char *from = print_scalar(writer, index->range.from);
        line(writer, "if (%s < %s || %s >= %s)", name_of(index), from, name_of(index),
             print_scalar(writer, index->range.to));
        line(writer, "    return;");
    }
}

static void define_group(const StreamText *stream, int number, bool is_interior) {
    const Group *group = &stream->chain->groups.items[number];
    Writer function = writer_new(stream->unit);
    Writer *writer = &function;
    writer->on_device = true;
    cite(writer, group->span);
    int mark = open_scope(writer, "static __device__ __forceinline__ void stn_%s_%d_%d(%s) ",
                          is_interior ? "interior" : "anywhere", stream->number, number,
                          parameter_list(writer, group_parameters(writer, stream, number)));
    unpack(writer, stream);
    if (!is_interior)
        leave_outside_box(writer, stream->chain, group);
    for (int i = 0; i < group->writes.count; i++)
        line(writer, "result%d = %s;", i,
             print_scalar(writer, is_interior
                                      ? group_for_blocks(group)->writes.items[i].value
                                      : stream->chain->stream->stencils[number].formulas.items[i]));
    close_scope(writer, mark);
    writer_finish(writer);
}

void define_groups(const StreamText *stream) {
    for (int number = 0; number < stream->chain->groups.count; number++) {
        bool is_used = false;
        EACH (plan, stream->chain->stream->plans)
            EACH (job, plan.jobs)
                is_used |= job.group == number;
        if (is_used && thin_axis(&stream->chain->groups.items[number]) < 0)
            define_group(stream, number, true);
        if (is_used)
            define_group(stream, number, false);
    }
}
