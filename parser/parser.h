// Text -> AST.
#ifndef STNC_PARSER_PARSER_H
#define STNC_PARSER_PARSER_H

#include "lang/ast.h"
#include "lang/diagnostics.h"

// Statements and expressions together nest no deeper than this, so a walk of the tree may recurse.
// Each term of a sum and each arm of an `else if` chain is one level.
enum { MAX_AST_DEPTH = 2500 };
// Of statements alone. The passes look through a block once for each that encloses it, and clang
// takes only 256 levels of braces.
enum { MAX_BLOCK_DEPTH = 200 };

// Parses a source and, recursively, the files that it uses. Returns NULL after any error.
AstModule *parse_program(Arena *arena, Diagnostics *diagnostics, const Source *source);

// Parses one source, and leaves each `use` without its module. Returns NULL after any error.
AstModule *parse_file(Arena *arena, Diagnostics *diagnostics, const Source *source);

#endif
