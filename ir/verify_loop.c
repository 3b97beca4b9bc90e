// The loop IR's rules: no variable is read without a value, and no reference is lost.
#include "ir/verify.h"

#include "ir/print.h"

static bool holds(const Verifier *verifier, const Symbol *symbol) {
    return g_hash_table_contains(verifier->in_scope, symbol);
}

static void assign(Verifier *verifier, Symbol *variable) {
    verify_that(verifier, variable->rank == 0 || !holds(verifier, variable),
                "the buffer of %s is lost", show_symbol(variable));
    g_hash_table_add(verifier->in_scope, variable);
}

static void use(Verifier *verifier, Symbol *variable, bool takes) {
    verify_expr(verifier, expr_of(variable));
    if (takes && variable->rank > 0)
        g_hash_table_remove(verifier->in_scope, variable);
}

static void verify_group(Verifier *verifier, const Chain *chain, const Group *group,
                         bool *defined) {
    int outer = verifier->scope.count;
    verify_that(verifier, group->indices.count == chain->rank, "a group's rank is not its chain's");
    EACH (index, group->indices)
        verifier_define(verifier, index);
    EACH (read, group->reads) {
        verify_that(verifier, defined[read.layer], "layer %d is read before it is written",
                    read.layer);
        verifier_define(verifier, read.symbol);
    }
    EACH (write, group->writes) {
        verify_that(verifier, !write.value->can_fail, "a group holds a check");
        verify_expr(verifier, write.value);
        if (write.layer < 0) {
            use(verifier, chain->totals.items[write.total].cell, false);
            continue;
        }
        verify_that(verifier, write.prior < 0 || defined[write.prior], "layer %d has no prior",
                    write.layer);
        verify_that(verifier,
                    !defined[write.layer] &&
                        write.value->type == chain->layers.items[write.layer].type,
                    "layer %d is written twice, or with another type", write.layer);
        defined[write.layer] = true;
    }
    verifier_leave(verifier, outer);
}

static void verify_probe(Verifier *verifier, const Chain *chain, Probe *probe, bool *defined) {
    int outer = verifier->scope.count;
    verify_that(verifier, defined[probe->layer], "layer %d is probed before it is written",
                probe->layer);
    if (probe->index)
        verifier_define(verifier, probe->index);
    for (int axis = 0; axis < chain->rank; axis++)
        verify_expr(verifier, probe->location[axis]);
    verifier_define(verifier, probe->element);
    verify_block(verifier, (Block){&probe->write, 1});
    verifier_leave(verifier, outer);
    if (probe->result >= 0)
        defined[probe->result] = true;
}

static void verify_chain(Verifier *verifier, const Chain *chain) {
    int outer = verifier->scope.count;
    bool *defined = NEW_ARRAY(verifier->arena, bool, chain->layers.count);
    if (chain->counter)
        verifier_define(verifier, chain->counter);
    EACH (clock, chain->clocks)
        verifier_define(verifier, clock.carried);
    EACH (clock, chain->clocks)
        verify_expr(verifier, clock.next);
    EACH (port, chain->ports) {
        use(verifier, port.field, false);
        if (port.input >= 0)
            defined[port.input] = true;
    }
    for (int done = 0; done <= chain->groups.count; done++) {
        EACH_REF (probe, chain->probes)
            if (probe->groups_before == done)
                verify_probe(verifier, chain, probe, defined);
        if (done < chain->groups.count)
            verify_group(verifier, chain, &chain->groups.items[done], defined);
    }
    EACH (port, chain->ports)
        verify_that(verifier, port.output < 0 || defined[port.output], "layer %d is never written",
                    port.output);
    verifier_leave(verifier, outer);
}

static void verify_nest(Verifier *verifier, const Nest *nest) {
    int outer = verifier->scope.count;
    for (int i = 0; i < 4 && nest->chunk[i]; i++)
        verifier_define(verifier, nest->chunk[i]);
    verify_block(verifier, nest->statements);
    verifier_leave(verifier, outer);
}

// Leaves what the share defines in scope.
static void verify_share(Verifier *verifier, const Share *share) {
    EACH (stretch, share->stretches) {
        verifier_define(verifier, stretch.from);
        verifier_define(verifier, stretch.to);
    }
    EACH (operand, share->operands) {
        if (operand.field)
            use(verifier, operand.field, false);
        if (operand.name != operand.field)
            verifier_define(verifier, operand.name);
    }
}

static GHashTable *copy_state(Verifier *verifier) {
    GHashTable *copy = arena_map(verifier->arena);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, verifier->in_scope);
    for (gpointer symbol = NULL; g_hash_table_iter_next(&iterator, &symbol, NULL);)
        g_hash_table_add(copy, symbol);
    return copy;
}

// Where two paths meet they hold the same buffers, and a scalar has a value only if both gave it
// one.
static void merge_state(Verifier *verifier, const Procedure *procedure, GHashTable *other) {
    EACH (variable, procedure->variables) {
        bool in_other = g_hash_table_contains(other, variable);
        verify_that(verifier, variable->rank == 0 || in_other == holds(verifier, variable),
                    "only one of two paths holds %s", show_symbol(variable));
        if (!in_other)
            g_hash_table_remove(verifier->in_scope, variable);
    }
}

static bool verify_actions(Verifier *verifier, const Procedure *procedure, Actions actions,
                           GHashTable *at_loop);

// Returns whether control comes out at the end.
static bool verify_branch(Verifier *verifier, const Procedure *procedure, const Action *branch,
                          GHashTable *at_loop) {
    GHashTable *before = copy_state(verifier);
    bool first_ends = verify_actions(verifier, procedure, branch->body, at_loop);
    GHashTable *after_first = verifier->in_scope;
    verifier->in_scope = before;
    bool second_ends = verify_actions(verifier, procedure, branch->otherwise, at_loop);
    if (first_ends && second_ends)
        merge_state(verifier, procedure, after_first);
    else if (first_ends)
        verifier->in_scope = after_first;
    return first_ends || second_ends;
}

static void verify_loop_action(Verifier *verifier, const Procedure *procedure, const Action *loop) {
    GHashTable *before = copy_state(verifier);
    assign(verifier, loop->target);
    if (verify_actions(verifier, procedure, loop->body, before))
        merge_state(verifier, procedure, before);
    verifier->in_scope = before;
}

static void verify_simple_action(Verifier *verifier, const Action *action) {
    EACH (argument, action->arguments)
        use(verifier, argument, true);
    EACH (result, action->results)
        assign(verifier, result);
    if (action->source)
        use(verifier, action->source, action->kind == ACTION_MOVE);
    int outer = verifier->scope.count;
    if (action->share)
        verify_share(verifier, action->share);
    if (action->nest)
        verify_nest(verifier, action->nest);
    if (action->chain)
        verify_chain(verifier, action->chain);
    verifier_leave(verifier, outer);
    if (action->kind == ACTION_OWN || action->kind == ACTION_RELEASE)
        use(verifier, action->target, action->kind == ACTION_RELEASE);
    else if (action->target)
        assign(verifier, action->target);
}

static bool verify_actions(Verifier *verifier, const Procedure *procedure, Actions actions,
                           GHashTable *at_loop) {
    EACH (action, actions) {
        if (action->value)
            verify_expr(verifier, action->value);
        if (action->kind == ACTION_BREAK) {
            merge_state(verifier, procedure, at_loop);
            return false;
        }
        if (action->kind == ACTION_LOOP)
            verify_loop_action(verifier, procedure, action);
        else if (action->kind != ACTION_IF)
            verify_simple_action(verifier, action);
        else if (!verify_branch(verifier, procedure, action, at_loop))
            return false;
    }
    return true;
}

const char *verify_loops(const LoopProgram *loops) {
    EACH (procedure, loops->procedures) {
        Verifier verifier = verifier_new(loops->program->arena);
        EACH (parameter, procedure->kernel->parameters)
            assign(&verifier, parameter.symbol);
        verify_actions(&verifier, procedure, procedure->body, NULL);
        EACH (result, procedure->results)
            use(&verifier, result, true);
        EACH (variable, procedure->variables)
            verify_that(&verifier, variable->rank == 0 || !holds(&verifier, variable),
                        "%s is never released", show_symbol(variable));
        if (verifier.fault)
            return verifier.fault;
    }
    return NULL;
}
