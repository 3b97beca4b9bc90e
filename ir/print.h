// The IRs as text, for people.
#ifndef STNC_IR_PRINT_H
#define STNC_IR_PRINT_H

#include "ir/loop.h"

// In the language's own notation, and cut short if it is long.
const char *expr_text(Expr *expr);

typedef struct {
    Arena *arena;
    GString *out;
    int depth;
    bool is_brief;     // for a message: names without numbers, and no shared parts
    GHashTable *named; // the shared subexpressions that have a line of their own
} Printer;

Printer printer_new(Arena *arena, GString *out);
void print_line(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// These return text for a line that is yet to be printed, after printing lines for shared parts.
const char *show_expr(Printer *printer, Expr *expr);
const char *show_exprs(Printer *printer, Exprs exprs);
const char *show_message(Printer *printer, Message message);
const char *show_symbol(const Symbol *symbol);
// With types and shapes.
const char *show_definitions(Printer *printer, Symbols symbols);
const char *show_range(Printer *printer, Symbol *index);
void print_block(Printer *printer, Block block);
void print_signature(Printer *printer, const Kernel *kernel);

void print_kernel(Printer *printer, const Kernel *kernel);
void print_procedure(Printer *printer, const Procedure *procedure);

#endif
