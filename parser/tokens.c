#include "parser/tokens.h"

bool token_is_keyword(TokenKind kind) {
    return kind >= TOKEN_AND && kind <= TOKEN_WHERE;
}

bool token_is_name(TokenKind kind) {
    return kind == TOKEN_NAME || kind == TOKEN_MIN || kind == TOKEN_MAX;
}

bool token_is_operator(TokenKind kind) {
    return (kind >= TOKEN_PLUS && kind <= TOKEN_GE) || kind == TOKEN_AND || kind == TOKEN_OR;
}

bool token_starts_expression(TokenKind kind) {
    switch (kind) {
    case TOKEN_INTEGER:
    case TOKEN_FLOAT:
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_LPAREN:
    case TOKEN_LBRACKET:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_NOT:
    case TOKEN_IF: return true;
    default: return token_is_name(kind);
    }
}

bool token_starts_statement(TokenKind kind) {
    switch (kind) {
    case TOKEN_LET:
    case TOKEN_VAR:
    case TOKEN_STAGE:
    case TOKEN_FN:
    case TOKEN_STENCIL:
    case TOKEN_FORALL:
    case TOKEN_SWEEP:
    case TOKEN_REPEAT:
    case TOKEN_BREAK:
    case TOKEN_IF:
    case TOKEN_REQUIRE:
    case TOKEN_SEMICOLON: return true;
    default: return token_is_name(kind);
    }
}

bool token_starts_declaration(TokenKind kind) {
    switch (kind) {
    case TOKEN_GRID:
    case TOKEN_SET:
    case TOKEN_MAP:
    case TOKEN_SPARSE:
    case TOKEN_CONST:
    case TOKEN_FN:
    case TOKEN_STENCIL:
    case TOKEN_KERNEL:
    case TOKEN_USE:
    case TOKEN_SEMICOLON: return true;
    default: return false;
    }
}

TokenKind token_closer(TokenKind kind) {
    switch (kind) {
    case TOKEN_LPAREN: return TOKEN_RPAREN;
    case TOKEN_LBRACKET: return TOKEN_RBRACKET;
    case TOKEN_LBRACE: return TOKEN_RBRACE;
    default: return TOKEN_STN_UNDEF;
    }
}

// The grammar asks for a token only once it has accepted the one before.
static void accept_token(Parser *parser) {
    Token token = parser->previous = parser->token;
    if (token.kind == TOKEN_FLOOR_DIV)
        parser->floor_division = token;
    else if (token_closer(token.kind) != TOKEN_STN_UNDEF)
        PUSH(parser->arena, parser->open_brackets, token);
    else if (parser->open_brackets.count > 0 &&
             token.kind == token_closer(LAST(parser->open_brackets).kind))
        parser->open_brackets.count--;
}

TokenKind stn_lex(STN_STYPE *value, Span *span, Parser *parser) {
    (void)value;
    if (!parser->replay) {
        accept_token(parser);
        parser->token = lexer_next(&parser->lexer);
    }
    parser->replay = false;
    *span = parser->token.span;
    return parser->token.kind;
}

// Nothing marks the end of a statement, so recovery trusts the layout, which the grammar ignores:
// the next construct starts a line, and is indented no further than the broken one.
static bool starts_line_within(Token token, int column) {
    return token.starts_line && span_column(token.span) <= column;
}

static bool resumes_statements(Token token, int column) {
    if (token.kind == TOKEN_RBRACE || token.kind == TOKEN_SEMICOLON)
        return true;
    return (token_starts_statement(token.kind) || token.kind == TOKEN_RETURN) &&
           starts_line_within(token, column);
}

static bool resumes_declarations(Token token, int column) {
    return token_starts_declaration(token.kind) && starts_line_within(token, column);
}

// Passes over tokens, and over blocks as a whole, until one at which the grammar can go on.
static bool skip_until(Parser *parser, bool (*resumes)(Token, int), Span broken) {
    int column = span_column(broken);
    if (parser->token.kind == TOKEN_FLOOR_DIV)
        lexer_skip_line(&parser->lexer);
    for (int blocks = 0; parser->token.kind != TOKEN_END;) {
        Token token = parser->token;
        if (blocks == 0 && token.span.offset > parser->resumed_at && resumes(token, column)) {
            parser->resumed_at = token.span.offset;
            parser->replay = true;
            return true;
        }
        if (token.kind == TOKEN_LBRACE)
            blocks++;
        else if (token.kind == TOKEN_RBRACE && blocks > 0)
            blocks--;
        parser->token = lexer_next(&parser->lexer);
    }
    return false;
}

bool skip_statement(Parser *parser, Span broken) {
    // A declaration in the margin means that a `}` is missing, and all further errors would be
    // that.
    if (resumes_declarations(parser->token, 1) && !token_starts_statement(parser->token.kind))
        return false;
    while (parser->open_brackets.count > 0 && LAST(parser->open_brackets).kind != TOKEN_LBRACE)
        parser->open_brackets.count--;
    return skip_until(parser, resumes_statements, broken);
}

bool skip_declaration(Parser *parser, Span broken) {
    parser->open_brackets.count = 0;
    return skip_until(parser, resumes_declarations, broken);
}
