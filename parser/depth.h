// Holds a tree to the depths in parser.h. Bison's stack cannot: `a + b + ...` never deepens it.
#ifndef STNC_PARSER_DEPTH_H
#define STNC_PARSER_DEPTH_H

#include "lang/ast.h"
#include "lang/diagnostics.h"

void check_depth(Diagnostics *diagnostics, const AstModule *module);
void report_too_deep(Diagnostics *diagnostics, Span span);

#endif
