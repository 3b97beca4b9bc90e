// Kernels: each is a function that moves buffers about and calls its nests and chains.
#include "targets/c/c.h"

#include "targets/abi.h"
#include "targets/c/chain.h"
#include "targets/c/mesh.h"
#include "targets/c/nest.h"
#include "targets/c/results.h"
#include "targets/c/scalars.h"
#include "targets/runtime/chain.h"

static const char *function_name(Writer *writer, const Kernel *kernel) {
    int number = 0;
    while (kernel->program->kernels.items[number] != kernel)
        number++;
    return text(writer, "stn_kernel_%d", number);
}

static const char *member(Type type) {
    return type_is_float(type) ? "scalar.f" : "scalar.i";
}

const char *home_of(Writer *writer, const Symbol *field) {
    g_assert(field);
    return field->home ? text(writer, "homes[%d]", field->home - 1) : "NULL";
}

static void print_allocation(Writer *writer, const Symbol *field) {
    g_assert(field);
    const char *shape = "";
    for (int axis = 0; axis < field->rank; axis++)
        shape = text(writer, "%s%s%s", shape, axis ? ", " : "",
                     print_scalar(writer, field->extents[axis]));
    line(writer, "%s = (stn_field){NULL, NULL, %s, %d, {%s}, {0}, 0};", name_of(field),
         type_constant(field->type), field->rank, shape);
    try_call(writer, "stn_field_new(context, &%s, %s)", name_of(field), home_of(writer, field));
}

static void print_call(Writer *writer, const Action *action) {
    const Node *call = action->node;
    const Kernel *callee = call->callee;
    line(writer, "int64_t callee_sizes[%d] = {0};", MAX(callee->program->sizes.count, 1));
    EACH (size, callee->sizes) {
        Expr *value = expr_of(size);
        for (int i = 0; i < call->sizes.count; i++)
            value = call->sizes.items[i] == size ? call->size_values.items[i] : value;
        line(writer, "callee_sizes[%d] = %s;", abi_size_index(size), print_scalar(writer, value));
    }
    line(writer, "stn_argument passed[%d];", MAX(action->arguments.count, 1));
    for (int i = 0; i < action->arguments.count; i++) {
        const Symbol *argument = action->arguments.items[i];
        line(writer, "passed[%d].%s = %s;", i, argument->rank ? "field" : member(argument->type),
             name_of(argument));
    }
    try_call(writer, "stn_enter(context, %s)",
             quoted(writer, span_place(writer->arena, action->span)));
    line(writer, "const int status = %s(context, callee_sizes, passed);",
         function_name(writer, callee));
    line(writer, "stn_leave(context);");
    try_call(writer, "status");
    for (int i = 0, next = 0; i < callee->parameters.count; i++) {
        const Symbol *result =
            callee->parameters.items[i].intent == INTENT_IN ? NULL : action->results.items[next++];
        if (result)
            line(writer, "%s = passed[%d].%s;", name_of(result), i,
                 result->rank ? "field" : member(result->type));
    }
}

static void print_actions(Writer *writer, Actions actions);

static void print_repeat(Writer *writer, const Action *loop) {
    const char *counter = name_of(loop->target);
    const char *count = loop->value ? print_scalar(writer, loop->value) : NULL;
    int mark = open_scope(writer, "for (%s = 0; %s; %s++) ", counter,
                          count ? text(writer, "%s < %s", counter, count) : "", counter);
    print_actions(writer, loop->body);
    if (loop->reports_progress)
        try_call(writer, "stn_progress(context, %s + 1, %s)", counter, count ? count : "-1");
    close_scope(writer, mark);
}

static void print_branch(Writer *writer, const Action *branch) {
    int mark = open_scope(writer, "if (%s) ", print_scalar(writer, branch->value));
    print_actions(writer, branch->body);
    open_else(writer, mark);
    print_actions(writer, branch->otherwise);
    close_scope(writer, mark);
}

static void print_action(Writer *writer, const Action *action) {
    const char *target = action->target ? name_of(action->target) : "";
    switch (action->kind) {
    case ACTION_SET:
        if (!rename_result(writer->unit, action->target, action->value))
            line(writer, "%s = %s;", target, print_scalar(writer, action->value));
        break;
    case ACTION_ALLOCATE: print_allocation(writer, action->target); break;
    case ACTION_SHARE:
        line(writer, "%s = stn_field_share(&%s);", target, name_of(action->source));
        break;
    case ACTION_MOVE: line(writer, "%s = %s;", target, name_of(action->source)); break;
    case ACTION_OWN:
        if (writer->has_queue)
            try_call(writer, "stn_flush_if_shared(&queue, &%s)", target);
        try_call(writer, "stn_field_own(context, &%s, %s, true)", target,
                 home_of(writer, action->target));
        break;
    case ACTION_RELEASE: line(writer, "stn_field_release(&%s);", target); break;
    case ACTION_NEST: writer->unit->print_nest(writer, action); break;
    case ACTION_TILED: writer->unit->print_chain(writer, action); break;
    case ACTION_LOOP: print_repeat(writer, action); break;
    case ACTION_IF: print_branch(writer, action); break;
    case ACTION_BREAK: line(writer, "break;"); break;
    case ACTION_CALL: {
        int mark = open_scope(writer, "%s", "");
        print_call(writer, action);
        close_scope(writer, mark);
        break;
    }
    case ACTION_INSPECT: print_inspection(writer, action); break;
    case ACTION_CHECK:
        print_requirement(writer, action->span, action->value, action->node->message,
                          action->node->on_arguments ? "STN_ERROR_ARGUMENT" : "STN_ERROR_REQUIRE");
        break;
    }
}

// Only a copy sets a scalar a second time. So formulas in a row may share their parts, without
// which those that build on one another would each be printed from the start.
static bool may_share_values(const Action *action, const Action *next) {
    return action->kind == ACTION_SET && !expr_symbol(action->value) && next->kind == ACTION_SET;
}

static void print_actions(Writer *writer, Actions actions) {
    EACH (action, actions) {
        if (action->kind >= ACTION_NEST && action->kind != ACTION_BREAK &&
            action->kind != ACTION_INSPECT)
            cite(writer, action->span);
        if (action->kind == ACTION_TILED || action->kind == ACTION_CALL ||
            (action->nest && !action->nest->placement))
            flush_queue(writer);
        print_action(writer, action);
        // The next action may assign a variable that a remembered value was computed from.
        if (action == LAST(actions) || !may_share_values(action, actions.items[action_at + 1]))
            g_hash_table_remove_all(writer->known);
    }
}

static void declare_variables(Writer *writer, const Procedure *procedure) {
    const Kernel *kernel = procedure->kernel;
    line(writer, "STN_LOCAL const int thread = 0;");
    line(writer, "STN_LOCAL const stn_space *const spaces = stn_spaces(context);");
    EACH (size, kernel->sizes)
        line(writer, "STN_LOCAL const int64_t %s = sizes[%d];", name_of(size),
             abi_size_index(size));
    const char *homes = "";
    for (int i = 0; i < kernel->parameters.count; i++) {
        const Symbol *symbol = kernel->parameters.items[i].symbol;
        homes = symbol->rank ? text(writer, "%sarguments[%d].field.block, ", homes, i)
                             : text(writer, "%sNULL, ", homes);
        if (symbol->rank)
            line(writer, "stn_field %s = arguments[%d].field;", name_of(symbol), i);
        else if (symbol->kind != SYMBOL_SIZE && kernel->parameters.items[i].intent != INTENT_OUT)
            line(writer, "STN_LOCAL const %s %s = (%s)arguments[%d].%s;", c_type(symbol->type),
                 name_of(symbol), c_type(symbol->type), i, member(symbol->type));
    }
    if (*homes)
        line(writer, "STN_LOCAL stn_block *const homes[] = {%s};", homes);
    EACH (variable, procedure->variables)
        line(writer, variable->rank ? "STN_LOCAL %s %s;" : "STN_LOCAL %s %s = 0;",
             variable->rank ? "stn_field" : c_type(variable->type), name_of(variable));
}

// Printing the body has shown which matrices it runs down the columns of.
static void index_columns_at(Writer *writer, size_t place) {
    EACH (points, writer->unit->read_by_column)
        g_string_insert(
            writer->out, (gssize)place,
            text(writer, "    STN_TRY(stn_index_columns(context, %d));\n", points->space->index));
}

static void define_kernel(Unit *unit, const Procedure *procedure) {
    const Kernel *kernel = procedure->kernel;
    Writer function = writer_new(unit);
    Writer *writer = &function;
    writer->holds_fields = true;
    cite(writer, kernel->span);
    int mark = open_scope(writer, "STN_KERNEL(%s) ", function_name(writer, kernel));
    declare_variables(writer, procedure);
    open_queue(writer, procedure->body);
    size_t start = writer->out->len;
    unit->read_by_column.count = 0;
    print_actions(writer, procedure->body);
    index_columns_at(writer, start);
    flush_queue(writer);
    for (int i = 0, next = 0; i < kernel->parameters.count; i++) {
        const Symbol *result = kernel->parameters.items[i].intent == INTENT_IN
                                   ? NULL
                                   : procedure->results.items[next++];
        if (result)
            line(writer, "arguments[%d].%s = %s;", i, result->rank ? "field" : member(result->type),
                 name_of(result));
    }
    line(writer, "return STN_OK;");
    close_scope(writer, mark);
    writer_finish(writer);
}

static void define_table(Writer *writer, const Symbol *table) {
    int64_t count = 1;
    for (int axis = 0; axis < table->rank; axis++)
        count *= table->extents[axis]->value.i;
    GString *items = arena_string(writer->arena);
    for (int64_t i = 0; i < count; i++)
        g_string_append_printf(
            items, "%s%s,", i % 8 ? " " : "\n    ",
            print_scalar(writer, expr_constant(table->program, table->type, table->data[i])));
    line(writer, "STN_LOCAL static const %s %s[] = {%s\n};", c_type(table->type), name_of(table),
         items->str);
    if (writer->unit->reporter)
        line(writer, "STN_LOCAL static __device__ const %s %s_on_device[] = {%s\n};",
             c_type(table->type), name_of(table), items->str);
}

static void define_entry_points(Writer *writer, const Program *program) {
    int exported = 0;
    EACH (kernel, program->kernels)
        if (kernel->exported)
            line(writer, "STN_ENTRY(stn_run_%d, %s)", exported++, function_name(writer, kernel));
    EACH (space, program->spaces)
        if (space->derive)
            line(writer, "STN_ENTRY(stn_derive_%d, %s)", space->index,
                 function_name(writer, space->derive));
}

void print_module(Unit *unit, const LoopProgram *loops) {
    const Program *program = loops->program;
    Writer head = writer_new(unit);
    EACH (table, program->tables)
        define_table(&head, table);
    define_meshes(&head, program);
    EACH (kernel, program->kernels)
        line(&head, "STN_KERNEL(%s);", function_name(&head, kernel));
    writer_finish(&head);
    EACH (procedure, loops->procedures)
        define_kernel(unit, procedure);
    Writer tail = writer_new(unit);
    define_entry_points(&tail, program);
    writer_finish(&tail);
}

const char *c_print_kernels(const LoopProgram *loops, int *private_slots) {
    Arena *arena = loops->program->arena;
    Unit unit = {arena, arena_string(arena), print_nest, print_chain,
                 .private_slots = STN_CHAIN_SLOTS};
    print_module(&unit, loops);
    *private_slots = unit.private_slots;
    return unit.text->str;
}
