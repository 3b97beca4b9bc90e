// Visiting and rewriting expressions, statements and regions.
#ifndef STNC_IR_WALK_H
#define STNC_IR_WALK_H

#include "ir/stage.h"

// The parts of things. A list holds no NULL.
Exprs range_exprs(const Symbol *index);
// Those that the statement holds itself, not those in its blocks.
Exprs stmt_exprs(Arena *arena, const Stmt *stmt);
// Those that the node holds itself, with the extents of what it defines.
Exprs node_exprs(Arena *arena, const Node *node);
Symbols node_definitions(const Node *node);

// Whether the block, outside its expressions, holds a statement of that kind.
bool block_has(Block block, StmtKind kind);

bool loop_is_left_early(const Stmt *loop);
// Appends the statement, or the body of a loop that has lost its last index.
void append_statement(Arena *arena, Block *block, Stmt *stmt);

// Everything inside something, each expression once and after its operands.
typedef struct {
    Arena *arena;
    GHashTable *seen;
    Exprs exprs;
    Block stmts;
    Nodes nodes;
} Contents;

Contents contents_new(Arena *arena);
void contents_add_expr(Contents *contents, Expr *expr);
void contents_add_block(Contents *contents, Block block);
void contents_add_node(Contents *contents, Node *node);
void contents_add_region(Contents *contents, const Region *region);

Contents expr_contents(Expr *expr);
Contents block_contents(Arena *arena, Block block);
Contents node_contents(Arena *arena, Node *node);
Contents region_contents(Arena *arena, const Region *region);
// The symbols that the contents read, in order of first use.
Symbols contents_reads(const Contents *contents);

// Whether its reads and divisions are safe even where the conditions round it do not hold.
bool needs_no_guard(const Contents *contents);

bool expr_mentions(Expr *expr, const Symbol *symbol);

// Into order of creation, in which operands come first.
void exprs_sort(Exprs exprs);

// Adds what is evaluated whenever `expr` is, operands first, leaving out all that is in `skip`.
void add_unconditional(Contents *contents, Expr *expr, GHashTable *skip);

// Copies IR with changes. Indices and private cells are renamed in the copy, so each stays bound in
// one place.
typedef struct Rewriter Rewriter;
struct Rewriter {
    Program *program;
    GHashTable *exprs;    // Expr -> Expr: replacements, and the results so far
    GHashTable *symbols;  // Symbol -> Symbol
    GHashTable *reshapes; // Symbol -> Reshape; made when first needed
    // Both optional. `before` sees an original and may replace it; `after` sees it rebuilt.
    Expr *(*before)(Rewriter *rewriter, Expr *expr);
    Expr *(*after)(Rewriter *rewriter, Expr *expr);
    void *data;
};

// Another cell to read and write in place of one, with an axis less or one more.
typedef struct {
    Symbol *cell;
    int dropped_axis;     // or -1
    Expr *last_subscript; // on the new axis, or NULL
} Reshape;

Rewriter rewriter_new(Program *program);
void rewriter_replace(Rewriter *rewriter, Expr *old, Expr *replacement);
void rewriter_rename(Rewriter *rewriter, Symbol *old, Symbol *replacement);
void rewriter_reshape(Rewriter *rewriter, Symbol *old, Reshape reshape);
Symbol *rewriter_symbol(const Rewriter *rewriter, Symbol *symbol);
// A fresh index or private cell in place of one that is bound in what is being copied.
Symbol *rewriter_rebind(Rewriter *rewriter, Symbol *old);
Expr *rewrite_expr(Rewriter *rewriter, Expr *expr);
Exprs rewrite_exprs(Rewriter *rewriter, Exprs exprs);
Block rewrite_block(Rewriter *rewriter, Block block);
// These two change their argument in place.
void rewrite_node(Rewriter *rewriter, Node *node);
void rewrite_region(Rewriter *rewriter, Region *region);

// Lets a symbol that has lost its definition stand for a value. A field is renamed; a scalar gets a
// new definition, since the extents of fields may name it.
void define_as(Rewriter *renamer, Nodes *nodes, Span span, Symbol *symbol, Expr *value);

// The expression with values in place of the symbols.
Expr *expr_substitute(Expr *expr, Symbols symbols, Expr *const *values);

// Calls `visit` on each region of each kernel, inner ones first.
typedef void RegionVisitor(Kernel *kernel, Region *region, void *data);
void for_each_region(Program *program, RegionVisitor *visit, void *data);

#endif
