#include "passes/report.h"

#include "ir/walk.h"

#include <string.h>

typedef struct {
    const Kernel *kernel;
    GString *remarks, *dump;
    GHashTable *said; // a loop that is compiled in two versions would say all twice
    bool is_wanted;
} Section;

struct Report {
    Arena *arena;
    const char *pass;
    LIST(Section) sections;
};

Report *report_new(const Program *program) {
    Arena *arena = program->arena;
    Report *report = NEW(arena, Report, .arena = arena);
    EACH (kernel, program->kernels)
        PUSH(arena, report->sections,
             (Section){kernel, arena_string(arena), arena_string(arena),
                       arena_adopt(arena, g_hash_table_new(g_str_hash, g_str_equal),
                                   (GDestroyNotify)g_hash_table_unref)});
    return report;
}

void report_begin_pass(Report *report, const char *name) {
    report->pass = name;
}

static Section *section_of(Report *report, const Kernel *kernel) {

    Section *section = report->sections.items;
    while (section->kernel != kernel)
        section++;
    return section;
}

void remark(Report *report, const Kernel *kernel, Span span, const char *format, ...) {
    Section *section = section_of(report, kernel);
    GString *out = arena_string(report->arena);
    g_string_append_printf(out, "  %-10s ", report->pass);
    if (span.source == kernel->span.source)
        g_string_append_printf(out, "line %d: ", span_line(span));
    else if (span.source)
        g_string_append_printf(out, "%s: ", span_place(report->arena, span));
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
    if (!span.source || g_hash_table_add(section->said, out->str))
        g_string_append_printf(section->remarks, "%s\n", out->str);
}

GString *report_dump(Report *report, const Kernel *kernel) {
    return section_of(report, kernel)->dump;
}

static void want(Report *report, const Kernel *kernel) {
    Section *section = section_of(report, kernel);
    if (section->is_wanted)
        return;
    section->is_wanted = true;
    Contents contents = region_contents(report->arena, &kernel->body);
    EACH (node, contents.nodes)
        if (node->kind == NODE_CALL)
            want(report, node->callee);
}

const char *report_text(Report *report, const char *kernel) {
    GString *out = arena_string(report->arena);
    EACH (section, report->sections)
        if (!kernel || (section.kernel->exported && strcmp(section.kernel->name, kernel) == 0))
            want(report, section.kernel);
    EACH (section, report->sections) {
        if (!section.is_wanted)
            continue;
        g_string_append(out, out->len ? "\n" : "");
        if (section.dump->len)
            g_string_append(out, section.dump->str);
        else
            g_string_append_printf(out, "kernel %s\n%s", section.kernel->name,
                                   section.remarks->str);
    }
    return out->str;
}

const char *counted(Arena *arena, int count, const char *one, const char *many) {
    return arena_printf(arena, "%d %s", count, count == 1 ? one : many);
}
