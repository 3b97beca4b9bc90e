#include "targets/c/probe.h"

#include "targets/c/captures.h"
#include "targets/c/group.h"
#include "targets/c/scalars.h"
#include "targets/c/step.h"

static void number_point(Writer *writer, const Probe *probe) {
    if (probe->index)
        line(writer, "STN_LOCAL const int64_t %s = %s + number;", name_of(probe->index),
             print_scalar(writer, probe->index->range.from));
}

static const char *define_locator(Unit *unit, const Chain *chain, const Probe *probe,
                                  Symbols captures) {
    Writer writer = writer_new(unit);
    const char *name = text(&writer, "stn_locate_%d", ++unit->functions);
    cite(&writer, probe->span);
    int mark = open_scope(&writer, "STN_LOCATOR(%s) ", name);
    unpack_captures(&writer, captures);
    number_point(&writer, probe);
    for (int axis = 0; axis < chain->rank; axis++)
        line(&writer, "at[%d] = %s;", walker_axis(chain, axis),
             print_scalar(&writer, probe->location[axis]));
    line(&writer, "return STN_OK;");
    close_scope(&writer, mark);
    writer_finish(&writer);
    return name;
}

static const char *define_visitor(Unit *unit, const Chain *chain, const Probe *probe,
                                  Symbols captures) {
    Writer writer = writer_new(unit);
    const char *name = text(&writer, "stn_visit_%d", ++unit->functions);
    const char *type = c_type(probe->element->type);
    int mark = open_scope(&writer, "STN_VISITOR(%s) ", name);
    unpack_step(&writer, chain, captures);
    number_point(&writer, probe);
    line(&writer, "%s %s = *(%s *)element;", type, name_of(probe->element), type);
    print_statements(&writer, (Block){(Stmt **)&probe->write, 1});
    if (probe->result >= 0)
        line(&writer, "*(%s *)element = %s;", type, name_of(probe->element));
    close_scope(&writer, mark);
    writer_finish(&writer);
    return name;
}

const char *probe_entry(Writer *caller, const Chain *chain, const Probe *probe, Symbols captures) {
    const char *count = probe->index ? print_scalar(caller, range_size(&probe->index->range)) : "1";
    const char *layers =
        probe->result >= 0
            ? text(caller, ".write_count = 1, .writes = &(const stn_result){%d, %d, false}",
                   probe->result, probe->layer)
            : text(caller, ".read_count = 1, .reads = &(const stn_reach){.layer = %d}",
                   probe->layer);
    const char *locator = define_locator(caller->unit, chain, probe, captures);
    return text(caller, "{%s, .lanes = 1, .probe = &(stn_probe){%s, %s, %s, NULL}}", layers,
                locator, define_visitor(caller->unit, chain, probe, captures), count);
}
