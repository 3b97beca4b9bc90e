// Regions and kernels.
#include "targets/ref/ref.h"

#include "ir/walk.h"
#include "targets/ref/machine.h"

static stn_argument take_value(Machine *machine, Expr *expr) {
    if (expr_is_field(expr))
        return (stn_argument){.field = stn_field_share(&slot_of(machine, expr->symbol)->field)};
    return (stn_argument){.scalar = {evaluate_expr(machine, expr).i}};
}

static void give_value(Machine *machine, const Symbol *symbol, stn_argument value) {
    Slot *slot = slot_of(machine, symbol);
    stn_field_release(&slot->field);
    *slot = (Slot){{value.scalar.i}, value.field};
    machine->node_began = ++machine->time;
}

// All values are taken before any is given.
static void hand_over(Machine *machine, Exprs values, Symbols to, int next) {
    if (next == to.count)
        return;
    stn_argument value = take_value(machine, values.items[next]);
    hand_over(machine, values, to, next + 1);
    give_value(machine, to.items[next], value);
}

static void run_stage(Machine *machine, const Node *stage) {
    EACH (output, stage->outputs)
        start_cell(machine, output.cell, output.prior);
    execute_block(machine, stage->statements);
    EACH (output, stage->outputs) {
        give_value(machine, output.result, take_value(machine, expr_of(output.cell)));
        stn_field_release(&slot_of(machine, output.cell)->field);
    }
}

static bool run_region(Machine *machine, const Region *region, const Node *loop, Symbols results);

static void run_repeat(Machine *machine, const Node *loop, bool is_outermost) {
    int64_t count = loop->value ? evaluate_expr(machine, loop->value).i : INT64_MAX;
    hand_over(machine, loop->arguments, loop->carried, 0);
    for (int64_t step = 0; step < count; step++) {
        give_value(machine, loop->counter, (stn_argument){{step}});
        if (!run_region(machine, &loop->body, loop, loop->carried))
            break;
        if (is_outermost)
            proceed(machine, stn_progress(machine->context, step + 1, loop->value ? count : -1));
    }
    for (int i = 0; i < loop->carried.count; i++) {
        Slot *carried = slot_of(machine, loop->carried.items[i]);
        give_value(machine, loop->results.items[i],
                   (stn_argument){{carried->scalar.i}, stn_field_share(&carried->field)});
        stn_field_release(&carried->field);
    }
}

static int run_kernel(stn_context *context, const Kernel *kernel, const int64_t *sizes,
                      stn_argument *arguments);

static int call_kernel(Machine *machine, const Node *call, stn_argument *taken) {
    Program *program = machine->program;
    g_autofree int64_t *sizes = g_new0(int64_t, program->sizes.count);
    for (int i = 0; i < program->sizes.count; i++)
        sizes[i] = slot_of(machine, program->sizes.items[i])->scalar.i;
    for (int i = 0; i < call->sizes.count; i++)
        sizes[abi_size_index(call->sizes.items[i])] = taken[call->arguments.count + i].scalar.i;
    return run_kernel(machine->context, call->callee, sizes, taken);
}

static void run_call(Machine *machine, const Node *call) {
    stn_argument *taken = g_newa(stn_argument, call->arguments.count + call->sizes.count + 1);
    int count = 0;
    EACH (argument, call->arguments)
        taken[count++] = take_value(machine, argument);
    EACH (value, call->size_values)
        taken[count++] = take_value(machine, value);
    proceed(machine, stn_enter(machine->context, span_place(machine->program->arena, call->span)));
    int status = call_kernel(machine, call, taken);
    stn_leave(machine->context);
    proceed(machine, status);
    for (int i = 0, result = 0; i < call->arguments.count; i++)
        if (call->callee->parameters.items[i].intent != INTENT_IN)
            give_value(machine, call->results.items[result++], taken[i]);
}

// Returns false if a `break` ends the region.
static bool run_node(Machine *machine, const Node *node, const Node *loop) {
    machine->node_began = ++machine->time;
    switch (node->kind) {
    case NODE_LET:
        give_value(machine, node->results.items[0], take_value(machine, node->value));
        break;
    case NODE_STAGE: run_stage(machine, node); break;
    case NODE_REPEAT: run_repeat(machine, node, loop == NULL); break;
    case NODE_BRANCH:
        return run_region(machine,
                          evaluate_expr(machine, node->value).i ? &node->body : &node->otherwise,
                          loop, node->results);
    case NODE_BREAK:
        g_assert(loop);
        hand_over(machine, node->arguments, loop->carried, 0);
        return false;
    case NODE_CALL: run_call(machine, node); break;
    case NODE_INSPECT: g_assert_not_reached(); // only passes make these
    case NODE_REQUIRE:
        check_requirement(machine, node->span, node->value, node->message,
                          node->on_arguments ? STN_ERROR_ARGUMENT : STN_ERROR_REQUIRE);
        break;
    }
    return true;
}

static bool run_region(Machine *machine, const Region *region, const Node *loop, Symbols results) {
    EACH (node, region->nodes)
        if (!run_node(machine, node, loop))
            return false;
    hand_over(machine, region->results, results, 0);
    return true;
}

static void run_body(Machine *machine, const Kernel *kernel, const int64_t *sizes,
                     stn_argument *arguments) {
    for (int i = 0; i < kernel->parameters.count; i++)
        give_value(machine, kernel->parameters.items[i].symbol, arguments[i]);
    for (int i = 0; i < machine->program->sizes.count; i++)
        give_value(machine, machine->program->sizes.items[i], (stn_argument){{sizes[i]}});
    if (setjmp(machine->failure))
        return;
    run_region(machine, &kernel->body, NULL, (Symbols){0});
    for (int i = 0, result = 0; i < kernel->parameters.count; i++)
        if (kernel->parameters.items[i].intent != INTENT_IN)
            arguments[i] = take_value(machine, kernel->body.results.items[result++]);
}

static int run_kernel(stn_context *context, const Kernel *kernel, const int64_t *sizes,
                      stn_argument *arguments) {
    Program *program = kernel->program;
    g_autofree Slot *slots = g_new0(Slot, program->symbol_count);
    g_autofree Cached *cache = g_new0(Cached, program->expr_count);
    Machine machine = {context, program, slots, cache, .node_began = 1, .time = 1};
    run_body(&machine, kernel, sizes, arguments);
    for (int i = 0; i < program->symbol_count; i++)
        stn_field_release(&slots[i].field);
    return machine.status;
}

static int run_from_host(stn_context *context, const stn_kernel_info *kernel,
                         stn_argument *arguments) {
    return run_kernel(context, kernel->closure, stn_sizes(context), arguments);
}

const stn_module *ref_module(Program *program, const char *name) {
    stn_module *module = abi_module(program, name, run_from_host);
    // Each journal that is open takes a slot.
    EACH (kernel, program->kernels) {
        Contents contents = region_contents(program->arena, &kernel->body);
        EACH (stmt, contents.stmts)
            module->private_slots += stmt->journals.count;
    }
    return module;
}
