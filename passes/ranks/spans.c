#include "passes/ranks/spans.h"

#include "ir/linear.h"
#include "passes/independence.h"

// Beyond this an offset could wrap when a bound is moved by it.
#define MAX_OFFSET (INT64_C(1) << 56)

bool is_spanned(const Spans *spans, int dimension) {
    EACH (axis, spans->spanned)
        if (axis.dimension == dimension)
            return true;
    return false;
}

// Returns whether the field has an axis along the dimension.
static bool place_along(const Work *work, Access access, int dimension, Place *place) {
    for (int axis = 0; axis < access.field->rank; axis++) {
        if (access.field->cut[axis] == dimension + 1) {
            *place = place_of(work, access.field, axis, access.subscripts[axis]);
            return true;
        }
    }
    return false;
}

static bool same_place(Place a, Place b) {
    return a.subscript == b.subscript && same_axis(a.axis, b.axis);
}

static bool rises_with(Expr *subscript, const Symbol *index) {
    int64_t factor = 0;
    if (leading_index(subscript, &factor) != index || factor <= 0)
        return false;
    Contents contents = expr_contents(subscript);
    return subscript->least > -MAX_OFFSET && subscript->most < MAX_OFFSET &&
           !subscript->reads_field && !subscript->can_fail && needs_no_guard(&contents);
}

// Totals, and fields that are whole on each rank, are combined afterwards.
static bool is_combined(const Work *work, const Symbol *cell) {
    int totals = 0;
    EACH (other, work->cells)
        totals += other->rank == 0;
    return !field_is_cut(cell) && is_accumulated(work, cell) &&
           (cell->rank > 0 || totals <= MAX_TOTALS);
}

static bool writes_stay_at(const Work *work, const Contents *body, Place anchor) {
    EACH (write, body->stmts) {
        if (write->kind != STMT_WRITE || !symbols_contain(work->cells, write->cell))
            continue;
        Place place;
        if (place_along(work, (Access){write->cell, write->subscripts.items}, anchor.axis.dimension,
                        &place)
                ? !same_place(place, anchor)
                : !is_combined(work, write->cell))
            return false;
    }
    return true;
}

static bool find_anchor(const Work *work, const Stmt *loop, int dimension, Anchor *anchor) {
    if (!iterations_stand_alone(work, loop))
        return false;
    Contents body = block_contents(work->arena, loop->body);
    Accesses accesses = accesses_in(work, &body);
    EACH (index, loop->indices) {
        const Range *range = &index->range;
        if (range->space || !expr_is_constant(range->step) || range->from->least < -MAX_OFFSET)
            continue;
        EACH (access, accesses) {
            Place place;
            if (place_along(work, access, dimension, &place) &&
                rises_with(place.subscript, index)) {
                *anchor = (Anchor){loop, index, place};
                if (writes_stay_at(work, &body, place))
                    return true;
                break;
            }
        }
    }
    return false;
}

// Adds anchors until every write lies in a loop that has one. Returns false if that cannot be.
static bool cover(const Work *work, Spans *spans, Block block, int dimension) {
    EACH (stmt, block) {
        Anchor anchor;
        if (!writes_outer_cell(work, (Block){&stmt, 1}))
            continue;
        if (stmt->kind == STMT_LOOP && find_anchor(work, stmt, dimension, &anchor))
            PUSH(work->arena, spans->anchors, anchor);
        else if (stmt->kind == STMT_WRITE || !cover(work, spans, stmt->body, dimension) ||
                 !cover(work, spans, stmt->otherwise, dimension))
            return false;
    }
    return true;
}

static void span_dimension(const Work *work, Spans *spans, int dimension) {
    int first = spans->anchors.count;
    bool fits = spans->spanned.count < MAX_RANK &&
                cover(work, spans, work->statements, dimension) && spans->anchors.count > first;
    for (int i = first; fits && i < spans->anchors.count; i++)
        fits =
            same_axis(spans->anchors.items[i].place.axis, spans->anchors.items[first].place.axis);
    if (fits)
        PUSH(work->arena, spans->spanned, spans->anchors.items[first].place.axis);
    else
        spans->anchors.count = first;
}

// The loops round a statement, innermost first.
typedef struct Enclosure {
    const Stmt *loop;
    const struct Enclosure *outer;
} Enclosure;

typedef struct {
    const Work *work;
    Spans *spans;
    const Stmt *stmt;
    const Enclosure *loops;
    bool is_fenced; // it is evaluated only where the statement's write is this rank's
} Locus;

static bool is_own_place(const Locus *locus, Place place) {
    for (const Enclosure *around = locus->loops; around; around = around->outer)
        EACH (anchor, locus->spans->anchors)
            if (anchor.loop == around->loop && same_place(anchor.place, place))
                return true;
    Place written;
    return locus->is_fenced &&
           place_along(locus->work, (Access){locus->stmt->cell, locus->stmt->subscripts.items},
                       place.axis.dimension, &written) &&
           same_place(written, place);
}

static bool is_anchor(const Spans *spans, const Symbol *index, int dimension) {
    EACH (anchor, spans->anchors)
        if (anchor.index == index && anchor.place.axis.dimension == dimension)
            return true;
    return false;
}

static bool is_swept(const Work *work, const Symbol *index) {
    EACH (stmt, work->contents.stmts)
        if (stmt->ordered && symbols_contain(stmt->indices, index))
            return true;
    return false;
}

static void object(const Locus *locus, Access access, int axis, const char *format) {
    if (!locus->spans->objection.field)
        locus->spans->objection =
            (Objection){access.field, axis, locus->stmt->span,
                        arena_printf(locus->work->arena, format, axis, access.field->name)};
}

static void check_access(const Locus *locus, Access access) {
    Spans *spans = locus->spans;
    bool is_far = false;
    for (int axis = 0; axis < access.field->rank; axis++) {
        if (!access.field->cut[axis])
            continue;
        Place place = place_of(locus->work, access.field, axis, access.subscripts[axis]);
        bool folds = access.read &&
                     MAX(access.read->rules[axis][0], access.read->rules[axis][1]) >= RULE_PERIODIC;
        if (!folds && is_own_place(locus, place))
            continue;
        is_far = true;
        if (access.read && access.field->kind == SYMBOL_CELL)
            object(locus, access, axis, "along axis %d of `%s`, each point waits for others");
        Symbol *index = leading_index(place.subscript, &(int64_t){0});
        if (!index || is_short_loop(index) || is_anchor(spans, index, place.axis.dimension))
            continue;
        if (is_swept(locus->work, index))
            object(locus, access, axis, "a sweep runs along axis %d of `%s`");
        PUSH(locus->work->arena, spans->gathered, place.axis.dimension);
    }
    if (is_far && access.read)
        PUSH(locus->work->arena, spans->far_reads, access.read);
}

static void check_reads(Locus locus, Expr *expr, bool is_fenced) {
    Contents contents = expr_contents(expr);
    Accesses accesses = accesses_in(locus.work, &contents);
    locus.is_fenced = is_fenced;
    EACH (access, accesses)
        check_access(&locus, access);
    EACH (whole, contents.exprs) {
        for (int axis = 0; expr_is_field(whole) && axis < whole->symbol->rank; axis++) {
            if (!whole->symbol->cut[axis])
                continue;
            if (whole->symbol->kind == SYMBOL_CELL)
                object(&locus, (Access){whole->symbol}, axis, "all of axis %d of `%s` is copied");
            PUSH(locus.work->arena, locus.spans->far_reads, whole);
        }
    }
}

static void check_block(Locus locus, Block block) {
    EACH (stmt, block) {
        locus.stmt = stmt;
        Exprs exprs = stmt_exprs(locus.work->arena, stmt);
        bool writes = stmt->kind == STMT_WRITE && field_is_cut(stmt->cell);
        for (int i = 0; i < exprs.count; i++) // a write's value comes last
            check_reads(locus, exprs.items[i], writes && i == exprs.count - 1);
        if (writes)
            check_access(&locus, (Access){stmt->cell, stmt->subscripts.items});
        const Enclosure inside = {stmt, locus.loops};
        check_block((Locus){locus.work, locus.spans, .loops = &inside}, stmt->body);
        check_block(locus, stmt->otherwise);
    }
}

Spans find_spans(const Work *work) {
    Spans spans = {0};
    Accesses accesses = accesses_in(work, &work->contents);
    bool *is_tried =
        NEW_ARRAY(work->arena, bool, work->program->distribution->dimensions.count + 1);
    is_tried[0] = true;
    EACH (access, accesses) {
        for (int axis = 0; axis < access.field->rank; axis++) {
            if (!is_tried[access.field->cut[axis]])
                span_dimension(work, &spans, access.field->cut[axis] - 1);
            is_tried[access.field->cut[axis]] = true;
        }
    }
    check_block((Locus){work, &spans}, work->statements);
    return spans;
}
