// Stage IR -> loop IR. Each field variable holds a reference from its definition to its last use,
// where the reference moves on if it can; so `previous = u` and the end of a step swap pointers.
#include "passes/passes.h"
#include "passes/uses.h"

typedef struct Frame Frame;

// One region as it is being lowered.
struct Frame {
    Passes *passes;
    Procedure *procedure;
    Actions *out;
    Uses uses;
    Symbols held; // the references that this region must give up
    int at;       // the last node of what is being lowered
    Frame *outer; // up to the body of the innermost loop
    const Node *loop;
};

static Action *emit(Frame *frame, Action action) {
    Action *copy = arena_copy(frame->passes->arena, &action, sizeof action);
    PUSH(frame->passes->arena, *frame->out, copy);
    return copy;
}

static Symbol *declare(Frame *frame, Symbol *variable) {
    PUSH(frame->passes->arena, frame->procedure->variables, variable);
    return variable;
}

static void hold(Frame *frame, Symbol *variable) {
    if (variable->rank > 0)
        PUSH(frame->passes->arena, frame->held, variable);
}

static bool let_go(Frame *frame, const Symbol *field) {
    for (int i = 0; i < frame->held.count; i++) {
        if (frame->held.items[i] == field) {
            REMOVE_AT(frame->held, i);
            return true;
        }
    }
    return false;
}

static void release_dead(Frame *frame) {
    for (int i = frame->held.count - 1; i >= 0; i--) {
        if (last_use(&frame->uses, frame->held.items[i]) <= frame->at) {
            emit(frame, (Action){ACTION_RELEASE, .target = frame->held.items[i]});
            REMOVE_AT(frame->held, i);
        }
    }
}

// target = value. A field's reference moves unless it is needed later, or is among `still_read`.
static void pass_on(Frame *frame, Symbol *target, Expr *value, Symbols still_read) {
    if (!expr_is_field(value)) {
        emit(frame, (Action){ACTION_SET, .target = target, .value = value});
        return;
    }
    Symbol *source = value->symbol;
    bool moves = last_use(&frame->uses, source) <= frame->at &&
                 !symbols_contain(still_read, source) && let_go(frame, source);
    emit(frame, (Action){moves ? ACTION_MOVE : ACTION_SHARE, .target = target, .source = source});
}

// Scalars go first, since they may read a field that moves; a field moves at its last mention.
static void pass_all(Frame *frame, Symbols targets, Exprs values, Symbols still_read) {
    for (int i = 0; i < targets.count; i++)
        if (!expr_is_field(values.items[i]))
            pass_on(frame, targets.items[i], values.items[i], still_read);
    for (int i = 0; i < targets.count; i++) {
        bool comes_again = false;
        for (int later = i + 1; later < values.count; later++)
            comes_again |= values.items[later] == values.items[i];
        if (expr_is_field(values.items[i]))
            pass_on(frame, targets.items[i], values.items[i],
                    comes_again ? (Symbols){&values.items[i]->symbol, 1} : still_read);
    }
}

static Symbols temporaries_like(Frame *frame, Symbols models) {
    Symbols temporaries = {0};
    EACH (model, models)
        PUSH(frame->passes->arena, temporaries, declare(frame, symbol_like(model, SYMBOL_VALUE)));
    return temporaries;
}

static void move_all(Frame *frame, Symbols targets, Symbols sources) {
    g_assert(targets.count == sources.count);
    for (int i = 0; i < targets.count; i++) {
        Symbol *source = sources.items[i];
        emit(frame,
             source->rank > 0
                 ? (Action){ACTION_MOVE, .target = targets.items[i], .source = source}
                 : (Action){ACTION_SET, .target = targets.items[i], .value = expr_of(source)});
    }
}

// Ends an iteration: all that the loop's regions hold is released, and its variables are set anew.
static void carry(Frame *frame, Exprs values) {
    g_assert(frame->loop);
    Symbols next = temporaries_like(frame, frame->loop->carried);
    pass_all(frame, next, values, (Symbols){0});
    for (const Frame *inside = frame; inside; inside = inside->outer)
        EACH (field, inside->held)
            emit(frame, (Action){ACTION_RELEASE, .target = field});
    frame->held.count = 0;
    move_all(frame, frame->loop->carried, next);
}

static void lower_stage(Frame *frame, const Node *stage) {
    Arena *arena = frame->passes->arena;
    Contents contents = block_contents(arena, stage->statements);
    Symbols cells = {0};
    Symbols results = node_definitions(stage);
    Symbols started = {0};
    Exprs priors = {0};
    EACH (output, stage->outputs) {
        output.cell->home = output.result->home;
        PUSH(arena, cells, declare(frame, output.cell));
        if (output.prior) {
            PUSH(arena, started, output.cell);
            PUSH(arena, priors, output.prior);
        } else {
            emit(frame, (Action){ACTION_ALLOCATE, stage->span, .target = output.cell});
        }
    }
    pass_all(frame, started, priors, contents_reads(&contents));
    EACH (cell, started)
        if (cell->rank > 0)
            emit(frame, (Action){ACTION_OWN, stage->span, .target = cell});
    emit(frame,
         (Action){ACTION_NEST, stage->span, .nest = nest_of_stage(frame->passes->program, stage)});
    move_all(frame, results, cells);
    EACH (result, results)
        hold(frame, declare(frame, result));
}

static void lower_chain(Frame *frame, const Node *first) {
    Arena *arena = frame->passes->arena;
    Chain *chain = first->chain;
    Contents contents = chain_contents(arena, chain);
    EACH (port, chain->ports)
        contents_add_expr(&contents, expr_of(port.field));
    Symbols started = {0};
    Exprs priors = {0};
    EACH (handover, chain->handovers) {
        hold(frame, declare(frame, handover.result));
        if (handover.prior) {
            PUSH(arena, started, handover.log ? declare(frame, handover.log) : handover.result);
            PUSH(arena, priors, expr_of(handover.prior));
        } else {
            emit(frame, (Action){ACTION_ALLOCATE, first->span, .target = handover.result});
        }
    }
    EACH (clock, chain->clocks)
        emit(frame,
             (Action){ACTION_SET, .target = declare(frame, clock.result), .value = clock.first});
    EACH (total, chain->totals)
        emit(frame,
             (Action){ACTION_SET, .target = declare(frame, total.cell), .value = total.first});
    pass_all(frame, started, priors, contents_reads(&contents));
    EACH (field, started)
        emit(frame, (Action){ACTION_OWN, first->span, .target = field});
    emit(frame, (Action){ACTION_TILED, first->span, .chain = chain,
                         .reports_progress = chain->counter && !frame->loop});
    EACH (handover, chain->handovers)
        if (handover.log)
            emit(frame, (Action){ACTION_MOVE, .target = handover.result, .source = handover.log});
}

static void lower_region(Frame *frame, const Region *region);

static void lower_repeat(Frame *frame, const Node *node) {
    Contents body = region_contents(frame->passes->arena, &node->body);
    EACH (carried, node->carried)
        declare(frame, carried);
    pass_all(frame, node->carried, node->arguments, contents_reads(&body));
    Action *loop =
        emit(frame, (Action){ACTION_LOOP, node->span, declare(frame, node->counter),
                             .value = node->value, .node = node, .reports_progress = !frame->loop});
    Frame inside = {frame->passes, frame->procedure, &loop->body, .loop = node};
    EACH (carried, node->carried)
        hold(&inside, carried);
    lower_region(&inside, &node->body);
    if (!node->body.breaks)
        carry(&inside, node->body.results);
    move_all(frame, node->results, node->carried);
}

static void lower_way(Frame *frame, Actions *out, const Region *region, Symbols given,
                      Symbols results) {
    Frame way = {frame->passes, frame->procedure, out, .outer = frame, .loop = frame->loop};
    EACH (field, given)
        hold(&way, field);
    lower_region(&way, region);
    if (region->breaks)
        return;
    pass_all(&way, results, region->results, (Symbols){0});
    release_dead(&way);
}

// Each way takes over the fields that end here, so that it may overwrite them.
static void lower_branch(Frame *frame, const Node *node) {
    Symbols given = {0};
    EACH (field, frame->held)
        if (last_use(&frame->uses, field) <= frame->at)
            PUSH(frame->passes->arena, given, field);
    EACH (field, given)
        let_go(frame, field);
    Action *branch = emit(frame, (Action){ACTION_IF, node->span, .value = node->value});
    lower_way(frame, &branch->body, &node->body, given, node->results);
    lower_way(frame, &branch->otherwise, &node->otherwise, given, node->results);
}

static void lower_call(Frame *frame, const Node *node) {
    Action call = {ACTION_CALL, node->span, .node = node, .results = node->results};
    EACH (argument, node->arguments) {
        Symbol *passed = expr_is_field(argument) ? symbol_like(argument->symbol, SYMBOL_VALUE)
                                                 : symbol_new(argument->program, SYMBOL_VALUE,
                                                              "argument", argument->type);
        PUSH(frame->passes->arena, call.arguments, declare(frame, passed));
    }
    pass_all(frame, call.arguments, node->arguments, (Symbols){0});
    emit(frame, call);
}

static void lower_node(Frame *frame, const Node *node) {
    switch (node->kind) {
    case NODE_LET: pass_on(frame, node->results.items[0], node->value, (Symbols){0}); break;
    case NODE_STAGE: lower_stage(frame, node); break;
    case NODE_REPEAT: lower_repeat(frame, node); break;
    case NODE_BRANCH: lower_branch(frame, node); break;
    case NODE_BREAK:
        carry(frame, node->arguments);
        emit(frame, (Action){ACTION_BREAK, node->span});
        break;
    case NODE_CALL: lower_call(frame, node); break;
    case NODE_INSPECT:
        emit(frame, (Action){ACTION_INSPECT, node->span, .results = node->results});
        break;
    case NODE_REQUIRE:
        emit(frame, (Action){ACTION_CHECK, node->span, .value = node->value, .node = node});
        break;
    }
    EACH (result, node->results)
        hold(frame, declare(frame, result));
}

static void lower_region(Frame *frame, const Region *region) {
    frame->uses = find_uses(frame->passes->arena, region);
    frame->at = -1;
    while (frame->at + 1 < region->nodes.count) {
        release_dead(frame);
        const Node *node = region->nodes.items[frame->at + 1];
        frame->at += nodes_covered(node);
        if (node->chain)
            lower_chain(frame, node);
        else
            lower_node(frame, node);
    }
    frame->at++;
}

static Procedure *lower_kernel(Passes *passes, const Kernel *kernel) {
    Procedure *procedure = NEW(passes->arena, Procedure, kernel);
    Frame frame = {passes, procedure, &procedure->body};
    Symbols written = {0};
    EACH (parameter, kernel->parameters) {
        hold(&frame, parameter.symbol);
        if (parameter.intent != INTENT_IN)
            PUSH(passes->arena, written, parameter.symbol);
    }
    lower_region(&frame, &kernel->body);
    procedure->results = temporaries_like(&frame, written);
    pass_all(&frame, procedure->results, kernel->body.results, (Symbols){0});
    release_dead(&frame);
    return procedure;
}

void pass_lower(Passes *passes) {
    LoopProgram *loops = NEW(passes->arena, LoopProgram, passes->program);
    EACH (kernel, passes->program->kernels)
        PUSH(passes->arena, loops->procedures, lower_kernel(passes, kernel));
    passes->loops = loops;
}
