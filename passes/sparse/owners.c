// A scatter in which each chunk of the target computes all rows that touch it, and keeps only its
// own part. No two chunks meet, and each element takes its terms in the order of the rows.
#include "passes/independence.h"
#include "passes/sparse/localise.h"
#include "passes/sparse/relations.h"

Block localise_scatter(Localiser *localiser, const Node *stage, Space *map) {
    Program *program = localiser->passes->program;
    const Stmt *loop = stage->statements.items[0];
    Symbol *index = loop->indices.items[0];
    int number = mesh_relation(localiser->mesh, map);
    const Relation *relation = &localiser->mesh->relations.items[number];
    Symbol *chunk =
        index_new("owner", expr_integer(program, 0),
                  expr_of(inspection(localiser, STN_CHUNKS, relation->to, 0)->results.items[1]));
    Expr *next = expr_offset(expr_of(chunk), 1);
    Symbol *listed =
        index_new("listed", table_read(localiser, STN_SHARES, number, 0, expr_of(chunk)),
                  table_read(localiser, STN_SHARES, number, 0, next));
    chunk->table =
        NEW(program->arena, Table, localiser->mesh, STN_OWNED, number, .work = index->range.to);
    localiser->mesh->has_scatter = true;
    rewriter_replace(&localiser->rewriter, expr_of(index),
                     user_number(localiser, relation->from,
                                 table_read(localiser, STN_OWNED, number, 0, expr_of(listed))));
    Ownership ownership = {
        stage,
        index,
        block_contents(program->arena, stage->statements),
        expr_read(map->entries, (Expr *[]){expr_of(index), expr_integer(program, 0)}, NULL),
        table_read(localiser, STN_CHUNKS, relation->to, 0, expr_of(chunk)),
        table_read(localiser, STN_CHUNKS, relation->to, 0, next)};
    localiser->ownership = &ownership;
    Block body = localise_loop(localiser, loop, 1);
    localiser->ownership = NULL;
    remark(localiser->passes->report, localiser->kernel, stage->span,
           "each chunk of `%s` computes the rows of `%s` that touch it",
           localiser->mesh->sets.items[relation->to]->name, map->name);
    return loop_over(chunk, false, loop->span, loop_over(listed, true, loop->span, body));
}

static bool writes_output(const Ownership *ownership, const Stmt *stmt) {
    EACH (output, ownership->stage->outputs)
        if (stmt->kind == STMT_WRITE && stmt->cell == output.cell)
            return true;
    return false;
}

static Expr *is_owned(Localiser *localiser, const Stmt *write) {
    const Ownership *ownership = localiser->ownership;
    bool is_private = separating_axis(&ownership->contents, write->cell, ownership->index) >= 0;
    Expr *entry =
        is_private ? NULL : scattered_through(&ownership->contents, write, ownership->index);
    entry = entry ? entry : ownership->first_entry;
    Expr *element =
        element_named(localiser, mesh_set(localiser->mesh, expr_of(entry->symbol->set)), entry);
    return expr_binary(OP_AND, expr_binary(OP_GE, element, ownership->from),
                       expr_binary(OP_LT, element, ownership->to));
}

// All values come first, so that the two ends of an edge share their flux.
int append_owned_writes(Localiser *localiser, Block block, int first, Block *out) {
    Arena *arena = localiser->passes->arena;
    const Ownership *ownership = localiser->ownership;
    int end = first;
    while (end < block.count && writes_output(ownership, block.items[end]))
        end++;
    localiser->ownership = NULL;
    Block writes = localise_block(localiser, (Block){block.items + first, end - first});
    localiser->ownership = ownership;
    EACH (write, writes) {
        Symbol *term = symbol_new(write->cell->program, SYMBOL_CELL, "term", write->value->type);
        PUSH(arena, *out,
             NEW(arena, Stmt, .kind = STMT_DECLARE, .span = write->span, .cell = term,
                 .value = write->value));
        write->value = expr_of(term);
    }
    for (int i = 0; i < writes.count; i++) {
        Expr *owned = is_owned(localiser, block.items[first + i]);
        if (LAST(*out)->kind != STMT_IF || LAST(*out)->value != owned)
            PUSH(arena, *out,
                 NEW(arena, Stmt, .kind = STMT_IF, .span = writes.items[i]->span, .value = owned));
        PUSH(arena, LAST(*out)->body, writes.items[i]);
    }
    return end - first;
}
