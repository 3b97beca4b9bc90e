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

// Takes `outer`. A condition that would make the set too costly is left out.
static isl_set *narrow_cases(Affine *affine, isl_set *outer, const Facts *facts) {
    if (facts->index)
        return isl_set_intersect(outer, affine_range(affine, facts->index));
    bool has_room = isl_set_dim(outer, isl_dim_param) < MAX_UNKNOWNS ||
                    !(dependence_of(affine, facts->condition) & ON_DATA);
    isl_set *cases = has_room
                         ? isl_set_intersect(isl_set_copy(outer),
                                             affine_cases(affine, facts->condition, facts->truth))
                         : NULL;
    bool is_kept = has_room && isl_set_n_basic_set(cases) <= MAX_PIECES;
    affine->is_inexact |= !is_kept;
    isl_set_free(is_kept ? outer : cases);
    return is_kept ? cases : outer;
}

isl_set *facts_cases(Prover *prover, Facts *facts) {
    Affine *affine = &prover->affine;
    if (!facts)
        return affine_universe(affine);
    bool was_inexact = affine->is_inexact;
    if (!facts->cases) {
        affine->is_inexact = false;
        facts->cases = narrow_cases(affine, facts_cases(prover, facts->outer), facts);
        facts->is_inexact = affine->is_inexact;
        if (facts->cases)
            PUSH(affine->program->arena, prover->with_cases, facts);
    }
    affine->is_inexact = was_inexact || facts->is_inexact;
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
