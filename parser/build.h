// Makes the nodes that take more than one line, and refuses what the grammar lets through so that
// the message can be better than "expected ...".
#ifndef STNC_PARSER_BUILD_H
#define STNC_PARSER_BUILD_H

#include "parser/tokens.h"

// From the start of `first` to the end of `last`.
Span span_across(Span first, Span last);

AstExpr *build_name(Parser *parser, AstName name);
AstExpr *build_unary(Parser *parser, Span span, Op op, AstExpr *operand);
AstExpr *build_binary(Parser *parser, Span span, Op op, AstExpr *left, AstExpr *right);
// `left_text` covers the left operand with its parentheses.
AstExpr *build_comparison(Parser *parser, Span span, Op op, Span left_text, AstExpr *left,
                          AstExpr *right);
AstExpr *build_binder_index(Parser *parser, Span span, AstName name, AstBinder range);

// Completes a `let` or `var` with the rule that follows its value, if any.
AstStmt *build_binding(Parser *parser, AstStmt *binding, AstExpr *late_rule);

// Joins a head, which has the parameters (a stage has none), to a body with statements and results.
AstFunction *build_function(Parser *parser, AstName name, const AstFunction *head, AstNames indices,
                            AstFunction *body);
// A function's block that has no `return`.
AstFunction *build_body_without_result(Parser *parser, Span block, Span closing_brace);

void add_declaration(Parser *parser, Span span, AstDecl *declaration);

#endif
