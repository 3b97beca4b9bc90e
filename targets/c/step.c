#include "targets/c/step.h"

#include "targets/c/captures.h"
#include "targets/c/scalars.h"

static const char *reading(Writer *writer, const char *row, const Chain *chain, int number) {
    return text(writer, "%s[%d].%c", row, number,
                type_is_float(chain->clocks.items[number].carried->type) ? 'f' : 'i');
}

void unpack_step(Writer *writer, const Chain *chain, Symbols captures) {
    unpack_captures(writer, captures);
    if (chain->counter)
        line(writer, "STN_LOCAL const int64_t %s = step;", name_of(chain->counter));
    if (chain->clocks.count > 0)
        line(writer, "STN_LOCAL stn_scalar *const now = stn_clocks_at(captured[%d], step);",
             captures.count + 1);
    for (int i = 0; i < chain->clocks.count; i++) {
        const Symbol *clock = chain->clocks.items[i].carried;
        line(writer, "STN_LOCAL const %s %s = (%s)%s;", c_type(clock->type), name_of(clock),
             c_type(clock->type), reading(writer, "now", chain, i));
    }
}

static const char *define_tick(Unit *unit, const Chain *chain, Symbols captures) {
    Writer writer = writer_new(unit);
    const char *name = text(&writer, "stn_tick_%d", ++unit->functions);
    int mark =
        open_scope(&writer, "static void %s(const void *const *captured, int64_t step) ", name);
    unpack_step(&writer, chain, captures);
    line(&writer, "stn_scalar *const next = now + %d;", chain->clocks.count);
    for (int i = 0; i < chain->clocks.count; i++)
        line(&writer, "%s = %s;", reading(&writer, "next", chain, i),
             print_scalar(&writer, chain->clocks.items[i].next));
    close_scope(&writer, mark);
    writer_finish(&writer);
    return name;
}

const char *start_clocks(Writer *caller, const Chain *chain, Symbols captures) {
    if (chain->clocks.count == 0)
        return "NULL";
    line(caller, "stn_scalar readings[(STN_MAX_DEPTH + 1) * %d];", chain->clocks.count);
    for (int i = 0; i < chain->clocks.count; i++)
        line(caller, "%s = %s;", reading(caller, "readings", chain, i),
             name_of(chain->clocks.items[i].result));
    line(caller, "stn_clocks clocks = {%s, %d, readings, 0, 0};",
         define_tick(caller->unit, chain, captures), chain->clocks.count);
    return "&clocks";
}

void read_clocks(Writer *caller, const Chain *chain) {
    for (int i = 0; i < chain->clocks.count; i++) {
        const Symbol *result = chain->clocks.items[i].result;
        line(caller, "%s = (%s)%s;", name_of(result), c_type(result->type),
             reading(caller, "stn_clocks_at(&clocks, clocks.end)", chain, i));
    }
}
