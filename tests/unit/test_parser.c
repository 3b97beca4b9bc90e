// The trees of correct programs. A part is checked by the text that its span covers.
#include "parser/parser.h"
#include "tests/unit/front_end.h"

static AstModule *parse(Arena *arena, const char *text) {
    Input input = input_of(arena, text);
    AstModule *module = parse_program(arena, input.diagnostics, input.source);
    assert_error_count(input.diagnostics, 0);
    return module;
}

static AstDecl *declaration(Arena *arena, const char *text) {
    return parse(arena, text)->declarations.items[0];
}

static AstBlock block(Arena *arena, const char *text) {
    return declaration(arena, arena_printf(arena, "kernel k() { %s }", text))->function->body;
}

static AstStmt *statement(Arena *arena, const char *text) {
    AstBlock statements = block(arena, text);
    ck_assert_int_eq(statements.count, 1);
    ck_assert_str_eq(span_text(arena, statements.items[0]->span), text);
    return statements.items[0];
}

static AstExpr *expression(Arena *arena, const char *text) {
    return declaration(arena, arena_printf(arena, "const c = %s", text))->value;
}

#define assert_covers(arena, node, text) ck_assert_str_eq(span_text(arena, (node)->span), text)

// Operators and `if` in prefix form, and all else as written.
static const char *grouping(Arena *arena, const AstExpr *expr) {
    if (expr->kind != AST_OPERATOR && expr->kind != AST_IF)
        return span_text(arena, expr->span);
    const char *text = expr->kind == AST_IF ? "if" : op_info[expr->op].name;
    EACH (operand, expr->operands)
        text = arena_printf(arena, "%s %s", text, grouping(arena, operand));
    return arena_printf(arena, "(%s)", text);
}

static const struct {
    const char *text, *grouping;
} GROUPINGS[] = {
    {"a - b - c", "(- (- a b) c)"},
    {"a + b * c // d % e / f", "(+ a (/ (% (// (* b c) d) e) f))"},
    {"(a + b) * +c", "(* (+ a b) (+ c))"},
    {"-2 ** 2", "(- (** 2 2))"},
    {"2 ** -1 * 3", "(* (** 2 (- 1)) 3)"},
    {"a ** b ** c", "(** a (** b c))"},
    {"-a // b", "(// (- a) b)"},
    {"-f(x)[i] ** 2", "(- (** f(x)[i] 2))"},
    {"not a == b and c or d and e", "(or (and (not (== a b)) c) (and d e))"},
    {"a + 1 <= b or a > b or a >= b", "(or (or (<= (+ a 1) b) (> a b)) (>= a b))"},
    {"(a < b) != c", "(!= (< a b) c)"},
    {"if a then b else if c then d else e or f", "(if a b (if c d (or e f)))"},
    {"2 * if a then b else c + 1", "(* 2 (if a b (+ c 1)))"},
    {"min==2", "(== min 2)"},
    {"a\n\n  - b", "(- a b)"},
};

START_TEST(operators_group_by_precedence) {
    g_autoptr(Arena) arena = arena_new();
    ck_assert_str_eq(grouping(arena, expression(arena, GROUPINGS[_i].text)),
                     GROUPINGS[_i].grouping);
}

START_TEST(calls_take_named_arguments) {
    g_autoptr(Arena) arena = arena_new();
    AstExpr *call = expression(arena, "f(true, min=3,)");
    ck_assert_int_eq(call->arguments.count, 2);
    ck_assert_ptr_null(call->arguments.items[0].name.text);
    ck_assert_int_eq(call->arguments.items[0].value->kind, AST_BOOL);
    ck_assert_str_eq(call->arguments.items[1].name.text, "min");
    ck_assert_int_eq(call->arguments.items[1].value->number.i, 3);
}

START_TEST(reductions_have_a_domain) {
    g_autoptr(Arena) arena = arena_new();
    AstExpr *sum = expression(arena, "sum(x for (j, i) in G, k in reverse 1..=n by 2 where k < j)");
    ck_assert_int_eq(sum->kind, AST_REDUCTION);
    assert_covers(arena, sum->operands.items[0], "x");
    assert_covers(arena, sum->domain.filter, "k < j");
    AstBinder space = sum->domain.binders.items[0], range = sum->domain.binders.items[1];
    ck_assert(space.names.count == 2 && space.to == NULL && !space.reverse);
    ck_assert(range.closed && range.reverse);
    assert_covers(arena, &range, "k in reverse 1..=n by 2");
    assert_covers(arena, range.to, "n");
    assert_covers(arena, range.step, "2");
}

START_TEST(a_target_takes_every_kind_of_index) {
    g_autoptr(Arena) arena = arena_new();
    AstStmt *assignment = statement(arena, "u[j, :, i in 1..n-1,] -= 1 where c");
    AstExprs indices = assignment->target->operands;
    ck_assert_int_eq(indices.items[0]->kind, AST_NAME);
    ck_assert_int_eq(indices.items[1]->kind, AST_COLON);
    ck_assert_int_eq(indices.items[2]->kind, AST_BINDER);
    assert_covers(arena, indices.items[2]->domain.binders.items[0].to, "n-1");
    ck_assert_int_eq(assignment->combiner, OP_SUB);
    assert_covers(arena, assignment->condition, "c");
}

static const struct {
    const char *text, *last_target;
    Op last_combiner;
} ACCUMULATIONS[] = {
    {"x min= 1", "x", OP_MIN},
    {"x = a y[i] max= 1", "y[i]", OP_MAX},
    {"x = a \n max = 3", "max", OP_NONE},
    {"x = a \n max= 3", "max", OP_NONE},
    {"let min=1 max min= min", "max", OP_MIN},
    {"f(x); x *= 2;", "x", OP_MUL},
};

START_TEST(min_and_max_are_names_and_accumulations) {
    g_autoptr(Arena) arena = arena_new();
    AstBlock statements = block(arena, ACCUMULATIONS[_i].text);
    assert_covers(arena, LAST(statements)->target, ACCUMULATIONS[_i].last_target);
    ck_assert_int_eq(LAST(statements)->combiner, ACCUMULATIONS[_i].last_combiner);
}

START_TEST(a_rule_stands_before_or_after_the_value) {
    g_autoptr(Arena) arena = arena_new();
    assert_covers(arena, statement(arena, "var r: f64[G] boundary clamp = b")->rule, "clamp");
    assert_covers(arena, statement(arena, "var r = b boundary clamp")->rule, "clamp");
    ck_assert_ptr_null(statement(arena, "var r: f64[G] boundary clamp")->value);
    AstExpr *rule = statement(arena, "let g = u boundary [(clamp, constant(1)), none]")->rule;
    ck_assert_int_eq(rule->kind, AST_ARRAY);
    ck_assert_int_eq(rule->operands.items[0]->kind, AST_PAIR);
}

START_TEST(control_flow_nests) {
    g_autoptr(Arena) arena = arena_new();
    AstStmt *loop = statement(arena, "repeat n as t { if a { break } else if b { } else { f() } }");
    ck_assert_str_eq(loop->names.items[0].text, "t");
    AstStmt *first = loop->body.items[0], *second = first->otherwise.items[0];
    ck_assert_int_eq(first->body.items[0]->kind, AST_BREAK);
    assert_covers(arena, second->condition, "b");
    ck_assert_int_eq(second->otherwise.items[0]->kind, AST_INVOKE);
    ck_assert_ptr_null(statement(arena, "repeat { }")->value);
    ck_assert_int_eq(statement(arena, "sweep i in A[:, j] { }")->kind, AST_SWEEP);
}

START_TEST(a_message_holds_text_and_expressions) {
    g_autoptr(Arena) arena = arena_new();
    AstExprs message = statement(arena, "require c else \"{{\\\"é\\n}} {u[0] * 2}{t}\"")->message;
    ck_assert_int_eq(message.count, 3);
    ck_assert_str_eq(message.items[0]->text, "{\"é\n} ");
    assert_covers(arena, message.items[1], "u[0] * 2");
    ck_assert_int_eq(message.items[2]->kind, AST_NAME);
    ck_assert_int_eq(statement(arena, "require c")->message.count, 0);
}

START_TEST(functions_end_in_their_results) {
    g_autoptr(Arena) arena = arena_new();
    AstFunction *fn =
        declaration(arena, "fn f(a, h = 1) { let x, y = g(a) return x, y; }")->function;
    assert_covers(arena, fn->parameters.items[1].fallback, "1");
    ck_assert_int_eq(fn->body.items[0]->names.count, 2);
    ck_assert_int_eq(fn->results.count, 2);
    AstFunction *stage = statement(arena, "stage s[j, i] = j + i")->function;
    ck_assert(stage->indices.count == 2 && stage->body.count == 0);
    assert_covers(arena, stage->results.items[0], "j + i");
}

START_TEST(kernels_and_their_parameters_have_docs) {
    g_autoptr(Arena) arena = arena_new();
    AstDecl *kernel = declaration(arena, "## Steps.\r\nkernel k(\r\n"
                                         "  ## Heat.\r\n  inout u: f32[G, 2] boundary clamp,\r\n"
                                         "  ## Rate.\r\n  α: f32 = 0.2, out r: f64,) {\r\n"
                                         "  ## Only a comment.\r\n}");
    ck_assert_str_eq(kernel->doc, "Steps.");
    const AstParameter *u = kernel->function->parameters.items, *rate = u + 1, *r = u + 2;
    ck_assert(u->intent == INTENT_INOUT && rate->intent == INTENT_IN && r->intent == INTENT_OUT);
    ck_assert_str_eq(u->doc, "Heat.");
    ck_assert_str_eq(rate->doc, "Rate.");
    ck_assert_ptr_null(r->doc);
    ck_assert_int_eq(u->type.axes.count, 2);
    assert_covers(arena, u->rule, "clamp");
    assert_covers(arena, rate->fallback, "0.2");
}

START_TEST(spaces_are_declared) {
    g_autoptr(Arena) arena = arena_new();
    AstDecl *grid = declaration(arena, "grid G[n = 100, m + 1] boundary periodic");
    ck_assert_str_eq(grid->axes.items[0].name.text, "n");
    assert_covers(arena, grid->axes.items[1].value, "m + 1");
    assert_covers(arena, grid->rule, "periodic");
    AstDecl *map = declaration(arena, "map ends[Edges, 2] -> Nodes?");
    ck_assert(map->kind == DECL_MAP && map->optional);
    ck_assert_str_eq(map->target.text, "Nodes");
    ck_assert_str_eq(declaration(arena, "sparse A[R, C]: f64")->value_type.text, "f64");
    AstDecl *derived = declaration(arena, "sparse P[N, N] = (m[e, 0], m[e, 1] for e in E)");
    ck_assert(derived->point.count == 2 && derived->domain.binders.count == 1);
    ck_assert_int_eq(parse(arena, "set A; set B")->declarations.count, 2);
    ck_assert_int_eq(parse(arena, "")->declarations.count, 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, operators_group_by_precedence, 0, G_N_ELEMENTS(GROUPINGS));
    tcase_add_test(tests, calls_take_named_arguments);
    tcase_add_test(tests, reductions_have_a_domain);
    tcase_add_test(tests, a_target_takes_every_kind_of_index);
    tcase_add_loop_test(tests, min_and_max_are_names_and_accumulations, 0,
                        G_N_ELEMENTS(ACCUMULATIONS));
    tcase_add_test(tests, a_rule_stands_before_or_after_the_value);
    tcase_add_test(tests, control_flow_nests);
    tcase_add_test(tests, a_message_holds_text_and_expressions);
    tcase_add_test(tests, functions_end_in_their_results);
    tcase_add_test(tests, kernels_and_their_parameters_have_docs);
    tcase_add_test(tests, spaces_are_declared);
}
