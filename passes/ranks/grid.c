// Narrows a nest's loops to a rank's block, fences its other writes, and finds what it needs.
#include "passes/independence.h"
#include "passes/ranks/needs.h"
#include "passes/ranks/shares.h"

static bool is_far(const Spans *spans, const Expr *read) {
    EACH (far, spans->far_reads)
        if (far == read)
            return true;
    return false;
}

typedef struct {
    const Spans *spans;
    Share *share;
} Copying;

// `fold` lets a stage write over its input where it reads only what it leaves unchanged. Such reads
// go to a copy, which other ranks can help to fill.
static Expr *read_copy(Rewriter *rewriter, Expr *read) {
    const Copying *copying = rewriter->data;
    if (read->kind != EXPR_READ || read->symbol->kind != SYMBOL_CELL ||
        !is_far(copying->spans, read))
        return NULL;
    Expr copy = *read;
    EACH (operand, copying->share->operands)
        copy.symbol = operand.field == read->symbol ? operand.name : copy.symbol;
    if (copy.symbol == read->symbol) {
        copy.symbol = symbol_like(read->symbol, SYMBOL_VALUE);
        PUSH(rewriter->program->arena, copying->share->operands,
             (Operand){copy.symbol, read->symbol, ROLE_COPIED});
    }
    return expr_rebuild(&copy, rewrite_exprs(rewriter, (Exprs){read->operands, read->count}).items);
}

static void rewrite_work(Work *work, Rewriter *rewriter) {
    *work = work_new(work->program, rewrite_block(rewriter, work->statements), work->cells);
}

static Expr *divide_up(Expr *value, Expr *divisor) {
    return expr_binary(OP_FLOOR_DIV, expr_offset(expr_binary(OP_ADD, value, divisor), -1), divisor);
}

// The least value of the index at which the anchor's place reaches the bound.
static Expr *first_reaching(Anchor anchor, Symbol *bound) {
    Program *program = bound->program;
    int64_t factor = 0;
    leading_index(anchor.place.subscript, &factor);
    Expr *zero = expr_integer(program, 0);
    Expr *offset = expr_substitute(anchor.place.subscript, (Symbols){&anchor.index, 1}, &zero);
    return divide_up(expr_binary(OP_SUB, expr_of(bound), offset), expr_integer(program, factor));
}

static void narrow_loop(Anchor anchor, const Stretch *span) {
    Range *range = &anchor.index->range;
    Expr *from = expr_binary(OP_MAX, range->from, first_reaching(anchor, span->from));
    Expr *skipped = divide_up(expr_binary(OP_SUB, from, range->from), range->step);
    range->from = expr_equals(range->step, 1)
                      ? from
                      : expr_binary(OP_ADD, range->from, expr_binary(OP_MUL, skipped, range->step));
    range->to = expr_binary(OP_MIN, range->to, first_reaching(anchor, span->to));
}

// Whether the write is this rank's, along the dimensions that no loop is narrowed for.
static Expr *is_own_write(const Work *work, const Spans *spans, Share *share, const Stmt *write) {
    Expr *is_own = expr_bool(write->cell->program, true);
    for (int axis = write->cell->rank - 1; axis >= 0; axis--) {
        if (!write->cell->cut[axis] || is_spanned(spans, write->cell->cut[axis] - 1))
            continue;
        Place place = place_of(work, write->cell, axis, write->subscripts.items[axis]);
        const Stretch *fence = stretch_of(share, place.axis, false);
        Expr *is_inside =
            expr_binary(OP_AND, expr_binary(OP_GE, place.subscript, expr_of(fence->from)),
                        expr_binary(OP_LT, place.subscript, expr_of(fence->to)));
        is_own = expr_binary(OP_AND, is_inside, is_own);
    }
    return is_own;
}

static void fence_writes(const Work *work, const Spans *spans, Share *share, Block block) {
    EACH_REF (slot, block) {
        Stmt *stmt = *slot;
        fence_writes(work, spans, share, stmt->body);
        fence_writes(work, spans, share, stmt->otherwise);
        Expr *is_own = stmt->kind == STMT_WRITE ? is_own_write(work, spans, share, stmt) : NULL;
        if (!is_own || expr_equals(is_own, true))
            continue;
        *slot = NEW(work->arena, Stmt, .kind = STMT_IF, .span = stmt->span, .value = is_own);
        PUSH(work->arena, (*slot)->body, stmt);
    }
}

static Expr *read_on_past_period(Rewriter *rewriter, Expr *read) {
    if (!read->has_rules)
        return NULL;
    Boundary boundary = read_boundary(read);
    for (int axis = 0; axis < read->symbol->rank; axis++) {
        for (End *end = boundary.ends[axis]; end < boundary.ends[axis] + 2; end++) {
            end->fill = rewrite_expr(rewriter, end->fill);
            if (end->rule == RULE_PERIODIC && reads_past_period(read, axis))
                end->rule = RULE_NONE;
        }
    }
    Exprs indices = rewrite_exprs(rewriter, (Exprs){read->operands, read->symbol->rank});
    return expr_read(rewriter_symbol(rewriter, read->symbol), indices.items, &boundary);
}

static void list_operands(const Work *work, const Spans *spans, Share *share) {
    Symbols fields = contents_reads(&work->contents);
    Symbols written = outer_cells(&work->contents);
    EACH (cell, written) {
        if (field_is_cut(cell))
            operand_of(share, cell);
        else if (spans->spanned.count > 0)
            add_combined(work, share, cell);
    }
    EACH (field, fields)
        if (field_is_cut(field))
            operand_of(share, field);
    EACH (read, spans->far_reads)
        if (operand_of(share, read->symbol)->role == ROLE_HELD)
            operand_of(share, read->symbol)->role = ROLE_FETCHED;
}

void share_grid(Work *work, Share *share, bool lists_points) {
    Program *program = work->program;
    Spans spans = find_spans(work);
    Rewriter copier = rewriter_new(program);
    copier.before = read_copy;
    copier.data = &(Copying){&spans, share};
    rewrite_work(work, &copier);

    spans = find_spans(work);
    list_operands(work, &spans, share);
    EACH (axis, spans.spanned)
        stretch_of(share, axis, true);
    EACH (anchor, spans.anchors)
        narrow_loop(anchor, stretch_of(share, anchor.place.axis, true));
    fence_writes(work, &spans, share, work->statements);
    if (share->operands.count > 0)
        share->needs = survey_needs(work, &spans, share, lists_points);

    Rewriter unwrapper = rewriter_new(program);
    unwrapper.before = read_on_past_period;
    rewrite_work(work, &unwrapper);
}
