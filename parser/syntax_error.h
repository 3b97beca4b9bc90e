// Puts a syntax error into words: what was expected, what came, and the likely mend.
#ifndef STNC_PARSER_SYNTAX_ERROR_H
#define STNC_PARSER_SYNTAX_ERROR_H

#include "parser/tokens.h"

enum { TOKEN_COUNT = TOKEN_UNARY + 1 };

// For each token that could have come, its name in the grammar; NULL for the others.
typedef struct {
    const char *names[TOKEN_COUNT];
} Expected;

// Reports that the parser's current token does not fit.
void report_syntax_error(Parser *parser, const Expected *expected);

#endif
