// Fuses sweeps and reductions with the stages round them, along an axis that none of them crosses.
// The run then goes slab by slab, each slab passing through all stages while it is in the cache,
// and a field that only the run needs shrinks to one slab for each thread.
#include "passes/independence.h"
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/uses.h"

enum { MAX_STAGES = 16 };

// A field or total of the run.
typedef struct {
    Output output; // with its latest result
    int axis;      // along which it is cut into slabs; -1 for a total
    int writer;    // the last stage that writes it
    bool is_pointwise;
} Member;

typedef struct {
    Passes *passes;
    const Surroundings *where;
    int first, count;
    Symbol *slab;
    LIST(Member) members;
    LIST(Block) parts; // each stage's work in one slab
    bool has_sweep, is_connected;
    Symbols inputs, produced;
} Run;

static Member *member_giving(const Run *run, const Symbol *result) {
    EACH_REF (member, run->members)
        if (member->output.result == result)
            return member;
    return NULL;
}

static bool stays_in_slab(const Expr *read, int axis, const Symbol *slab) {
    return axis >= 0 && read->count > 0 && expr_symbol(read->operands[axis]) == slab &&
           !read_has_rule(read, axis);
}

// The axis on which all accesses to a cell have the index itself, or -1.
static int own_axis(const Contents *contents, const Symbol *cell, const Symbol *index) {
    int axis = separating_axis(contents, cell, index);
    EACH (stmt, contents->stmts)
        if (axis >= 0 && stmt->kind == STMT_WRITE && stmt->cell == cell &&
            expr_symbol(stmt->subscripts.items[axis]) != index)
            return -1;
    return axis;
}

static bool reads_fit(const Run *run, const Contents *contents, const Symbol *index) {
    EACH (read, contents->exprs) {
        const Member *member = read->kind == EXPR_READ ? member_giving(run, read->symbol) : NULL;
        if (member && !stays_in_slab(read, member->axis, index))
            return false;
    }
    return true;
}

// A stage may carry on in an earlier one's cell only if nothing needs what that held.
static bool output_fits(const Run *run, const Node *stage, const Contents *contents, Output output,
                        const Symbol *index) {
    Contents priors = contents_new(run->passes->arena);
    if (output.prior)
        contents_add_expr(&priors, output.prior);
    if (output.cell->rank == 0)
        return !stage->statements.items[0]->ordered && is_total(contents, output.cell) &&
               reads_fit(run, &priors, NULL);
    int axis = own_axis(contents, output.cell, index);
    const Member *earlier = output.prior ? member_giving(run, expr_symbol(output.prior)) : NULL;
    int takers = 0;
    EACH (other, stage->outputs)
        takers += other.prior == output.prior;
    return axis >= 0 &&
           (!earlier ||
            (earlier->axis == axis && takers == 1 &&
             last_use(&run->where->uses, earlier->output.result) <= run->first + run->count &&
             !symbols_contain(contents_reads(contents), earlier->output.result)));
}

static bool index_fits(const Run *run, const Node *stage, const Contents *contents,
                       const Symbol *index) {
    bool fits = range_is_box(index) && !index->table && reads_fit(run, contents, index) &&
                (!run->slab || (index->range.from == run->slab->range.from &&
                                index->range.to == run->slab->range.to));
    EACH (output, stage->outputs) {
        fits = fits && output_fits(run, stage, contents, output, index);
        for (int axis = 0; fits && axis < output.cell->rank; axis++)
            EACH (member, run->members)
                fits &= !expr_mentions(output.cell->extents[axis], member.output.result);
    }
    return fits;
}

static void add_part(Run *run, const Node *stage, const PerfectNest *loops,
                     const Contents *contents, Symbol *index) {
    Arena *arena = run->passes->arena;
    run->slab = run->slab ? run->slab : index_new(index->name, index->range.from, index->range.to);
    Rewriter rewriter = rewriter_new(run->passes->program);
    rewriter_replace(&rewriter, expr_of(index), expr_of(run->slab));
    Symbols reads = contents_reads(contents);
    EACH (symbol, reads) {
        const Member *member = member_giving(run, symbol);
        run->is_connected |= member || (symbol->rank > 0 && symbols_contain(run->inputs, symbol));
        if (member)
            rewriter_rename(&rewriter, symbol, member->output.cell);
        symbols_add(&run->inputs, symbol);
    }
    Pointwise view;
    bool is_pointwise = as_pointwise(stage, &view) && view.writes.count == 1;
    EACH (output, stage->outputs) {
        Member *earlier = output.prior ? member_giving(run, expr_symbol(output.prior)) : NULL;
        Member member = {output, own_axis(contents, output.cell, index), run->count, is_pointwise};
        symbols_add(&run->produced, output.result);
        if (earlier) {
            rewriter_rename(&rewriter, output.cell, earlier->output.cell);
            earlier->output.result = output.result;
            earlier->writer = run->count;
            earlier->is_pointwise = false;
            run->is_connected = true;
        } else {
            PUSH(arena, run->members, member);
        }
    }
    EACH (stmt, contents->stmts)
        run->has_sweep |= stmt->kind == STMT_LOOP && stmt->ordered;
    PUSH(arena, run->parts, rewrite_block(&rewriter, nest_without(loops, index)));
    run->count++;
}

// `position` picks among the first stage's indices; later ones take the first that fits.
static bool extend(Run *run, int position) {
    const Nodes *nodes = &run->where->region->nodes;
    if (run->count == MAX_STAGES || run->first + run->count == nodes->count ||
        nodes->items[run->first + run->count]->chain)
        return false;
    const Node *stage = nodes->items[run->first + run->count];
    PerfectNest loops = perfect_nest(run->passes->arena, stage->statements);
    Contents contents = block_contents(run->passes->arena, stage->statements);
    // On a GPU a thread would take a whole slab.
    bool can_cut = loops.is_plain && loops.indices.count > 0 && !loops.indices.items[0]->table &&
                   (!run->passes->for_device || loops.indices.count == 1);
    for (int i = 0; can_cut && stage->outputs.count > 0 && i < loops.indices.count; i++) {
        if ((run->count > 0 || i == position) &&
            index_fits(run, stage, &contents, loops.indices.items[i])) {
            add_part(run, stage, &loops, &contents, loops.indices.items[i]);
            return true;
        }
    }
    return false;
}

static Run run_of(Passes *passes, const Surroundings *where, int first, int position, int most) {
    Run run = {passes, where, first};
    while (run.count < most && extend(&run, position))
        continue;
    return run;
}

// A reduction costs a pass of its own, but after it the run only keeps stages from their chain.
static int useful_length(const Run *run) {
    int length = run->has_sweep ? run->count : 0;
    EACH (member, run->members)
        if (member.axis < 0)
            length = MAX(length, member.writer + 1);
    return length;
}

// Whether the first stage only prepares for a later one, or is itself a sweep or a reduction.
static bool starts_well(const Run *run) {
    const Node *first = run->where->region->nodes.items[run->first];
    Pointwise view;
    if (!as_pointwise(first, &view))
        return true;
    for (int i = 1; i < run->count; i++) {
        Contents later =
            node_contents(run->passes->arena, run->where->region->nodes.items[run->first + i]);
        EACH (output, first->outputs)
            if (symbols_contain(contents_reads(&later), output.result))
                return true;
    }
    return false;
}

static Run best_run(Passes *passes, const Surroundings *where, int first) {
    Run best = {0};
    for (int position = 0; position < MAX_RANK; position++) {
        Run longest = run_of(passes, where, first, position, MAX_STAGES);
        Run run = run_of(passes, where, first, position, useful_length(&longest));
        if (run.count > MAX(best.count, 1) && run.is_connected && starts_well(&run))
            best = run;
    }
    return best;
}

static bool is_at_written_point(const Contents *contents, const Expr *read, const Symbol *cell) {
    EACH (stmt, contents->stmts)
        if (stmt->kind == STMT_WRITE && stmt->cell == cell)
            return !read->has_rules &&
                   same_subscripts(read->operands, stmt->subscripts.items, cell->rank);
    return false;
}

static bool can_take_over(const Run *run, const Member *member, const Symbol *input) {
    for (int part = 0; part < run->count; part++) {
        Contents contents = block_contents(run->passes->arena, run->parts.items[part]);
        EACH (read, contents.exprs) {
            if (read->kind != EXPR_READ || read->symbol != input)
                continue;
            bool is_safe = part <= member->writer && stays_in_slab(read, member->axis, run->slab);
            if (!is_safe || (part == member->writer &&
                             !is_at_written_point(&contents, read, member->output.cell)))
                return false;
        }
    }
    EACH (other, run->members)
        if (other.output.prior && expr_symbol(other.output.prior) == input)
            return false;
    return true;
}

// A result takes the place of an input that its slab has finished with.
static void fold_in_place(Run *run, Member *member, Rewriter *rewriter) {
    EACH (input, run->inputs) {
        if (member->output.prior || !member->is_pointwise || input->kind != SYMBOL_VALUE ||
            symbols_contain(run->produced, input) ||
            !may_overwrite(run->where, run->first + run->count - 1, input, member->output.result) ||
            !can_take_over(run, member, input))
            continue;
        member->output.prior = expr_of(input);
        rewriter_rename(rewriter, input, member->output.cell);
    }
}

static Stmt *shrink_to_slab(const Member *member, Rewriter *rewriter, Span span) {
    Symbol *cell = member->output.cell;
    Symbol *slab = symbol_like(cell, SYMBOL_CELL);
    slab->rank--;
    for (int axis = member->axis; axis < MAX_RANK; axis++)
        slab->extents[axis] = axis < slab->rank ? cell->extents[axis + 1] : NULL;
    rewriter_reshape(rewriter, cell, (Reshape){slab, member->axis});
    return NEW(cell->program->arena, Stmt, .kind = STMT_DECLARE, .span = span, .cell = slab,
               .value = slab->rank == 0 ? expr_number(cell->program, cell->type, 0) : NULL);
}

static Node *merge_run(Run *run) {
    Arena *arena = run->passes->arena;
    Node *stage = NEW(arena, Node, NODE_STAGE, run->where->region->nodes.items[run->first]->span);
    Rewriter rewriter = rewriter_new(run->passes->program);
    Block body = {0};
    EACH_REF (member, run->members) {
        if (member->axis >= 0 && !member->output.prior &&
            last_use(&run->where->uses, member->output.result) < run->first + run->count) {
            PUSH(arena, body, shrink_to_slab(member, &rewriter, stage->span));
        } else {
            fold_in_place(run, member, &rewriter);
            PUSH(arena, stage->outputs, member->output);
        }
    }
    remark(run->passes->report, run->where->kernel, stage->span,
           "%d stages run together along `%s`; %s to one slab", run->count, run->slab->name,
           counted(arena, body.count, "field shrinks", "fields shrink"));
    EACH (part, run->parts) {
        Block statements = rewrite_block(&rewriter, part);
        EACH (stmt, statements)
            PUSH(arena, body, stmt);
    }
    stage->statements = loop_over(run->slab, false, stage->span, body);
    return stage;
}

static void fuse_slabs(const Surroundings *where, void *data) {
    Passes *passes = data;
    Nodes nodes = {0};
    for (int at = 0; at < where->region->nodes.count;) {
        Run run = best_run(passes, where, at);
        int kept = run.count > 0 ? 0 : nodes_covered(where->region->nodes.items[at]);
        if (run.count > 0)
            PUSH(passes->arena, nodes, merge_run(&run));
        for (at += run.count; kept > 0; kept--)
            PUSH(passes->arena, nodes, where->region->nodes.items[at++]);
    }
    where->region->nodes = nodes;
}

void pass_slabs(Passes *passes) {
    for_each_open_region(passes->program, fuse_slabs, passes);
}
