// The printer's part for statements and for the stage IR.
#include "ir/print.h"

#include "ir/mesh.h"

#include "ir/walk.h"

const char *show_message(Printer *printer, Message message) {
    const char *text = "";
    EACH (part, message) {
        g_autofree char *escaped = part.text ? g_strescape(part.text, NULL) : NULL;
        text = escaped
                   ? arena_printf(printer->arena, "%s%s", text, escaped)
                   : arena_printf(printer->arena, "%s{%s}", text, show_expr(printer, part.value));
    }
    return text;
}

const char *show_definitions(Printer *printer, Symbols symbols) {
    const char *text = "";
    EACH (symbol, symbols) {
        text = arena_printf(printer->arena, "%s%s%s: %s", text, *text ? ", " : "",
                            show_symbol(symbol), type_info[symbol->type].name);
        if (symbol->rank > 0)
            text = arena_printf(printer->arena, "%s[%s]", text,
                                show_exprs(printer, (Exprs){symbol->extents, symbol->rank}));
    }
    return text;
}

const char *show_range(Printer *printer, Symbol *index) {
    Arena *arena = printer->arena;
    const Range *range = &index->range;
    const char *text =
        arena_printf(arena, "%s in %s", show_symbol(index), range->reverse ? "reverse " : "");
    if (range->space) {
        text = arena_printf(arena, "%s%s[", text, range->space->name);
        for (int axis = 0; axis < range->space->rank; axis++)
            text = arena_printf(arena, "%s%s%s", text, axis ? ", " : "",
                                range->line[axis] ? show_expr(printer, range->line[axis]) : ":");
        text = arena_printf(arena, "%s] at %s", text, show_symbol(range->position));
    } else {
        text = arena_printf(arena, "%s%s", text, show_expr(printer, range->from));
        text = arena_printf(arena, "%s..%s", text, show_expr(printer, range->to));
    }
    if (!expr_equals(range->step, 1))
        text = arena_printf(arena, "%s by %s", text, show_expr(printer, range->step));
    return range->guard ? arena_printf(arena, "%s if %s", text, show_expr(printer, range->guard))
                        : text;
}

static void print_nested(Printer *printer, Block block) {
    printer->depth++;
    print_block(printer, block);
    printer->depth--;
}

static void print_loop(Printer *printer, const Stmt *loop) {
    const char *text = loop->ordered     ? "sweep"
                       : loop->in_lanes  ? "lanes"
                       : loop->is_vector ? "vector"
                                         : "forall";
    for (int i = 0; i < loop->indices.count; i++)
        text = arena_printf(printer->arena, "%s%s %s", text, i ? "," : "",
                            show_range(printer, loop->indices.items[i]));
    EACH (journal, loop->journals)
        text = arena_printf(printer->arena, "%s;%s%s %s", text, journal.deferred ? " defers" : "",
                            journal.checked ? " checks" : "", show_symbol(journal.cell));
    print_line(printer, "%s", text);
    print_nested(printer, loop->body);
}

static void print_stmt(Printer *printer, Stmt *stmt) {
    const char *subscripts = show_exprs(printer, stmt->subscripts);
    const char *value = stmt->value ? show_expr(printer, stmt->value) : "undefined";
    switch (stmt->kind) {
    case STMT_LOOP: print_loop(printer, stmt); break;
    case STMT_IF:
        print_line(printer, "if %s", value);
        print_nested(printer, stmt->body);
        if (stmt->otherwise.count > 0)
            print_line(printer, "else");
        print_nested(printer, stmt->otherwise);
        break;
    case STMT_DECLARE:
        print_line(printer, "var %s = %s", show_definitions(printer, (Symbols){&stmt->cell, 1}),
                   value);
        break;
    case STMT_WRITE:
        print_line(printer, *subscripts ? "%s[%s] %s= %s" : "%s%s %s= %s", show_symbol(stmt->cell),
                   subscripts, op_info[stmt->combiner].name, value);
        break;
    case STMT_BREAK: print_line(printer, "break out of %s", show_symbol(stmt->cell)); break;
    case STMT_REQUIRE:
        print_line(printer, "require %s else \"%s\"", value, show_message(printer, stmt->message));
        break;
    case STMT_POINT: print_line(printer, "point (%s)", subscripts); break;
    }
}

void print_block(Printer *printer, Block block) {
    EACH (stmt, block)
        print_stmt(printer, stmt);
}

static void print_region(Printer *printer, const Region *region);

static void print_stage(Printer *printer, const Node *stage, const char *results) {
    print_line(printer, "%sstage at line %d", results, span_line(stage->span));
    printer->depth++;
    EACH (output, stage->outputs)
        print_line(printer, "%s starts %s%s", show_symbol(output.cell),
                   output.prior ? "as " : "undefined",
                   output.prior ? show_expr(printer, output.prior) : "");
    print_block(printer, stage->statements);
    printer->depth--;
}

static void print_node(Printer *printer, Node *node) {
    if (node->chain)
        print_line(printer, "# a chain of %d groups, for the next %d nodes",
                   node->chain->groups.count, node->chain->node_count);
    const char *results = show_definitions(printer, node_definitions(node));
    results = *results ? arena_printf(printer->arena, "%s = ", results) : "";
    const char *value = node->value ? show_expr(printer, node->value) : NULL;
    const char *arguments = show_exprs(printer, node->arguments);
    switch (node->kind) {
    case NODE_LET: print_line(printer, "%s%s", results, value); break;
    case NODE_STAGE: print_stage(printer, node, results); break;
    case NODE_REPEAT:
        print_line(printer, "%srepeat %s carrying (%s) from (%s)", results,
                   show_range(printer, node->counter),
                   show_exprs(printer, exprs_of(printer->arena, node->carried)), arguments);
        print_region(printer, &node->body);
        break;
    case NODE_BRANCH:
        print_line(printer, "%sif %s", results, value);
        print_region(printer, &node->body);
        print_line(printer, "else");
        print_region(printer, &node->otherwise);
        break;
    case NODE_BREAK: print_line(printer, "break with (%s)", arguments); break;
    case NODE_CALL:
        print_line(printer, "%scall %s(%s) with (%s) = (%s)", results, node->callee->name,
                   arguments, show_exprs(printer, exprs_of(printer->arena, node->sizes)),
                   show_exprs(printer, node->size_values));
        break;
    case NODE_INSPECT:
        print_line(printer, "%sinspect %s", results,
                   table_text(printer->arena, node->results.items[0]->table));
        break;
    case NODE_REQUIRE:
        print_line(printer, "require %s else \"%s\"", value, show_message(printer, node->message));
        break;
    }
}

static void print_region(Printer *printer, const Region *region) {
    printer->depth++;
    EACH (node, region->nodes)
        print_node(printer, node);
    if (region->results.count > 0)
        print_line(printer, "gives (%s)", show_exprs(printer, region->results));
    printer->depth--;
}

void print_signature(Printer *printer, const Kernel *kernel) {
    static const char *const intents[] = {"", "inout ", "out "};
    const char *text = "";
    EACH (parameter, kernel->parameters)
        text = arena_printf(printer->arena, "%s%s%s%s", text, *text ? ", " : "",
                            intents[parameter.intent],
                            show_definitions(printer, (Symbols){&parameter.symbol, 1}));
    print_line(printer, "kernel %s(%s)", kernel->name, text);
}

void print_kernel(Printer *printer, const Kernel *kernel) {
    print_signature(printer, kernel);
    print_region(printer, &kernel->body);
}
