// What sema proves, which no result of a run shows, and the verifier on IR that is then broken.
#include "ir/verify.h"
#include "ir/walk.h"
#include "parser/parser.h"
#include "sema/sema.h"
#include "tests/unit/front_end.h"

static Arena *arena;

static void set_up(void) {
    arena = arena_new();
}

static void tear_down(void) {
    arena_free(arena);
}

static Kernel *kernel_of(const char *body) {
    Input input = input_of(
        arena, arena_printf(arena, "kernel k(u: f64[n], to: i64[n], out r: f64[n]) { %s }", body));
    const AstModule *module = parse_program(arena, input.diagnostics, input.source);
    Program *program = module ? check_program(arena, input.diagnostics, module) : NULL;
    assert_error_count(input.diagnostics, 0);
    g_assert(program);
    ck_assert_pstr_eq(verify_program(program), NULL);
    return program->kernels.items[0];
}

// The index checks and checked journals that are left for run time.
static int checks_in(const char *body) {
    Contents contents = region_contents(arena, &kernel_of(body)->body);
    int count = 0;
    EACH (expr, contents.exprs)
        count += expr->kind == EXPR_CHECK;
    EACH (stmt, contents.stmts)
        EACH (journal, stmt->journals)
            count += journal.checked;
    return count;
}

START_TEST(affine_accesses_need_no_check) {
    ck_assert_int_eq(checks_in("r[i] = if i > 0 then u[i - 1] else 0"), 0);
    ck_assert_int_eq(checks_in("r[i] = u[(i + 1) % n] + u[i // 2]"), 0);
    ck_assert_int_eq(checks_in("r[i] = u[clip(to[i], 0, n - 1)]"), 0);
    ck_assert_int_eq(checks_in("forall i in 0..n // 2 { r[2 * i] = 1; r[2 * i + 1] = 2 }"), 0);
}

START_TEST(other_accesses_keep_theirs) {
    ck_assert_int_eq(checks_in("r[i] = u[to[i]]"), 1);
    ck_assert_int_eq(checks_in("forall i in 0..n { r[to[i]] = 1 }"), 2);
}

START_TEST(a_least_size_is_required_at_entry) {
    const Node *first = kernel_of("r = 1; r[2] = 0")->body.nodes.items[0];
    ck_assert(first->kind == NODE_REQUIRE && first->on_arguments);
}

static void assert_fault(const Kernel *kernel, const char *part) {
    const char *fault = verify_program(kernel->program);
    ck_assert_msg(fault && strstr(fault, part), "no \"%s\" in: %s", part, fault ? fault : "");
}

static Stmt *last_write(const Kernel *kernel) {
    return LAST(kernel->body.nodes)->statements.items[0]->body.items[0];
}

START_TEST(the_verifier_finds_a_use_before_its_definition) {
    Kernel *kernel = kernel_of("let twice = 2 * u; r = twice + 1");
    int definition = kernel->body.nodes.count - 2;
    REMOVE_AT(kernel->body.nodes, definition);
    assert_fault(kernel, "is used where it has no value");
}

START_TEST(the_verifier_finds_a_second_definition) {
    Kernel *kernel = kernel_of("r = u + 1");
    PUSH(arena, kernel->body.nodes, LAST(kernel->body.nodes));
    assert_fault(kernel, "is defined twice");
}

START_TEST(the_verifier_finds_a_write_of_the_wrong_type) {
    Kernel *kernel = kernel_of("r = u + 1");
    last_write(kernel)->value = expr_integer(kernel->program, 1);
    assert_fault(kernel, "a write does not fit");
}

START_TEST(the_verifier_finds_a_missing_result) {
    Kernel *kernel = kernel_of("r = u + 1");
    kernel->body.results.count = 0;
    assert_fault(kernel, "0 values go to 1");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, affine_accesses_need_no_check);
    tcase_add_test(tests, other_accesses_keep_theirs);
    tcase_add_test(tests, a_least_size_is_required_at_entry);
    tcase_add_test(tests, the_verifier_finds_a_use_before_its_definition);
    tcase_add_test(tests, the_verifier_finds_a_second_definition);
    tcase_add_test(tests, the_verifier_finds_a_write_of_the_wrong_type);
    tcase_add_test(tests, the_verifier_finds_a_missing_result);
}
