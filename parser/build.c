#include "parser/build.h"

Span span_across(Span first, Span last) {
    return (Span){first.source, first.offset, last.offset + last.length - first.offset};
}

AstExpr *build_name(Parser *parser, AstName name) {
    return NEW(parser->arena, AstExpr, AST_NAME, name.span, .text = name.text);
}

AstExpr *build_unary(Parser *parser, Span span, Op op, AstExpr *operand) {
    AstExpr *expr = NEW(parser->arena, AstExpr, AST_OPERATOR, span, .op = op);
    PUSH(parser->arena, expr->operands, operand);
    return expr;
}

AstExpr *build_binary(Parser *parser, Span span, Op op, AstExpr *left, AstExpr *right) {
    AstExpr *expr = build_unary(parser, span, op, left);
    PUSH(parser->arena, expr->operands, right);
    return expr;
}

static bool is_comparison(const AstExpr *expr) {
    return expr->kind == AST_OPERATOR && expr->op >= OP_EQ && expr->op <= OP_GE;
}

static void report_chain(Parser *parser, Span chain, const AstExpr *first) {
    Span middle = first->operands.items[1]->span;
    report_error(parser->diagnostics, chain, "comparisons do not chain");
    // The middle term's span leaves out its parentheses, so it can be quoted only if it has none.
    if (span_across(chain, middle).length == first->span.length)
        report_help(parser->diagnostics, "write `%s and %s`", span_text(parser->arena, first->span),
                    span_text(parser->arena, span_across(middle, chain)));
    else
        report_help(parser->diagnostics, "join two comparisons with `and`");
}

AstExpr *build_comparison(Parser *parser, Span span, Op op, Span left_text, AstExpr *left,
                          AstExpr *right) {
    bool in_parentheses = left_text.length > left->span.length;
    if (is_comparison(left) && !in_parentheses)
        report_chain(parser, span, left);
    return build_binary(parser, span, op, left, right);
}

AstExpr *build_binder_index(Parser *parser, Span span, AstName name, AstBinder range) {
    AstExpr *index = NEW(parser->arena, AstExpr, AST_BINDER, span);
    range.span = span;
    PUSH(parser->arena, range.names, name);
    PUSH(parser->arena, index->domain.binders, range);
    return index;
}

AstStmt *build_binding(Parser *parser, AstStmt *binding, AstExpr *late_rule) {
    if (binding->rule == NULL) {
        binding->rule = late_rule;
    } else if (late_rule != NULL) {
        report_error(parser->diagnostics, late_rule->span, "`%s` has two boundary rules",
                     binding->names.items[0].text);
        report_help(parser->diagnostics, "for one rule to each axis, write `boundary [a, b]`");
    }
    if (binding->names.count > 1 && (binding->type.scalar.text != NULL || binding->rule != NULL)) {
        report_error(parser->diagnostics, binding->span,
                     "a `let` of several names takes no type and no boundary rule");
        report_help(parser->diagnostics, "give them in a second `let`");
    }
    if (binding->type.scalar.text == NULL && binding->value == NULL) {
        const char *name = binding->names.items[0].text;
        report_error(parser->diagnostics, binding->span, "`%s` needs a type or a value", name);
        report_help(parser->diagnostics, "write `var %s: f64` or `var %s = 0.0`", name, name);
    }
    return binding;
}

AstFunction *build_function(Parser *parser, AstName name, const AstFunction *head, AstNames indices,
                            AstFunction *body) {
    if (indices.count > 0 && body->results.count > 1) {
        report_error(parser->diagnostics, body->results.items[1]->span,
                     "`%s` has indices, so it returns one value", name.text);
        report_help(parser->diagnostics, "`[a, b]` makes one field of several values");
    }
    body->name = name;
    if (head != NULL)
        body->parameters = head->parameters;
    body->indices = indices;
    return body;
}

AstFunction *build_body_without_result(Parser *parser, Span block, Span closing_brace) {
    bool recovery_may_have_skipped_it = parser->resumed_at > block.offset;
    if (!recovery_may_have_skipped_it) {
        report_error(parser->diagnostics, closing_brace, "this block must end in `return`");
        report_help(parser->diagnostics, "a `fn`, `stencil` or `stage` gives a value; only a "
                                         "`kernel` changes its arguments");
    }
    return NEW_ARRAY(parser->arena, AstFunction, 1);
}

void add_declaration(Parser *parser, Span span, AstDecl *declaration) {
    declaration->doc = lexer_doc_before(&parser->lexer, span);
    PUSH(parser->arena, parser->module->declarations, declaration);
}
