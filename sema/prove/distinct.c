#include "sema/prove/distinct.h"

#include "ir/walk.h"

// Each pair of writes is a question to isl. Those of a loop with more are checked as it runs.
enum { MAX_PROVED_WRITES = 128 };

typedef struct {
    const Stmt *stmt;
    Facts *facts;
} Write;

typedef LIST(Write) Writes;

static void gather(Prover *prover, Writes *writes, const Symbol *cell, const Stmt *stmt,
                   Facts *facts) {
    if (stmt->kind == STMT_WRITE && stmt->cell == cell)
        PUSH(cell->program->arena, *writes, (Write){stmt, facts});
    EACH (index, stmt->indices)
        facts = facts_in_loop(prover, facts, index);
    bool branches = stmt->kind == STMT_IF;
    EACH (inner, stmt->body)
        gather(prover, writes, cell, inner,
               branches ? facts_if(prover, facts, stmt->value, true) : facts);
    EACH (inner, stmt->otherwise)
        gather(prover, writes, cell, inner, facts_if(prover, facts, stmt->value, false));
}

static isl_set *differing_iterations(Affine *affine, const Stmt *loop, const Stmt *twin) {
    isl_set *same = affine_universe(affine);
    for (int i = 0; i < loop->indices.count; i++)
        same = isl_set_intersect(
            same, isl_pw_aff_eq_set(affine_value(affine, expr_of(loop->indices.items[i])),
                                    affine_value(affine, expr_of(twin->indices.items[i]))));
    return isl_set_complement(same);
}

// isl_bool_error if isl runs out of its budget, or if its answer is inexact.
static isl_bool never_meet(Prover *prover, const Stmt *loop, const Stmt *twin, Write a, Write b) {
    Affine *affine = &prover->affine;
    affine_renew(affine);
    isl_set *meet = isl_set_intersect(facts_cases(prover, a.facts), facts_cases(prover, b.facts));
    for (int axis = 0; axis < a.stmt->subscripts.count; axis++)
        meet = isl_set_intersect(
            meet, isl_pw_aff_eq_set(affine_value(affine, a.stmt->subscripts.items[axis]),
                                    affine_value(affine, b.stmt->subscripts.items[axis])));
    meet = isl_set_intersect(meet, differing_iterations(affine, loop, twin));
    isl_bool empty = isl_set_is_empty(meet);
    isl_set_free(meet);
    return !empty && affine->is_inexact ? isl_bool_error : empty;
}

static bool is_affine(Prover *prover, const Facts *outside, Write write) {
    // A guard on data does not excuse a write that could meet another, but a range on data does.
    int dependence = 0;
    for (const Facts *facts = write.facts; facts != outside; facts = facts->outer)
        if (facts->index && !range_is_box(facts->index))
            dependence |= facts_dependence(prover, facts, facts->outer, true);
    EACH (subscript, write.stmt->subscripts)
        dependence |= dependence_of(&prover->affine, subscript);
    return !(dependence & ON_DATA);
}

static void report_meeting(Prover *prover, const Stmt *plain, const Stmt *other) {
    const Symbol *cell = plain->cell;
    report_error(prover->diagnostics, plain->span,
                 "several iterations of this `forall` could write %s`%s`",
                 cell->rank > 0 ? "one element of " : "", cell->name);
    report_help(prover->diagnostics, "accumulate with `+=`, `*=`, `min=` or `max=`, or put the "
                                     "iterations in order with `sweep`");
    if (other->span.offset != plain->span.offset)
        report_note(prover->diagnostics, other->span, "the other write");
}

// Two iterations are modelled as the loop and a copy of it with indices of its own.
static bool needs_check(Prover *prover, Facts *facts, const Stmt *loop, const Stmt *twin,
                        const Symbol *cell) {
    Writes first = {0};
    Writes second = {0};
    gather(prover, &first, cell, loop, facts);
    gather(prover, &second, cell, twin, facts);
    if (first.count > MAX_PROVED_WRITES)
        return true;
    bool needed = false;
    EACH (a, first) {
        EACH (b, second) {
            isl_bool apart =
                a.stmt->combiner == OP_NONE ? never_meet(prover, loop, twin, a, b) : isl_bool_true;
            if (apart == isl_bool_error)
                return true;
            if (!apart && is_affine(prover, facts, a) && is_affine(prover, facts, b))
                report_meeting(prover, a.stmt, b.stmt);
            needed |= !apart;
        }
    }
    return needed;
}

void prove_distinct(Prover *prover, Facts *facts, Stmt *loop) {
    if (loop->journals.count == 0)
        return;
    Rewriter copier = rewriter_new(prover->affine.program);
    const Stmt *twin = rewrite_block(&copier, (Block){&loop, 1, 1}).items[0];
    int kept = 0;
    EACH (journal, loop->journals) {
        journal.checked = journal.checked && needs_check(prover, facts, loop, twin, journal.cell);
        if (journal.checked || journal.deferred)
            loop->journals.items[kept++] = journal;
    }
    loop->journals.count = kept;
}
