// Follows a kernel with the scalars that are known, into its calls, and adds up the exchanges of
// each outermost loop's step.
#include "targets/traffic/traffic.h"

#include "targets/abi.h"
#include "targets/runtime/chain.h"
#include "targets/traffic/exchanges.h"

// Recursion on a condition that is not known would otherwise never end.
enum { MAX_CALLS = 4096 };

typedef struct {
    Sent *sent; // by rank
    int64_t exchanges, reductions;
    Span uncounted;   // the first exchange that depends on data
    bool has_guessed; // at a branch or at the length of a loop
} Tally;

typedef struct {
    const LoopProgram *loops;
    Machine machine;
    int depth, calls;
    GString *text;
} Count;

// Where in the program the count stands.
typedef struct {
    Known known;
    Tally *tally;
    int64_t times;
    int call_depth;
} Position;

// `value` is NULL if it is no longer known.
static void assign(Known *known, Symbol *symbol, Expr *value) {
    Known after = {0};
    for (int i = 0; i <= known->symbols.count; i++) {
        bool is_new = i == known->symbols.count;
        if (is_new ? !value : known->symbols.items[i] == symbol)
            continue;
        PUSH(symbol->program->arena, after.symbols, is_new ? symbol : known->symbols.items[i]);
        PUSH(symbol->program->arena, after.values, is_new ? value : known->values.items[i]);
    }
    *known = after;
}

static void forget_assigned(Known *known, Actions actions) {
    EACH (action, actions) {
        if (action->kind == ACTION_SET)
            assign(known, action->target, NULL);
        forget_assigned(known, action->body);
        forget_assigned(known, action->otherwise);
    }
}

static Tally *tally_new(const Count *count) {
    Arena *arena = count->machine.program->arena;
    return NEW(arena, Tally, NEW_ARRAY(arena, Sent, count->machine.ranks));
}

static void print_tally(Count *count, const char *what, const Tally *tally) {
    Sent all = {0};
    Sent most = {0};
    for (const Sent *sent = tally->sent; sent < tally->sent + count->machine.ranks; sent++) {
        all = (Sent){all.messages + sent->messages, all.bytes + sent->bytes};
        most = (Sent){MAX(most.messages, sent->messages), MAX(most.bytes, sent->bytes)};
    }
    g_string_append_printf(count->text,
                           "  %s\n    exchanges: %ld, reductions: %ld\n"
                           "    all ranks send %ld messages, %ld bytes\n"
                           "    one rank sends at most %ld messages, %ld bytes\n",
                           what, (long)tally->exchanges, (long)tally->reductions,
                           (long)all.messages, (long)all.bytes, (long)most.messages,
                           (long)most.bytes);
    if (tally->uncounted.source)
        g_string_append_printf(count->text,
                               "    and more that depends on data, first at line %d; "
                               "`stnc run --ranks --count` measures it\n",
                               span_line(tally->uncounted));
    if (tally->has_guessed)
        g_string_append(count->text, "    counting both ways of a branch, and a loop of unknown "
                                     "length once\n");
}

static void note_exchange(Position *position, Span span, int64_t times, bool is_counted) {
    position->tally->exchanges += times;
    if (!is_counted && !position->tally->uncounted.source)
        position->tally->uncounted = span;
}

static void count_share(Count *count, Position *position, const Action *action) {
    const Share *share = action->share;
    bool has_role[ROLE_COUNT] = {false};
    EACH (operand, share->operands)
        has_role[operand.role] = true;
    if (share->needs.count > 0)
        note_exchange(position, action->span, position->times,
                      count_needs(&count->machine, &position->known, share, position->times,
                                  position->tally->sent));
    int on_mesh = has_role[ROLE_HALOED] + (has_role[ROLE_SCATTERED] || has_role[ROLE_ASSIGNED]);
    if (on_mesh > 0)
        note_exchange(position, action->span, on_mesh * position->times, false);
    position->tally->reductions +=
        position->times *
        ((share->totals.count > 0) + has_role[ROLE_PARTIAL] + has_role[ROLE_LOGGED]);
}

static void count_blocks(Count *count, Position *position, const Action *tiled, int64_t steps) {
    const int64_t blocks[][2] = {{count->depth, steps / count->depth}, {steps % count->depth, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        int64_t times = position->times * blocks[i][1];
        if (blocks[i][0] > 0 && times > 0)
            note_exchange(position, tiled->span, times,
                          count_block(&count->machine, &position->known, tiled, (int)blocks[i][0],
                                      times, position->tally->sent));
    }
}

static int64_t trips(Position *position, Expr *count) {
    Expr *value = count ? known_value(&position->known, count) : NULL;
    position->tally->has_guessed |= !value;
    return value ? CLAMP(value->value.i, 0, G_MAXINT32) : 1;
}

static bool is_time_loop(const Position *position, const Action *action) {
    return action->reports_progress && position->call_depth == 0;
}

static void count_chain(Count *count, Position *position, const Action *tiled) {
    Arena *arena = count->machine.program->arena;
    if (tiled->share->stretches.count == 0)
        return;
    if (!is_time_loop(position, tiled)) {
        count_blocks(count, position, tiled,
                     tiled->chain->counter ? trips(position, tiled->chain->steps) : 1);
        return;
    }
    Position block = {position->known, tally_new(count), 1};
    count_blocks(count, &block, tiled, count->depth);
    print_tally(count,
                arena_printf(arena, "line %d, a block of %d %s", span_line(tiled->span),
                             count->depth,
                             count->depth > 1 ? "steps" : "step (--depth counts longer ones)"),
                block.tally);
}

static void count_actions(Count *count, Position *position, Actions actions);

static void count_loop(Count *count, Position *position, const Action *loop) {
    bool is_own = is_time_loop(position, loop);
    int64_t times = is_own ? 1 : position->times * trips(position, loop->value);
    forget_assigned(&position->known, loop->body);
    Position inside = {position->known, is_own ? tally_new(count) : position->tally,
                       MIN(times, G_MAXINT32), position->call_depth};
    count_actions(count, &inside, loop->body);
    if (is_own)
        print_tally(
            count,
            arena_printf(count->machine.program->arena, "line %d, a step", span_line(loop->span)),
            inside.tally);
}

static void count_branch(Count *count, Position *position, const Action *branch) {
    Expr *condition = known_value(&position->known, branch->value);
    if (condition) {
        count_actions(count, position, condition->value.i ? branch->body : branch->otherwise);
        return;
    }
    int64_t before = position->tally->exchanges + position->tally->reductions;
    for (int way = 0; way < 2; way++) {
        Position inside = *position;
        count_actions(count, &inside, way ? branch->otherwise : branch->body);
    }
    forget_assigned(&position->known, (Actions){(Action **)&branch, 1});
    position->tally->has_guessed |=
        position->tally->exchanges + position->tally->reductions > before;
}

static const Procedure *procedure_of(const LoopProgram *loops, const Kernel *kernel) {
    Procedure *const *procedure = loops->procedures.items;
    while ((*procedure)->kernel != kernel)
        procedure++;
    return *procedure;
}

static void count_call(Count *count, const Position *position, const Action *action) {
    const Node *call = action->node;
    Position inside = *position;
    if (++inside.call_depth > STN_MAX_CALL_DEPTH || ++count->calls > MAX_CALLS) {
        note_exchange(&inside, action->span, 0, false);
        return;
    }
    for (int i = 0; i < action->arguments.count; i++)
        if (action->arguments.items[i]->rank == 0)
            assign(&inside.known, call->callee->parameters.items[i].symbol,
                   known_value(&position->known, expr_of(action->arguments.items[i])));
    for (int i = 0; i < call->sizes.count; i++)
        assign(&inside.known, call->sizes.items[i],
               known_value(&position->known, call->size_values.items[i]));
    count_actions(count, &inside, procedure_of(count->loops, call->callee)->body);
}

static void count_actions(Count *count, Position *position, Actions actions) {
    EACH (action, actions) {
        if (action->share)
            count_share(count, position, action);
        if (action->share && action->chain)
            count_chain(count, position, action);
        // A cell's value changes in its nest.
        if (action->kind == ACTION_SET && action->target->kind != SYMBOL_CELL)
            assign(&position->known, action->target, known_value(&position->known, action->value));
        if (action->kind == ACTION_LOOP)
            count_loop(count, position, action);
        if (action->kind == ACTION_IF)
            count_branch(count, position, action);
        if (action->kind == ACTION_CALL)
            count_call(count, position, action);
        if (action->chain) {
            EACH (total, action->chain->totals)
                assign(&position->known, total.cell, NULL);
            EACH (clock, action->chain->clocks)
                assign(&position->known, clock.result, NULL);
        }
    }
}

static Known known_at_entry(const Kernel *kernel, const TrafficQuery *query) {
    Program *program = kernel->program;
    Known known = {0};
    for (int p = 0; p < kernel->parameters.count; p++) {
        Parameter parameter = kernel->parameters.items[p];
        Symbol *symbol = parameter.symbol;
        const void *given = query->arguments[p].data;
        if (symbol->rank > 0 || parameter.intent != INTENT_IN ||
            (!given && !parameter.default_value))
            continue;
        Expr *value =
            given ? expr_constant(program, parameter.type,
                                  (Number){.i = stn_load(abi_type(parameter.type), given).i})
                  : parameter.default_value;
        assign(&known, symbol, expr_convert(value, symbol->type));
    }
    EACH (size, kernel->sizes)
        assign(&known, size,
               expr_integer(program, stn_sizes(query->context)[abi_size_index(size)]));
    EACH (space, kernel->spaces)
        if (space->points)
            assign(&known, space->points,
                   expr_integer(program, stn_spaces(query->context)[space->index].count));
    return known;
}

static Machine machine_for(Program *program, const KernelLayout *layout,
                           const TrafficQuery *query) {
    int dimensions = program->distribution->dimensions.count;
    stn_kernel_layout table = abi_layout(layout);
    Machine machine = {program, query->context,
                       NEW_ARRAY(program->arena, stn_rank_grid, query->ranks), query->ranks};
    for (int rank = 0; rank < query->ranks; rank++) {
        machine.grids[rank] = (stn_rank_grid){query->ranks, rank,
                                              NEW_ARRAY(program->arena, stn_division, dimensions)};
        stn_choose_grid(query->context, &table, dimensions, &machine.grids[rank]);
    }
    return machine;
}

const char *traffic_text(const LoopProgram *loops, int kernel, const TrafficQuery *query) {
    Program *program = loops->program;
    const KernelLayout *layout = &program->distribution->layouts.items[kernel];
    Count count = {loops, machine_for(program, layout, query), query->depth,
                   .text = arena_string(program->arena)};
    g_string_printf(count.text, "\n%s on %d %s", layout->kernel->name, query->ranks,
                    query->ranks > 1 ? "ranks" : "rank");
    for (int a = 0; a < layout->axes.count; a++)
        g_string_append_printf(
            count.text, "%s%d", a ? " x " : ", as ",
            count.machine.grids[0].divisions[layout->axes.items[a].dimension].parts);
    g_string_append_c(count.text, '\n');
    Position position = {known_at_entry(layout->kernel, query), tally_new(&count), 1};
    count_actions(&count, &position, procedure_of(loops, layout->kernel)->body);
    print_tally(&count, "once, outside the steps", position.tally);
    return count.text->str;
}
