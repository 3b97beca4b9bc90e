// The statements of a stage.
#include "targets/ref/machine.h"

#include "targets/runtime/host.h"

void proceed(Machine *machine, int status) {
    machine->status = status;
    if (status != STN_OK)
        longjmp(machine->failure, 1);
}

void set_scalar(Machine *machine, const Symbol *symbol, Number value) {
    slot_of(machine, symbol)->scalar = value;
    slot_of(machine, symbol)->changed = ++machine->time;
}

// Moves on in row-major order. Returns false after the last element.
static bool next_element(const stn_field *field, int64_t *indices) {
    for (int axis = field->rank - 1; axis >= 0; axis--) {
        if (++indices[axis] < field->shape[axis])
            return true;
        indices[axis] = 0;
    }
    return false;
}

static void fill_field(Machine *machine, const Symbol *symbol, Expr *first) {
    stn_field field = {.type = abi_type(symbol->type), .rank = symbol->rank};
    bool more = first != NULL;
    for (int axis = 0; axis < symbol->rank; axis++) {
        field.shape[axis] = evaluate_expr(machine, symbol->extents[axis]).i;
        more &= field.shape[axis] > 0;
    }
    proceed(machine, stn_field_new(machine->context, &field, NULL));
    for (int64_t indices[MAX_RANK] = {0}; more; more = next_element(&field, indices)) {
        stn_scalar value =
            expr_is_field(first)
                ? stn_load(field.type, element_at(&slot_of(machine, first->symbol)->field, indices))
                : (stn_scalar){evaluate_expr(machine, first).i};
        stn_store(field.type, element_at(&field, indices), value);
    }
    Slot *slot = slot_of(machine, symbol);
    stn_field_release(&slot->field);
    *slot = (Slot){.field = field, .changed = ++machine->time};
}

static void *write_target(Machine *machine, const Stmt *write) {
    Slot *slot = slot_of(machine, write->cell);
    int64_t indices[MAX_RANK] = {0};
    for (int axis = 0; axis < write->cell->rank; axis++)
        indices[axis] = evaluate_expr(machine, write->subscripts.items[axis]).i;
    return write->cell->rank > 0 ? element_at(&slot->field, indices) : (void *)&slot->scalar;
}

// Returns whether a journal puts the write off.
static bool note_write(Machine *machine, const Stmt *write, void *element, Number value) {
    bool deferred = false;
    for (OpenJournal *journal = machine->journals; journal; journal = journal->outer) {
        if (journal->of.cell != write->cell)
            continue;
        proceed(machine, stn_journal_add(machine->context, &journal->writes, element,
                                         abi_combiner(write->combiner), (stn_scalar){value.i}));
        deferred |= journal->of.deferred;
    }
    return deferred;
}

static void execute_write(Machine *machine, const Stmt *write) {
    const Symbol *cell = write->cell;
    void *element = write_target(machine, write);
    Number value = evaluate_expr(machine, write->value);
    if (note_write(machine, write, element, value))
        return;
    Type type = write->value->type;
    if (write->combiner != OP_NONE) {
        Number old = cell->rank > 0 ? (Number){stn_load(abi_type(cell->type), element).i}
                                    : *(Number *)element;
        value = op_evaluate(write->combiner, type,
                            (Number[3]){number_convert(old, cell->type, type), value});
    }
    value = number_convert(value, type, cell->type);
    if (cell->rank > 0)
        stn_store(abi_type(cell->type), element, (stn_scalar){value.i});
    set_scalar(machine, cell, value);
}

// The values of one index: from + step * k, or the entries from + k of a sparse line.
typedef struct {
    int64_t from, step;
    uint64_t count;
    const int64_t *indices, *positions;
} Steps;

static Steps sparse_steps(Machine *machine, const Range *range) {
    const stn_space *space = &stn_spaces(machine->context)[range->space->index];
    Expr *column = range->line[range->space->rank - 1];
    int64_t line =
        column ? evaluate_expr(machine, column).i : sparse_row(machine, range->space, range->line);
    if (column)
        proceed(machine, stn_index_columns(machine->context, range->space->index));
    const int64_t *start = column ? space->column_start : space->start;
    return (Steps){start[line], 1, (uint64_t)(start[line + 1] - start[line]),
                   column ? space->column_row : space->column,
                   column ? space->column_position : NULL};
}

static Steps steps_of(Machine *machine, const Range *range) {
    if (range->guard && !evaluate_expr(machine, range->guard).i)
        return (Steps){0};
    if (range->space)
        return sparse_steps(machine, range);
    int64_t from = evaluate_expr(machine, range->from).i;
    int64_t to = evaluate_expr(machine, range->to).i;
    int64_t step = evaluate_expr(machine, range->step).i;
    return (Steps){from, step,
                   to > from ? ((uint64_t)to - (uint64_t)from - 1) / (uint64_t)step + 1 : 0};
}

static void iterate(Machine *machine, const Stmt *loop, int level) {
    if (level == loop->indices.count) {
        OpenJournal *journal = machine->journals;
        for (int i = 0; i < loop->journals.count; i++, journal = journal->outer)
            journal->writes.iteration++;
        execute_block(machine, loop->body);
        return;
    }
    const Symbol *index = loop->indices.items[level];
    Steps steps = steps_of(machine, &index->range);
    for (uint64_t k = 0; k < steps.count && !machine->leaving; k++) {
        uint64_t taken = index->range.reverse ? steps.count - 1 - k : k;
        int64_t value = (int64_t)((uint64_t)steps.from + taken * (uint64_t)steps.step);
        if (index->range.position)
            set_scalar(machine, index->range.position,
                       (Number){steps.positions ? steps.positions[value] : value});
        set_scalar(machine, index, (Number){index->range.space ? steps.indices[value] : value});
        iterate(machine, loop, level + 1);
    }
}

static void close_journal(Machine *machine, Span span, OpenJournal *journal) {
    bool deferred_outside = false;
    for (const OpenJournal *outer = journal->outer; outer; outer = outer->outer)
        deferred_outside |= outer->of.cell == journal->of.cell && outer->of.deferred;
    if (journal->of.deferred && !deferred_outside)
        stn_journal_apply(&journal->writes);
    slot_of(machine, journal->of.cell)->changed = ++machine->time;
    if (!journal->of.checked)
        return;
    stn_journal_sort(machine->context, &journal->writes);
    if (stn_journal_has_conflict(&journal->writes))
        proceed(machine,
                stn_fail_conflict(machine->context, span_place(machine->program->arena, span),
                                  journal->of.cell->name));
}

// Opens the loop's journals from `next` on, then runs it.
static void execute_loop(Machine *machine, const Stmt *loop, int next) {
    if (next == loop->journals.count) {
        iterate(machine, loop, 0);
        if (machine->leaving == loop->indices.items[0])
            machine->leaving = NULL;
        return;
    }
    OpenJournal *outer = machine->journals;
    const Symbol *cell = loop->journals.items[next].cell;
    // A scalar cell is a Number here, whatever its type.
    Type stored = cell->rank > 0 ? cell->type : type_is_float(cell->type) ? TYPE_F64 : TYPE_I64;
    OpenJournal journal = {loop->journals.items[next],
                           {0, outer ? outer->writes.slot + 1 : 0, abi_type(stored)},
                           outer};
    machine->journals = &journal;
    execute_loop(machine, loop, next + 1);
    machine->journals = outer;
    close_journal(machine, loop->span, &journal);
    if (cell->rank == 0)
        set_scalar(machine, cell,
                   number_convert(slot_of(machine, cell)->scalar, stored, cell->type));
}

void check_requirement(Machine *machine, Span span, Expr *condition, Message message, int status) {
    if (evaluate_expr(machine, condition).i)
        return;
    stn_message_part *parts = NEW_ARRAY(machine->program->arena, stn_message_part, message.count);
    for (int i = 0; i < message.count; i++) {
        Expr *value = message.items[i].value;
        parts[i] =
            value
                ? (stn_message_part){NULL, abi_type(value->type), {evaluate_expr(machine, value).i}}
                : (stn_message_part){message.items[i].text};
    }
    proceed(machine,
            stn_fail_with(machine->context, status, span_place(machine->program->arena, span),
                          parts, message.count));
}

static void add_point(Machine *machine, const Stmt *point) {
    int64_t indices[MAX_RANK] = {0};
    for (int axis = 0; axis < point->subscripts.count; axis++)
        indices[axis] = evaluate_expr(machine, point->subscripts.items[axis]).i;
    proceed(machine, stn_space_add_point(machine->context, indices));
}

static void execute_stmt(Machine *machine, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_LOOP: execute_loop(machine, stmt, 0); break;
    case STMT_IF:
        execute_block(machine,
                      evaluate_expr(machine, stmt->value).i ? stmt->body : stmt->otherwise);
        break;
    case STMT_DECLARE: start_cell(machine, stmt->cell, stmt->value); break;
    case STMT_WRITE: execute_write(machine, stmt); break;
    case STMT_BREAK: machine->leaving = stmt->cell; break;
    case STMT_REQUIRE:
        check_requirement(machine, stmt->span, stmt->value, stmt->message, STN_ERROR_REQUIRE);
        break;
    case STMT_POINT: add_point(machine, stmt); break;
    }
}

void start_cell(Machine *machine, const Symbol *cell, Expr *first) {
    if (cell->rank > 0)
        fill_field(machine, cell, first);
    else
        set_scalar(machine, cell, evaluate_expr(machine, first));
}

void execute_block(Machine *machine, Block block) {
    for (int i = 0; i < block.count && !machine->leaving; i++)
        execute_stmt(machine, block.items[i]);
}
