// Text -> tokens. A token is a kind and a place; literals.h reads its value from the text.
#ifndef STNC_PARSER_LEXER_H
#define STNC_PARSER_LEXER_H

#include "lang/diagnostics.h"
#include "parser/grammar.h"

typedef stn_token_kind_t TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    bool starts_line;
    bool is_refused; // it has been reported, and its kind is a guess
} Token;

// A string is a run of tokens: quotes, pieces of text, and holes with code between braces.
typedef enum { MODE_CODE, MODE_STRING, MODE_HOLE } LexerMode;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    const char *start, *cursor; // the ends of the token being read
    LexerMode mode;
    bool at_line_start;
    TokenKind previous; // of the last token given
    GString *doc;       // the `##` lines since the last token, or NULL
    GHashTable *docs;   // a token's offset -> the `##` lines before it
} Lexer;

// The source must be valid UTF-8 with no NUL in it.
Lexer lexer_new(Arena *arena, Diagnostics *diagnostics, const Source *source);

// Reports what is no token. Where the intent is clear, as with `&&`, it gives the token that was
// meant; otherwise TOKEN_STN_error.
Token lexer_next(Lexer *lexer);
void lexer_skip_line(Lexer *lexer);

// The `##` lines before the token at which `span` starts, without their marks, or NULL.
const char *lexer_doc_before(const Lexer *lexer, Span span);

#endif
