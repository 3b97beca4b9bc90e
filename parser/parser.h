// Text -> AST.
#ifndef STNC_PARSER_PARSER_H
#define STNC_PARSER_PARSER_H

#include "lang/ast.h"
#include "lang/diagnostics.h"

// Parses a source and, recursively, the files that it uses. Returns NULL after any error.
AstModule *parse_program(Arena *arena, Diagnostics *diagnostics, const Source *source);

#endif
