// The stream of tokens that the grammar reads, and where it goes on after a syntax error.
#ifndef STNC_PARSER_TOKENS_H
#define STNC_PARSER_TOKENS_H

#include "parser/lexer.h"

struct Parser {
    Arena *arena;
    Diagnostics *diagnostics;
    Lexer lexer;
    AstModule *module;
    Token token, previous;     // the last two that the grammar was given
    Token floor_division;      // the latest `//`, which may have been meant as a comment
    LIST(Token) open_brackets; // before `token`, outermost first
    bool replay;               // give `token` once more
    int resumed_at;            // the offset at which the latest recovery ended, or -1
};

// Bison's yylex.
TokenKind stn_lex(STN_STYPE *value, Span *span, Parser *parser);

bool token_is_keyword(TokenKind kind);
bool token_is_name(TokenKind kind);
bool token_is_operator(TokenKind kind);
bool token_starts_expression(TokenKind kind);
bool token_starts_statement(TokenKind kind);
bool token_starts_declaration(TokenKind kind);
// The bracket that closes this one, or TOKEN_STN_UNDEF if it opens none.
TokenKind token_closer(TokenKind kind);

// These pass over the rest of the construct that starts at `broken`. They return false if nothing
// is left that is worth parsing.
bool skip_statement(Parser *parser, Span broken);
bool skip_declaration(Parser *parser, Span broken);

#endif
