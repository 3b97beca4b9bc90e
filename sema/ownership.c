#include "sema/ownership.h"

#include "sema/variables.h"

typedef LIST(const Access *) Accesses;

Forall begin_forall(Checker *checker) {
    // Reads that were remembered from before would not be noted as accesses of this loop.
    if (!checker->at.calls)
        checker->epoch++;
    return (Forall){++checker->clock, checker->accesses.count};
}

static bool has_own_axis(Accesses accesses, const Symbol *index) {
    for (int axis = 0; axis < accesses.items[0]->variable->shape.rank; axis++) {
        bool everywhere = true;
        EACH (access, accesses)
            everywhere &= expr_symbol(expr_unchecked(access->indices[axis])) == index;
        if (everywhere)
            return true;
    }
    return false;
}

static bool is_owned(Accesses accesses, const Stmt *loop) {
    EACH (index, loop->indices)
        if (!has_own_axis(accesses, index))
            return false;
    return true;
}

static Op kind_of(Op combiner) {
    return combiner == OP_SUB ? OP_ADD : combiner;
}

static void check_one_kind(Checker *checker, Accesses accesses) {
    Op first = OP_NONE;
    EACH (access, accesses) {
        Op combiner = access->write ? access->write->combiner : OP_NONE;
        if (first && combiner && kind_of(combiner) != kind_of(first))
            fail_with_help(checker, access->span,
                           "the result would depend on the order; use a `sweep`, or two loops",
                           "`%s` takes both `%s=` and `%s=` in one `forall`",
                           access->variable->name.text, op_info[first].name,
                           op_info[combiner].name);
        first = first ? first : combiner;
    }
}

static Journal journal_for(Checker *checker, const Forall *forall, const Variable *variable,
                           Accesses accesses) {
    Journal journal = {.cell = variable->cell};
    EACH (access, accesses) {
        if (!access->write && access->version > forall->clock) {
            checker->at.calls = access->calls;
            fail_with_help(
                checker, access->span,
                "for the old value, name it with `let` before the write; for the new "
                "one, end the `forall` first or use a `sweep`",
                "`%s` is read after this `forall` writes it, and no iteration owns its part",
                variable->name.text);
        }
        journal.deferred |= !access->write && access->version > 0;
        journal.checked |= access->write && access->write->combiner == OP_NONE;
    }
    check_one_kind(checker, accesses);
    return journal;
}

// A value that was captured before the loop is no longer the variable's.
static Accesses accesses_to(Checker *checker, const Forall *forall, const Variable *variable) {
    Accesses accesses = {0};
    for (int i = forall->first_access; i < checker->accesses.count; i++) {
        const Access *access = &checker->accesses.items[i];
        if (access->variable == variable && !(access->captured && access->captured < forall->clock))
            PUSH(checker->arena, accesses, access);
    }
    return accesses;
}

void end_forall(Checker *checker, const Forall *forall, Stmt *loop) {
    Symbols seen = {0};
    for (int i = forall->first_access; loop && i < checker->accesses.count; i++) {
        const Access *access = &checker->accesses.items[i];
        const Variable *variable = access->variable;
        if (!access->write || variable->born > forall->clock || !symbols_add(&seen, variable->cell))
            continue;
        Accesses accesses = accesses_to(checker, forall, variable);
        if (is_owned(accesses, loop))
            continue;
        Journal journal = journal_for(checker, forall, variable, accesses);
        if (journal.deferred || journal.checked)
            PUSH(checker->arena, loop->journals, journal);
    }
}
