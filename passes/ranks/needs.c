#include "passes/ranks/needs.h"

#include "ir/linear.h"
#include "passes/ranks/intervals.h"

// Two boxes this near are one, with the gap between them.
enum { MAX_GAP = 16 };

// A need before the rules are applied.
typedef struct {
    Need need; // `to` is still the last index
    Rule rules[MAX_RANK];
    bool goes_on[MAX_RANK]; // past a periodic end
} Sighting;

typedef struct {
    const Work *work;
    const Spans *spans;
    const Share *share;
    bool lists_points;
    GHashTable *seen; // Scope -> the expressions that were walked in it
    LIST(Sighting) sightings;
} Survey;

bool reads_past_period(const Expr *read, int axis) {
    const uint8_t *rules = read->rules[axis];
    Expr *subscript = read->operands[axis];
    Symbol *index = leading_index(subscript, &(int64_t){0});
    int64_t offset = 0;
    return read->symbol->cut[axis] && MAX(rules[0], rules[1]) == RULE_PERIODIC && index &&
           range_is_fixed(index) && constant_difference(subscript, expr_of(index), &offset) &&
           expr_is_bounded(subscript);
}

Need whole_need(const Share *share, int operand) {
    const Symbol *field = share->operands.items[operand].name;
    Need need = {operand, .condition = expr_bool(field->program, true)};
    for (int axis = 0; axis < field->rank; axis++) {
        need.from[axis] = expr_integer(field->program, 0);
        need.to[axis] = field->extents[axis];
    }
    return need;
}

static bool is_listed(const Survey *survey, const Scope *scope, Expr *subscript) {
    if (!survey->lists_points || !scope->is_exact || !subscript->reads_field ||
        subscript->has_block || expr_reads_cell(subscript))
        return false;
    Contents contents = expr_contents(subscript);
    Symbols reads = contents_reads(&contents);
    EACH (field, reads)
        if (field_is_cut(field))
            return false;
    EACH (anchor, survey->spans->anchors)
        if (symbols_contain(subscript->varying, anchor.index))
            return false;
    return true;
}

static void sight_axis(const Survey *survey, const Scope *scope, Expr *read, int axis,
                       Sighting *sighting) {
    const Symbol *field = read->symbol;
    Need *need = &sighting->need;
    Place place = place_of(survey->work, field, axis, read->operands[axis]);
    Rule low = read->rules[axis][0];
    Rule high = read->rules[axis][1];
    bool mixes = MAX(low, high) > RULE_PERIODIC && (low == RULE_PERIODIC || high == RULE_PERIODIC);
    bool lists = !place.axis.space && is_listed(survey, scope, place.subscript);
    if (mixes || (!field->cut[axis] && !lists && !expr_is_closed(place.subscript)))
        return;
    Interval interval =
        lists ? (Interval){place.subscript, place.subscript} : interval_of(scope, place.subscript);
    for (int i = 0; lists && i < place.subscript->varying.count; i++)
        symbols_add(&need->indices, place.subscript->varying.items[i]);
    need->from[axis] = interval.low;
    need->to[axis] = interval.high;
    need->in_rows[axis] = points_space(field->extents[axis]) && !place.axis.space;
    sighting->rules[axis] = MAX(low, high) == RULE_CONSTANT ? RULE_NONE : MAX(low, high);
    sighting->goes_on[axis] = reads_past_period(read, axis);
}

// Widens `old` to hold `new` if the two differ along one axis at most, and little.
static bool absorb(Sighting *old, const Sighting *new, int rank) {
    Need *a = &old->need;
    const Need *b = &new->need;
    Sighting both = *old;
    int differing = 0;
    if (a->operand != b->operand || a->condition != b->condition || a->indices.count > 0 ||
        b->indices.count > 0)
        return false;
    for (int axis = 0; axis < rank; axis++) {
        int64_t before = 0;
        int64_t after = 0;
        Rule first = old->rules[axis];
        Rule second = new->rules[axis];
        if (!constant_difference(b->from[axis], a->from[axis], &before) ||
            !constant_difference(b->to[axis], a->to[axis], &after) || ABS(before) > MAX_GAP ||
            ABS(after) > MAX_GAP || a->in_rows[axis] != b->in_rows[axis] ||
            (first && second && (first != second || old->goes_on[axis] != new->goes_on[axis])) ||
            (!expr_is_bounded(a->from[axis]) && (before || after)))
            return false;
        differing += before != 0 || after != 0;
        both.need.from[axis] = before < 0 ? b->from[axis] : a->from[axis];
        both.need.to[axis] = after > 0 ? b->to[axis] : a->to[axis];
        both.rules[axis] = MAX(first, second);
        both.goes_on[axis] |= new->goes_on[axis];
    }
    if (differing <= 1)
        *old = both;
    return differing <= 1;
}

static void add_sighting(Survey *survey, Sighting sighting, int rank) {
    for (int i = 0; i < survey->sightings.count; i++) {
        if (absorb(&sighting, &survey->sightings.items[i], rank)) {
            REMOVE_AT(survey->sightings, i);
            i = -1;
        }
    }
    PUSH(survey->work->arena, survey->sightings, sighting);
}

static void sight(Survey *survey, const Scope *scope, Expr *read) {
    const Share *share = survey->share;
    for (int i = 0; i < share->operands.count; i++) {
        Operand operand = share->operands.items[i];
        if (operand.name != read->symbol ||
            (operand.role != ROLE_FETCHED && operand.role != ROLE_COPIED))
            continue;
        Sighting sighting = {whole_need(share, i)};
        sighting.need.condition = scope->condition;
        for (int axis = 0; axis < operand.name->rank; axis++) {
            sighting.need.to[axis] = expr_offset(sighting.need.to[axis], -1);
            if (read->count > 0)
                sight_axis(survey, scope, read, axis, &sighting);
        }
        add_sighting(survey, sighting, operand.name->rank);
    }
}

// What was walked in a wider scope has had all its needs noted.
static bool is_first_visit(Survey *survey, const Scope *scope, Expr *expr) {
    for (const Scope *around = scope; around; around = around->outer) {
        GHashTable *walked = g_hash_table_lookup(survey->seen, around);
        if (walked && g_hash_table_contains(walked, expr))
            return false;
    }
    if (!g_hash_table_contains(survey->seen, scope))
        g_hash_table_insert(survey->seen, (void *)scope, arena_map(survey->work->arena));
    return g_hash_table_add(g_hash_table_lookup(survey->seen, scope), expr);
}

static const Scope *walk_block(Survey *survey, const Scope *scope, Block block);

static void walk_expr(Survey *survey, const Scope *scope, Expr *expr) {
    bool may_read = expr->reads_field || expr->has_block || expr_is_field(expr);
    if (!may_read || !is_first_visit(survey, scope, expr))
        return;
    scope = walk_block(survey, scope, expr->body);
    for (int i = 0; i < expr->count; i++) {
        Expr *operand = expr->operands[i];
        if (!operand->reads_field && !operand->has_block)
            continue;
        if (expr->kind == EXPR_SELECT && i > 0)
            walk_expr(survey, scope_assuming(scope, expr->operands[0], i == 1), operand);
        else
            walk_expr(survey, expr->has_rules ? scope_unsure(scope) : scope, operand);
    }
    if (expr->kind == EXPR_READ)
        sight(survey, scope, expr);
}

static bool keeps_first_value(const Work *work, const Stmt *declaration) {
    EACH (stmt, work->contents.stmts)
        if (stmt->kind == STMT_WRITE && stmt->cell == declaration->cell)
            return false;
    return declaration->cell->rank == 0 && declaration->cell->type == TYPE_I64;
}

static void walk_loop(Survey *survey, const Scope *scope, const Stmt *loop) {
    EACH (index, loop->indices) {
        Exprs range = range_exprs(index);
        EACH (bound, range)
            walk_expr(survey, index->range.guard ? scope_unsure(scope) : scope, bound);
        scope = scope_of_loop(scope, index);
    }
    walk_block(survey, block_has(loop->body, STMT_BREAK) ? scope_unsure(scope) : scope, loop->body);
}

// Returns the scope after the block.
static const Scope *walk_block(Survey *survey, const Scope *scope, Block block) {
    EACH (stmt, block) {
        if (stmt->kind == STMT_LOOP) {
            walk_loop(survey, scope, stmt);
        } else {
            Exprs exprs = stmt_exprs(survey->work->arena, stmt);
            EACH (expr, exprs)
                walk_expr(survey, stmt->kind == STMT_REQUIRE ? scope_unsure(scope) : scope, expr);
        }
        if (stmt->kind == STMT_IF) {
            walk_block(survey, scope_assuming(scope, stmt->value, true), stmt->body);
            walk_block(survey, scope_assuming(scope, stmt->value, false), stmt->otherwise);
        }
        if (stmt->kind == STMT_DECLARE && keeps_first_value(survey->work, stmt))
            scope = scope_of_value(scope, stmt->cell, stmt->value);
        if (block_has((Block){&stmt, 1}, STMT_REQUIRE))
            scope = scope_unsure(scope);
    }
    return scope;
}

static Need finish(const Share *share, const Sighting *sighting) {
    Need need = sighting->need;
    const Symbol *field = share->operands.items[need.operand].name;
    for (int axis = 0; axis < field->rank; axis++) {
        Expr *extent = field->extents[axis];
        extent = need.in_rows[axis] ? points_space(extent)->extents[0] : extent;
        Interval interval = {need.from[axis], need.to[axis]};
        if (!sighting->goes_on[axis]) {
            interval = interval_folded(interval, sighting->rules[axis], extent);
            interval.low = expr_binary(OP_MAX, interval.low, expr_integer(field->program, 0));
            interval.low = expr_binary(OP_MIN, interval.low, extent);
            interval.high = expr_binary(OP_MIN, interval.high, expr_offset(extent, -1));
            interval.high = expr_binary(OP_MAX, interval.high, expr_integer(field->program, -1));
        }
        need.from[axis] = interval.low;
        need.to[axis] = expr_offset(interval.high, 1);
    }
    return need;
}

Needs survey_needs(const Work *work, const Spans *spans, const Share *share, bool lists_points) {
    Survey survey = {work, spans, share, lists_points, arena_map(work->arena)};
    Needs needs = {0};
    walk_block(&survey, scope_new(share->operands.items[0].name->program), work->statements);
    EACH_REF (sighting, survey.sightings)
        PUSH(work->arena, needs, finish(share, sighting));
    return needs;
}
