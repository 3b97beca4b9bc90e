#include "targets/c/failure.h"

#include "targets/c/scalars.h"

// STN_FAILURE_VALUES in targets/runtime/cuda/device.cuh
enum { MAX_SHOWN_BY_THREAD = 32 };

const char *failure_show(Failure *failure, Expr *value) {
    Writer *writer = failure->writer;
    if (!writer->on_device)
        return print_scalar(writer, value);
    if (failure->count == MAX_SHOWN_BY_THREAD)
        return NULL;
    failure->values = text(writer, "%s%s, ", failure->count ? failure->values : "",
                           scalar_initialiser(writer, value->type, print_scalar(writer, value)));
    return text(writer, "values[%d].%c", failure->count++, type_is_float(value->type) ? 'f' : 'i');
}

void failure_end(const Failure *failure, const char *report) {
    Writer *writer = failure->writer;
    if (!writer->on_device) {
        line(writer, "%s", report);
        return;
    }
    if (failure->count > 0)
        line(writer, "const stn_scalar shown[] = {%s};", failure->values);
    line(writer, "return stn_raise(context.failure, %d, %s, %d);",
         add_failure_site(writer->unit, report), failure->count ? "shown" : "NULL", failure->count);
}

int add_failure_site(Unit *unit, const char *report) {
    int mark = open_scope(unit->reporter, "if (site == %d) ", ++unit->failure_sites);
    line(unit->reporter, "%s", report);
    close_scope(unit->reporter, mark);
    return unit->failure_sites;
}

const char *conflict_report(Writer *writer, Span span, const Symbol *cell) {
    return text(writer, "return stn_fail_conflict(context, %s, %s);",
                quoted(writer, span_place(writer->arena, span)), quoted(writer, cell->name));
}
