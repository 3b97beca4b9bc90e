#include "sema/prove/facts.h"

// isl's time grows with the cube of a set's unknowns.
enum { MAX_UNKNOWNS = 32 };

Prover prover_new(Program *program, Diagnostics *diagnostics) {
    return (Prover){affine_new(program), diagnostics};
}

void prover_free(Prover *prover) {
    EACH (facts, prover->with_cases)
        isl_set_free(facts->cases);
    affine_free(&prover->affine);
}

Facts *facts_if(Prover *prover, Facts *outer, Expr *condition, bool truth) {
    return NEW(prover->affine.program->arena, Facts, outer, condition, truth);
}

Facts *facts_in_loop(Prover *prover, Facts *outer, Symbol *index) {
    if (index->range.guard)
        outer = facts_if(prover, outer, index->range.guard, true);
    if (index->range.position)
        outer = facts_in_loop(prover, outer, index->range.position);
    return NEW(prover->affine.program->arena, Facts, outer, .index = index);
}

// Takes `outer`. Leaving out a condition on data can lose a proof, but never makes a wrong one.
static isl_set *narrow_cases(Affine *affine, isl_set *outer, const Facts *facts) {
    if (facts->index)
        return isl_set_intersect(outer, affine_range(affine, facts->index));
    if (isl_set_dim(outer, isl_dim_param) >= MAX_UNKNOWNS &&
        (dependence_of(affine, facts->condition) & ON_DATA))
        return outer;
    return isl_set_intersect(outer, affine_cases(affine, facts->condition, facts->truth));
}

isl_set *facts_cases(Prover *prover, Facts *facts) {
    Affine *affine = &prover->affine;
    if (!facts)
        return affine_universe(affine);
    if (!facts->cases) {
        facts->cases = narrow_cases(affine, facts_cases(prover, facts->outer), facts);
        if (facts->cases)
            PUSH(affine->program->arena, prover->with_cases, facts);
    }
    return isl_set_copy(facts->cases);
}

static int loop_dependence(Affine *affine, const Range *range, bool with_bounds) {
    // Which points a sparse loop or a loop of unknown step visits is data.
    int dependence = range->space || !expr_is_constant(range->step) ? ON_DATA : 0;
    Expr *bounds[] = {range->from, range->to};
    for (int i = 0; i < 2; i++)
        if (with_bounds || !expr_is_closed(bounds[i]))
            dependence |= dependence_of(affine, bounds[i]);
    return dependence;
}

int facts_dependence(Prover *prover, const Facts *facts, const Facts *outer, bool with_bounds) {
    int dependence = 0;
    for (; facts != outer; facts = facts->outer)
        dependence |= facts->index
                          ? loop_dependence(&prover->affine, &facts->index->range, with_bounds)
                          : dependence_of(&prover->affine, facts->condition);
    return dependence;
}
