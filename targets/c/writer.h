// The C text of one function, and the names that symbols have in it.
#ifndef STNC_TARGETS_C_WRITER_H
#define STNC_TARGETS_C_WRITER_H

#include "ir/loop.h"

typedef struct Writer Writer;

// What the functions of one module share.
typedef struct {
    Arena *arena;
    GString *text; // the finished functions
    void (*print_nest)(Writer *caller, const Action *action);
    void (*print_chain)(Writer *caller, const Action *action);
    int functions, private_slots;
    Symbols read_by_column; // the points of each such space, in the kernel that is being printed
    // For a GPU only.
    GHashTable *results; // see results.h
    Writer *reporter;    // see failure.h
    int failure_sites;
} Unit;

typedef struct OpenJournal {
    Journal of;
    const char *name;
    const struct OpenJournal *outer;
} OpenJournal;

struct Writer {
    Unit *unit;
    Arena *arena;
    GString *out;
    int depth, temporaries;
    // A kernel's own function holds its fields as stn_field; others get a pointer and strides.
    bool holds_fields;
    GHashTable *known; // Expr -> the C name or literal that has its value here
    Exprs remembered;  // the keys of `known`, innermost scope last
    const OpenJournal *journals;
    GHashTable *labels; // a loop's first index -> the label after it
    bool has_queue;     // see mesh.h
    const Nest *nest;   // whose function this is, on a CPU
    bool on_device;
    const Launch *launch;  // of a GPU's nest
    Symbols guarded_cells; // that such a nest does not store to while `only_counts`
};

Writer writer_new(Unit *unit);
// Appends the function to the unit's text.
void writer_finish(Writer *writer);

void line(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A line that ends in `{`. Returns the mark that closing takes.
int open_scope(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void close_scope(Writer *writer, int mark);
// `};`
void close_definition(Writer *writer, int mark);
// `} else {`
void open_else(Writer *writer, int mark);
// A comment that quotes the start of a piece of the program.
void cite(Writer *writer, Span span);
// Returns from the function unless the call, which gives a status, succeeds.
void try_call(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *text(Writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *quoted(Writer *writer, const char *string);
const char *fresh_name(Writer *writer, const char *stem);
// The user's name, with a number that keeps it from all keywords, macros and other names.
const char *name_of(const Symbol *symbol);
const char *c_type(Type type);
// STN_F32, ...
const char *type_constant(Type type);
// An initialiser for a stn_scalar.
const char *scalar_initialiser(Writer *writer, Type type, const char *value);

void remember(Writer *writer, Expr *expr, const char *name);
// After a write to `cell`; or to any cell, if it is NULL.
void forget_reads_of(Writer *writer, const Symbol *cell);
// Before a loop with this body.
void forget_what_changes(Writer *writer, Block body);

#endif
