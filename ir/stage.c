#include "ir/stage.h"

#include "ir/intern.h"

#include <string.h>

Program *program_new(Arena *arena) {
    return NEW(arena, Program, .arena = arena,
               .interned =
                   arena_adopt(arena, intern_table_new(), (GDestroyNotify)g_hash_table_unref));
}

bool kernel_derives_space(const Kernel *kernel) {
    EACH (space, kernel->program->spaces)
        if (space->derive == kernel)
            return true;
    return false;
}

Stmt *stmt_write(Span span, Symbol *cell, Expr *const *subscripts, Op combiner, Expr *value) {
    g_assert(subscripts || cell->rank == 0);
    Arena *arena = cell->program->arena;
    Type type = combiner == OP_NONE ? cell->type : type_promote(cell->type, value->type);
    Stmt *write = NEW(arena, Stmt, .kind = STMT_WRITE, .span = span, .cell = cell,
                      .combiner = combiner, .value = expr_convert(value, type));
    for (int axis = 0; subscripts && axis < cell->rank; axis++)
        PUSH(arena, write->subscripts, subscripts[axis]);
    return write;
}

Expr *stmt_stored_value(const Stmt *write) {
    if (write->combiner == OP_NONE)
        return write->value;
    Expr *old = expr_read(write->cell, write->subscripts.items, NULL);
    return expr_convert(expr_binary(write->combiner, old, write->value), write->cell->type);
}

const char *const *usual_index_names(int rank) {
    static const char *const names[MAX_RANK] = {"n", "m", "l", "k", "j", "i"};
    return names + MAX_RANK - rank;
}

Symbols indices_over(const Symbol *field) {
    Symbols indices = {0};
    for (int axis = 0; axis < field->rank; axis++)
        symbols_add(&indices, index_new(usual_index_names(field->rank)[axis],
                                        expr_integer(field->program, 0), field->extents[axis]));
    return indices;
}

Exprs exprs_of(Arena *arena, Symbols symbols) {
    Exprs exprs = {0};
    EACH (symbol, symbols)
        PUSH(arena, exprs, expr_of(symbol));
    return exprs;
}

Node *stage_of_formula(Span span, Symbol *result, Symbols indices, Expr *value) {
    Arena *arena = result->program->arena;
    Symbol *cell = symbol_like(result, SYMBOL_CELL);
    Stmt *loop = NEW(arena, Stmt, .kind = STMT_LOOP, .span = span, .indices = indices);
    PUSH(arena, loop->body, stmt_write(span, cell, exprs_of(arena, indices).items, OP_NONE, value));
    Node *stage = NEW(arena, Node, .kind = NODE_STAGE, .span = span);
    PUSH(arena, stage->outputs, (Output){cell, result, NULL});
    PUSH(arena, stage->statements, loop);
    return stage;
}

Node *node_let(Span span, Symbol *result, Expr *value) {
    Node *let = NEW(result->program->arena, Node, .kind = NODE_LET, .span = span, .value = value);
    PUSH(result->program->arena, let->results, result);
    return let;
}

const char *span_place(Arena *arena, Span span) {
    g_autofree char *file = g_path_get_basename(span.source->path);
    return arena_printf(arena, "%s:%d", file, span_line(span));
}

const char *site_format(Arena *arena, const Site *site) {
    switch (site->kind) {
    case SITE_DIVISOR: return "integer division by zero";
    case SITE_STEP: return "the step of a range is %lld, but must be positive";
    case SITE_OFF_SPACE:
        return arena_printf(arena, "a write to `%s` is off its sparse space", site->name);
    default:
        return arena_printf(arena, "index %%lld is outside `%s`, whose axis %d has extent %%lld",
                            site->name, site->axis);
    }
}
