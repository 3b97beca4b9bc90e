// The values of tokens. Each span must cover a token of the kind in question.
#ifndef STNC_PARSER_LITERALS_H
#define STNC_PARSER_LITERALS_H

#include "lang/ast.h"
#include "lang/diagnostics.h"

// Interned, and in Unicode's composed form (NFC), so names that look alike are the same.
AstName name_value(Span span);
// These two report a number that is out of range.
Number integer_value(Diagnostics *diagnostics, Span span);
Number float_value(Diagnostics *diagnostics, Span span);
// A piece of a string, with its escapes and doubled braces resolved.
const char *text_value(Arena *arena, Span span);

#endif
