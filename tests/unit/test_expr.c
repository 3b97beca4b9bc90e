#include "ir/linear.h"
#include "ir/walk.h"
#include "tests/unit/unit.h"

static Program *program;
static Expr *n, *i, *x; // a size, an index over 0..n, and an integer of which nothing is known

static Expr *number(int64_t value) {
    return expr_integer(program, value);
}

static void set_up(void) {
    program = program_new(arena_new());
    n = expr_of(symbol_new(program, SYMBOL_SIZE, "n", TYPE_I64));
    i = expr_of(index_new("i", number(0), n));
    x = expr_of(symbol_new(program, SYMBOL_VALUE, "x", TYPE_I64));
}

static void tear_down(void) {
    arena_free(program->arena);
}

static const int64_t awkward[] = {INT64_MIN, INT64_MIN + 1, -7, -2, -1, 0, 1, 2, 7, INT64_MAX};

// Gives x a value, as a run would.
static Expr *at(Expr *expr, int64_t value) {
    return expr_substitute(expr, (Symbols){&x->symbol, 1, 1}, (Expr *[]){number(value)});
}

START_TEST(division_rounds_down) {
    static const int64_t cases[][4] = {
        {7, 2, 3, 1},    {-7, 2, -4, 1}, {7, -2, -4, -1},
        {-7, -2, 3, -1}, {-6, 3, -2, 0}, {INT64_MIN, -1, INT64_MIN, 0},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(cases); k++) {
        Expr *a = number(cases[k][0]);
        Expr *b = number(cases[k][1]);
        ck_assert_ptr_eq(expr_binary(OP_FLOOR_DIV, a, b), number(cases[k][2]));
        ck_assert_ptr_eq(expr_binary(OP_MOD, a, b), number(cases[k][3]));
    }
}

START_TEST(division_by_zero_is_not_folded) {
    ck_assert(expr_may_divide_by_zero(expr_binary(OP_FLOOR_DIV, number(1), number(0))));
    ck_assert(expr_may_divide_by_zero(expr_binary(OP_MOD, number(1), number(0))));
}

// op(x + offset, constant), simplified before x is known, against the operator's own meaning.
static void check_simplification(Op op, int64_t offset, int64_t constant) {
    Expr *simplified = expr_binary(op, expr_offset(x, offset), number(constant));
    for (size_t k = 0; k < G_N_ELEMENTS(awkward); k++) {
        Number operands[3] = {{(int64_t)((uint64_t)awkward[k] + (uint64_t)offset)}, {constant}};
        int64_t wanted = op_evaluate(op, TYPE_I64, operands).i;
        ck_assert_msg(expr_equals(at(simplified, awkward[k]), wanted), "(%lld + %lld) %s %lld",
                      (long long)awkward[k], (long long)offset, op_info[op].name,
                      (long long)constant);
        ck_assert(simplified->least <= wanted && wanted <= simplified->most);
    }
}

START_TEST(simplifying_changes_no_result) {
    static const Op ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_FLOOR_DIV, OP_MOD,    OP_MIN, OP_MAX,
                             OP_LT,  OP_LE,  OP_EQ,  OP_GE,        OP_BITAND, OP_SHL, OP_SHR};
    for (size_t k = 0; k < G_N_ELEMENTS(ops); k++)
        for (size_t a = 0; a < G_N_ELEMENTS(awkward); a++)
            for (size_t b = 0; b < G_N_ELEMENTS(awkward); b++)
                if (awkward[b] != 0 || (ops[k] != OP_FLOOR_DIV && ops[k] != OP_MOD))
                    check_simplification(ops[k], awkward[a], awkward[b]);
}

START_TEST(floats_fold_in_their_own_type) {
    Expr *tenth = expr_constant(program, TYPE_WEAK, (Number){.f = 0.1});
    Expr *single = expr_binary(OP_MUL, tenth, expr_number(program, TYPE_F32, 3));
    ck_assert_int_eq(single->type, TYPE_F32);
    ck_assert(single->value.f == 0.1F * 3);
    ck_assert(expr_binary(OP_MUL, tenth, number(3))->value.f == 0.1 * 3);
}

START_TEST(an_unknown_float_may_be_nan) {
    Expr *y = expr_of(symbol_new(program, SYMBOL_VALUE, "y", TYPE_F64));
    ck_assert(!expr_is_constant(expr_binary(OP_MUL, y, number(0))));
    ck_assert(!expr_is_constant(expr_binary(OP_SUB, y, y)));
    ck_assert(!expr_is_constant(expr_binary(OP_EQ, y, y)));
}

START_TEST(offsets_have_one_form) {
    ck_assert_ptr_eq(expr_offset(expr_offset(i, 1), -1), i);
    ck_assert_ptr_eq(expr_binary(OP_MUL, expr_offset(i, 1), number(2)),
                     expr_offset(expr_binary(OP_MUL, number(2), i), 2));
    ck_assert(same_extent(expr_binary(OP_ADD, n, n), expr_binary(OP_MUL, number(2), n)));
    ck_assert(!same_extent(n, expr_offset(n, 1)));
}

START_TEST(an_index_lies_in_its_range) {
    ck_assert(expr_equals(expr_inside(i, n), true));
    ck_assert(expr_equals(expr_inside(expr_binary(OP_SUB, expr_offset(n, -1), i), n), true));
    ck_assert(expr_equals(expr_inside(expr_offset(i, 1), expr_offset(n, 1)), true));
    ck_assert(!expr_is_constant(expr_inside(expr_offset(i, 1), n)));
    ck_assert(!expr_is_constant(expr_inside(expr_offset(i, -1), n)));
}

START_TEST(a_sum_that_may_wrap_has_no_order) {
    ck_assert(surely_at_most(n, 1, expr_offset(n, 1)));
    ck_assert(!surely_at_most(x, 1, expr_offset(x, 1)));
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, division_rounds_down);
    tcase_add_test(tests, division_by_zero_is_not_folded);
    tcase_add_test(tests, simplifying_changes_no_result);
    tcase_add_test(tests, floats_fold_in_their_own_type);
    tcase_add_test(tests, an_unknown_float_may_be_nan);
    tcase_add_test(tests, offsets_have_one_form);
    tcase_add_test(tests, an_index_lies_in_its_range);
    tcase_add_test(tests, a_sum_that_may_wrap_has_no_order);
}
