// Holds a tree to MAX_AST_DEPTH. Bison's own stack cannot: `a + b + c + ...` never deepens it.
#ifndef STNC_PARSER_DEPTH_H
#define STNC_PARSER_DEPTH_H

#include "lang/ast.h"
#include "lang/diagnostics.h"

void check_depth(Diagnostics *diagnostics, const AstModule *module);
void report_too_deep(Diagnostics *diagnostics, Span span);

#endif
