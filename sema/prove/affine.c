#include "sema/prove/affine.h"

#include "ir/linear.h"

#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

enum { ISL_BUDGET = 1000000, MAX_DEPTH = 12 };

// A parameter beyond this is as far outside any field as one at it, and sums of them cannot wrap.
#define FAR_OUTSIDE (2 * MAX_EXTENT)

typedef struct {
    Expr *expr;
    int dependence;
} Unknown;

Affine affine_new(Program *program) {
    Affine affine = {program, isl_ctx_alloc(), arena_map(program->arena),
                     arena_map(program->arena)};
    isl_options_set_on_error(affine.isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(affine.isl, ISL_BUDGET);
    return affine;
}

void affine_free(Affine *affine) {
    isl_ctx_free(affine->isl);
}

void affine_renew(Affine *affine) {
    isl_ctx_reset_operations(affine->isl);
    affine->is_inexact = false;
}

static bool is_affine_op(const Expr *expr) {
    Expr *const *operands = expr->operands;
    switch (expr->op) {
    case OP_MUL: return expr_is_constant(operands[0]);
    case OP_FLOOR_DIV:
    case OP_MOD: return expr_is_constant(operands[1]) && operands[1]->value.i > 0;
    case OP_ADD:
    case OP_SUB:
    case OP_NEG:
    case OP_ABS:
    case OP_MIN:
    case OP_MAX: return true;
    default: return op_is_comparison(expr->op) || expr->op == OP_NOT;
    }
}

static int dependence_of_symbol(const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_SIZE:
    case SYMBOL_POINTS: return ON_ARGUMENTS;
    case SYMBOL_COUNTER: return ON_COUNTERS;
    case SYMBOL_INDEX: return ON_INDICES;
    default: return symbol->is_argument && symbol->rank == 0 ? ON_ARGUMENTS : ON_DATA;
    }
}

int dependence_of(Affine *affine, Expr *expr) {
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(affine->dependences, expr, NULL, &known))
        return GPOINTER_TO_INT(known);
    int dependence = expr->kind == EXPR_READ ? dependence_of_symbol(expr->symbol) : 0;
    for (int i = 0; i < (expr->kind == EXPR_CHECK ? 1 : expr->count); i++)
        dependence |= dependence_of(affine, expr->operands[i]);
    // What is not affine in an index is as unknown as data; in arguments alone it can be computed.
    bool is_affine =
        expr->kind != EXPR_OP || (is_affine_op(expr) && !type_is_float(expr->operands[0]->type));
    if (expr->kind == EXPR_FIND || expr->kind == EXPR_BLOCK ||
        (!is_affine && dependence > ON_ARGUMENTS))
        dependence |= ON_DATA;
    g_hash_table_insert(affine->dependences, expr, GINT_TO_POINTER(dependence));
    return dependence;
}

isl_set *affine_universe(Affine *affine) {
    return isl_set_universe(isl_space_params_alloc(affine->isl, 0));
}

static isl_pw_aff *constant(Affine *affine, int64_t value) {
    return isl_pw_aff_val_on_domain(affine_universe(affine),
                                    isl_val_int_from_si(affine->isl, value));
}

static isl_pw_aff *within(isl_pw_aff *value, isl_pw_aff *bound,
                          isl_set *(*relation)(isl_pw_aff *, isl_pw_aff *)) {
    return isl_pw_aff_intersect_params(value, relation(isl_pw_aff_copy(value), bound));
}

// An unknown, restricted to the values that it is known to take.
static isl_pw_aff *unknown_value(Affine *affine, Expr *expr) {
    // A cell may change between two reads.
    Unknown *unknown = expr_reads_cell(expr) ? NULL : g_hash_table_lookup(affine->unknowns, expr);
    if (!unknown) {
        int dependence = dependence_of(affine, expr);
        bool is_plain = expr_symbol(expr) || dependence == ON_ARGUMENTS;
        unknown = NEW(affine->program->arena, Unknown, expr, is_plain ? dependence : ON_DATA);
        g_hash_table_insert(affine->unknowns, expr, unknown);
    }
    affine->is_inexact |=
        unknown->dependence == ON_DATA && !(dependence_of(affine, expr) & ON_DATA);
    isl_pw_aff *value = isl_pw_aff_param_on_domain_id(affine_universe(affine),
                                                      isl_id_alloc(affine->isl, "x", unknown));
    const Symbol *symbol = expr->kind == EXPR_READ ? expr->symbol : NULL;
    if (symbol && (symbol->kind == SYMBOL_INDEX || symbol->kind == SYMBOL_COUNTER))
        return value; // the facts of its loop bound it
    if (expr->least > -MAX_EXTENT)
        value = within(value, constant(affine, expr->least), isl_pw_aff_ge_set);
    if (expr->most < MAX_EXTENT / 2)
        value = within(value, constant(affine, expr->most), isl_pw_aff_le_set);
    if (symbol && symbol->set)
        value = within(value, affine_value(affine, expr_of(symbol->set)), isl_pw_aff_lt_set);
    bool wraps = expr->kind == EXPR_OP && (op_is_boundary(expr->op) || expr->op == OP_MOD);
    if (wraps && expr->operands[1]->least >= 0)
        value = within(value, affine_value(affine, expr->operands[1]), isl_pw_aff_lt_set);
    return value;
}

static isl_set *cases_at(Affine *affine, Expr *condition, bool truth, int depth);

static isl_pw_aff *value_at(Affine *affine, Expr *expr, int depth);

static isl_pw_aff *op_value(Affine *affine, const Expr *expr, int depth) {
    isl_pw_aff *a = value_at(affine, expr->operands[0], depth);
    if (expr->op == OP_NEG)
        return isl_pw_aff_neg(a);
    if (expr->op == OP_ABS)
        return isl_pw_aff_max(a, isl_pw_aff_neg(isl_pw_aff_copy(a)));
    if (expr->op == OP_MOD)
        return isl_pw_aff_mod_val(a, isl_val_int_from_si(affine->isl, expr->operands[1]->value.i));
    isl_pw_aff *b = value_at(affine, expr->operands[1], depth);
    switch (expr->op) {
    case OP_ADD: return isl_pw_aff_add(a, b);
    case OP_SUB: return isl_pw_aff_sub(a, b);
    case OP_MUL: return isl_pw_aff_mul(a, b);
    case OP_MIN: return isl_pw_aff_min(a, b);
    case OP_MAX: return isl_pw_aff_max(a, b);
    default: return isl_pw_aff_floor(isl_pw_aff_div(a, b));
    }
}

// isl's integers do not wrap, so they model only arithmetic that cannot, or that has no data in it.
static bool is_modelled(Affine *affine, Expr *expr) {
    return expr->kind == EXPR_OP && expr->type == TYPE_I64 && is_affine_op(expr) &&
           (expr_is_bounded(expr) || expr->op == OP_MIN || expr->op == OP_MAX ||
            !(dependence_of(affine, expr) & ON_DATA));
}

static isl_pw_aff *piecewise_value(Affine *affine, Expr *expr, int depth) {
    Expr *const *operands = expr->operands;
    if (expr_is_constant(expr))
        return constant(affine, expr->value.i);
    if (expr->kind == EXPR_CHECK ||
        (expr->kind == EXPR_CONVERT && expr->type == TYPE_I64 && operands[0]->type != TYPE_BOOL))
        return value_at(affine, operands[0], depth);
    if (depth < MAX_DEPTH && is_modelled(affine, expr))
        return op_value(affine, expr, depth + 1);
    if (depth >= MAX_DEPTH || expr->kind != EXPR_SELECT || expr_reads_cell(operands[0]))
        return unknown_value(affine, expr);
    return isl_pw_aff_union_add(
        isl_pw_aff_intersect_params(value_at(affine, operands[1], depth + 1),
                                    cases_at(affine, operands[0], true, depth + 1)),
        isl_pw_aff_intersect_params(value_at(affine, operands[2], depth + 1),
                                    cases_at(affine, operands[0], false, depth + 1)));
}

static isl_pw_aff *value_at(Affine *affine, Expr *expr, int depth) {
    isl_pw_aff *value = piecewise_value(affine, expr, depth);
    if (isl_pw_aff_n_piece(value) <= MAX_PIECES)
        return value;
    isl_pw_aff_free(value);
    return unknown_value(affine, expr);
}

isl_pw_aff *affine_value(Affine *affine, Expr *integer) {
    return value_at(affine, integer, 0);
}

static isl_set *comparison_cases(Affine *affine, const Expr *comparison, bool truth, int depth) {
    static isl_set *(*const relations[][2])(isl_pw_aff *, isl_pw_aff *) = {
        {isl_pw_aff_ne_set, isl_pw_aff_eq_set}, {isl_pw_aff_eq_set, isl_pw_aff_ne_set},
        {isl_pw_aff_ge_set, isl_pw_aff_lt_set}, {isl_pw_aff_gt_set, isl_pw_aff_le_set},
        {isl_pw_aff_le_set, isl_pw_aff_gt_set}, {isl_pw_aff_lt_set, isl_pw_aff_ge_set},
    };
    return relations[comparison->op - OP_EQ][truth](
        value_at(affine, comparison->operands[0], depth),
        value_at(affine, comparison->operands[1], depth));
}

static isl_set *cases_at(Affine *affine, Expr *condition, bool truth, int depth) {
    Expr *const *operands = condition->operands;
    if (expr_is_constant(condition))
        return condition->value.i == truth ? affine_universe(affine)
                                           : isl_set_empty(isl_space_params_alloc(affine->isl, 0));
    if (expr_is_op(condition, OP_NOT))
        return cases_at(affine, operands[0], !truth, depth);
    if (condition->kind == EXPR_OP && op_is_comparison(condition->op) &&
        operands[0]->type == TYPE_I64)
        return comparison_cases(affine, condition, truth, depth);
    if (condition->kind != EXPR_SELECT || depth >= MAX_DEPTH)
        return isl_pw_aff_eq_set(unknown_value(affine, condition), constant(affine, truth));
    isl_set *cases = isl_set_empty(isl_space_params_alloc(affine->isl, 0));
    for (int way = 0; way < 2; way++) {
        Expr *result = operands[1 + way];
        if (!expr_equals(result, !truth))
            cases = isl_set_union(
                cases, isl_set_intersect(cases_at(affine, operands[0], way == 0, depth + 1),
                                         cases_at(affine, result, truth, depth + 1)));
    }
    return isl_set_coalesce(cases);
}

isl_set *affine_cases(Affine *affine, Expr *condition, bool truth) {
    return cases_at(affine, condition, truth, 0);
}

isl_set *affine_range(Affine *affine, Symbol *index) {
    const Range *range = &index->range;
    isl_pw_aff *value = affine_value(affine, expr_of(index));
    isl_pw_aff *passed = isl_pw_aff_sub(isl_pw_aff_copy(value), affine_value(affine, range->from));
    isl_set *cases = isl_set_intersect(isl_pw_aff_lt_set(value, affine_value(affine, range->to)),
                                       isl_pw_aff_nonneg_set(isl_pw_aff_copy(passed)));
    int64_t step = expr_is_constant(range->step) ? range->step->value.i : 1;
    return isl_set_intersect(cases, isl_pw_aff_zero_set(isl_pw_aff_mod_val(
                                        passed, isl_val_int_from_si(affine->isl, step))));
}

static const Unknown *unknown_at(isl_set *set, int position) {
    isl_id *id = isl_set_get_dim_id(set, isl_dim_param, (unsigned)position);
    const Unknown *unknown = isl_id_get_user(id);
    isl_id_free(id);
    return unknown;
}

isl_set *affine_forget(isl_set *set, int dependences) {
    for (int i = isl_set_dim(set, isl_dim_param) - 1; set && i >= 0; i--)
        if (unknown_at(set, i)->dependence & dependences)
            set = isl_set_project_out(set, isl_dim_param, (unsigned)i, 1);
    return set;
}

int affine_set_dependence(isl_set *set) {
    int dependence = set ? 0 : ON_DATA;
    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++)
        if (isl_set_involves_dims(set, isl_dim_param, (unsigned)i, 1) != isl_bool_false)
            dependence |= unknown_at(set, i)->dependence;
    return dependence;
}

static Expr *leaf_expr(Affine *affine, isl_ast_expr *ast) {
    Program *program = affine->program;
    if (isl_ast_expr_get_type(ast) == isl_ast_expr_int) {
        isl_val *value = isl_ast_expr_get_val(ast);
        bool fits =
            isl_val_cmp_si(value, FAR_OUTSIDE) < 0 && isl_val_cmp_si(value, -FAR_OUTSIDE) > 0;
        Expr *expr = fits ? expr_integer(program, isl_val_get_num_si(value)) : NULL;
        isl_val_free(value);
        return expr;
    }
    isl_id *id = isl_ast_expr_get_id(ast);
    Expr *expr = ((const Unknown *)isl_id_get_user(id))->expr;
    isl_id_free(id);
    return expr_binary(OP_MIN, expr_binary(OP_MAX, expr, expr_integer(program, -FAR_OUTSIDE)),
                       expr_integer(program, FAR_OUTSIDE));
}

static Op op_of(enum isl_ast_expr_op_type type) {
    static const Op ops[] = {
        [isl_ast_expr_op_and] = OP_AND,
        [isl_ast_expr_op_and_then] = OP_AND,
        [isl_ast_expr_op_or] = OP_OR,
        [isl_ast_expr_op_or_else] = OP_OR,
        [isl_ast_expr_op_max] = OP_MAX,
        [isl_ast_expr_op_min] = OP_MIN,
        [isl_ast_expr_op_minus] = OP_NEG,
        [isl_ast_expr_op_add] = OP_ADD,
        [isl_ast_expr_op_sub] = OP_SUB,
        [isl_ast_expr_op_mul] = OP_MUL,
        [isl_ast_expr_op_div] = OP_FLOOR_DIV,
        [isl_ast_expr_op_fdiv_q] = OP_FLOOR_DIV,
        [isl_ast_expr_op_pdiv_q] = OP_FLOOR_DIV,
        [isl_ast_expr_op_pdiv_r] = OP_MOD,
        [isl_ast_expr_op_zdiv_r] = OP_MOD,
        [isl_ast_expr_op_eq] = OP_EQ,
        [isl_ast_expr_op_le] = OP_LE,
        [isl_ast_expr_op_lt] = OP_LT,
        [isl_ast_expr_op_ge] = OP_GE,
        [isl_ast_expr_op_gt] = OP_GT,
    };
    return type >= 0 && type < (int)G_N_ELEMENTS(ops) ? ops[type] : OP_NONE;
}

static Expr *as_bool(Expr *expr) {
    return expr->type == TYPE_BOOL ? expr
                                   : expr_binary(OP_NE, expr, expr_integer(expr->program, 0));
}

// Takes the syntax tree.
static Expr *expr_from(Affine *affine, isl_ast_expr *ast) {
    Expr *result = NULL;
    if (ast && isl_ast_expr_get_type(ast) != isl_ast_expr_op) {
        result = leaf_expr(affine, ast);
    } else if (ast) {
        Op op = op_of(isl_ast_expr_op_get_type(ast));
        result = op ? expr_from(affine, isl_ast_expr_op_get_arg(ast, 0)) : NULL;
        result = result && op == OP_NEG ? expr_unary(op, result) : result;
        for (int i = 1; result && i < isl_ast_expr_op_get_n_arg(ast); i++) {
            Expr *next = expr_from(affine, isl_ast_expr_op_get_arg(ast, i));
            bool is_logic = op_info[op].typing == TYPING_LOGIC;
            result = !next      ? NULL
                     : is_logic ? expr_binary(op, as_bool(result), as_bool(next))
                                : expr_binary(op, result, next);
        }
    }
    isl_ast_expr_free(ast);
    return result;
}

Expr *affine_condition(Affine *affine, isl_set *cases, isl_set *known) {
    isl_set *context = isl_set_align_params(isl_set_copy(known), isl_set_get_space(cases));
    isl_set *aligned = isl_set_align_params(isl_set_copy(cases), isl_set_get_space(context));
    isl_ast_build *build = isl_ast_build_from_context(context);
    Expr *condition = expr_from(affine, isl_ast_build_expr_from_set(build, aligned));
    isl_ast_build_free(build);
    return condition ? as_bool(condition) : NULL;
}
