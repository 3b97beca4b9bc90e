// The statements of a stage.
#include "targets/c/scalars.h"

#include "targets/abi.h"
#include "targets/c/failure.h"
#include "targets/c/lane_loop.h"

// A private array up to this size lies on the stack.
enum { MAX_STACK_ELEMENTS = 256 };

static const char *const combiner_names[] = {"STN_ASSIGN", "STN_PLUS",  "STN_MINUS",
                                             "STN_TIMES",  "STN_LEAST", "STN_MOST"};

const char *combiner_constant(Op op) {
    return combiner_names[abi_combiner(op)];
}

void print_requirement(Writer *writer, Span span, Expr *condition, Message message,
                       const char *status) {
    int mark = open_scope(writer, "if (!%s) ", print_scalar(writer, condition));
    Failure failure = {writer};
    const char *parts = "";
    EACH (part, message) {
        const char *value = part.text ? NULL : failure_show(&failure, part.value);
        const char *item = value ? text(writer, "{NULL, %s, %s}", type_constant(part.value->type),
                                        scalar_initialiser(writer, part.value->type, value))
                                 : text(writer, "{%s, STN_I64, {0}}",
                                        quoted(writer, part.text ? part.text : "..."));
        parts = text(writer, "%s%s%s", parts, *parts ? ", " : "", item);
    }
    failure_end(&failure, text(writer,
                               "const stn_message_part message[] = {%s}; return "
                               "stn_fail_with(context, %s, %s, message, %d);",
                               parts, status, quoted(writer, span_place(writer->arena, span)),
                               message.count));
    close_scope(writer, mark);
}

static int open_sparse_loop(Writer *writer, const Symbol *index) {
    const Range *range = &index->range;
    const char *space = space_of(writer, range->space);
    Expr *column = range->line[range->space->rank - 1];
    const char *along =
        column ? print_scalar(writer, column) : print_sparse_row(writer, range->space, range->line);
    const char *start = text(writer, "%s.%s", space, column ? "column_start" : "start");
    const char *entry = fresh_name(writer, "entry");
    if (column)
        symbols_add(&writer->unit->read_by_column, range->space->points);
    int mark =
        range->reverse
            ? open_scope(writer,
                         "for (int64_t %s = %s[%s + 1] - 1, %s_end = %s[%s]; %s >= %s_end; %s--) ",
                         entry, start, along, entry, start, along, entry, entry, entry)
            : open_scope(writer,
                         "for (int64_t %s = %s[%s], %s_end = %s[%s + 1]; %s < %s_end; %s++) ",
                         entry, start, along, entry, start, along, entry, entry, entry);
    line(writer, "STN_LOCAL const int64_t %s = %s.%s[%s];", name_of(index), space,
         column ? "column_row" : "column", entry);
    line(writer, "STN_LOCAL const int64_t %s = %s;", name_of(range->position),
         column ? text(writer, "%s.column_position[%s]", space, entry) : entry);
    return mark;
}

int open_dense_loop(Writer *writer, const Symbol *index, bool is_vector) {
    const Range *range = &index->range;
    const char *name = name_of(index);
    const char *from = print_scalar(writer, range->from);
    const char *to = print_scalar(writer, range->to);
    if (expr_reads_cell(range->to)) { // which the loop may change
        const char *end = fresh_name(writer, "end");
        line(writer, "const int64_t %s = %s;", end, to);
        to = end;
    }
    if (is_vector)
        line(writer, "STN_SIMD");
    if (expr_equals(range->step, 1) && (!range->reverse || is_vector))
        return open_scope(writer, "for (int64_t %s = %s; %s < %s; %s++) ", name, from, name, to,
                          name);
    // Counting the steps, the index never passes its end, where it could overflow.
    const char *step = print_scalar(writer, range->step);
    const char *trip = fresh_name(writer, "trip");
    int mark =
        open_scope(writer,
                   "for (uint64_t %s = 0, %s_end = stn_trips(%s, %s, %s), %s_from = (uint64_t)%s, "
                   "%s_step = (uint64_t)%s; %s < %s_end; %s++) ",
                   trip, trip, from, to, step, trip, from, trip, step, trip, trip, trip);
    line(writer, "STN_LOCAL const int64_t %s = (int64_t)(%s_from + %s_step * %s);", name, trip,
         trip, range->reverse ? text(writer, "(%s_end - 1 - %s)", trip, trip) : trip);
    return mark;
}

OpenLoop open_loop(Writer *writer, const Stmt *loop, int level) {
    const Symbol *index = loop->indices.items[level];
    Expr *guard = index->range.guard;
    OpenLoop open = {guard ? open_scope(writer, "if (%s) ", print_scalar(writer, guard)) : -1};
    open.mark = index->range.space ? open_sparse_loop(writer, index)
                                   : open_dense_loop(writer, index, loop->is_vector);
    forget_what_changes(writer, loop->body);
    return open;
}

void close_loop(Writer *writer, OpenLoop open) {
    close_scope(writer, open.mark);
    if (open.guard_mark >= 0)
        close_scope(writer, open.guard_mark);
}

static void print_levels(Writer *writer, const Stmt *loop, int level) {
    if (level == loop->indices.count) {
        const OpenJournal *journal = writer->journals;
        for (int i = 0; i < loop->journals.count; i++, journal = journal->outer)
            line(writer, "%s.iteration++;", journal->name);
        print_statements(writer, loop->body);
        return;
    }
    OpenLoop open = open_loop(writer, loop, level);
    print_levels(writer, loop, level + 1);
    close_loop(writer, open);
}

static void close_journal(Writer *writer, Span span, const OpenJournal *journal) {
    const Symbol *cell = journal->of.cell;
    bool deferred_outside = false;
    for (const OpenJournal *outer = journal->outer; outer; outer = outer->outer)
        deferred_outside |= outer->of.cell == cell && outer->of.deferred;
    if (journal->of.deferred && !deferred_outside)
        line(writer, "stn_journal_apply(&%s);", journal->name);
    if (journal->of.checked) {
        line(writer, "stn_journal_sort(context, &%s);", journal->name);
        int mark = open_scope(writer, "if (stn_journal_has_conflict(&%s)) ", journal->name);
        failure_end(&(Failure){writer}, conflict_report(writer, span, cell));
        close_scope(writer, mark);
    }
    forget_reads_of(writer, cell);
}

// Opens the loop's journals from `next` on, then prints it.
static void print_loop(Writer *writer, const Stmt *loop, int next) {
    if (next == loop->journals.count) {
        // A block may be printed twice in one function, so each printing has its own label.
        const char *label = loop_is_left_early(loop) ? fresh_name(writer, "after") : NULL;
        g_hash_table_insert(writer->labels, loop->indices.items[0], (char *)label);
        print_levels(writer, loop, 0);
        if (label)
            line(writer, "%s:;", label);
        return;
    }
    OpenJournal journal = {loop->journals.items[next], fresh_name(writer, "journal"),
                           writer->journals};
    line(writer, "stn_journal %s = {thread, %d, %s, 0, 0, 0, NULL};", journal.name,
         writer->unit->private_slots++, type_constant(journal.of.cell->type));
    writer->journals = &journal;
    print_loop(writer, loop, next + 1);
    writer->journals = journal.outer;
    close_journal(writer, loop->span, &journal);
}

static void print_scattered(Writer *writer, const Stmt *write, const char *element) {
    Expr *place = write->subscripts.items[0];
    for (int axis = 1; axis < write->cell->rank; axis++)
        place = expr_binary(OP_ADD, expr_binary(OP_MUL, place, write->cell->extents[axis]),
                            write->subscripts.items[axis]);
    const char *number = print_scalar(writer, place);
    line(writer, "stn_scatter_add(%s_scatter, %s, {&%s, %s, %s, iteration});", name_of(write->cell),
         number, element,
         scalar_initialiser(writer, write->value->type, print_scalar(writer, write->value)),
         combiner_constant(write->combiner));
}

static void print_write(Writer *writer, const Stmt *write) {
    const char *element = print_element(writer, write->cell, write->subscripts.items);
    if (writer->launch && find_scatter(writer->launch, write->cell)) {
        print_scattered(writer, write, element);
        return;
    }
    bool deferred = false;
    for (const OpenJournal *journal = writer->journals; journal; journal = journal->outer) {
        if (journal->of.cell != write->cell)
            continue;
        try_call(
            writer, "stn_journal_add(context, &%s, &%s, %s, (stn_scalar)%s)", journal->name,
            element, combiner_constant(write->combiner),
            scalar_initialiser(writer, write->value->type, print_scalar(writer, write->value)));
        deferred |= journal->of.deferred;
    }
    if (deferred)
        return;
    const char *stored = print_scalar(writer, stmt_stored_value(write));
    if (!g_str_equal(element, stored)) // as after adding 0, which compilers warn of
        line(writer, "%s%s = %s;",
             symbols_contain(writer->guarded_cells, write->cell) ? "if (!only_counts) " : "",
             element, stored);
    forget_reads_of(writer, write->cell);
}

static void print_pair_update(Writer *writer, const Stmt *write) {
    const char *to = print_element(writer, write->cell, write->subscripts.items);
    line(writer, "STN_UPDATE_PAIR(&%s, %s=, &%s);", to, op_info[write->combiner].name,
         print_element(writer, write->value->symbol, write->value->operands));
    forget_reads_of(writer, write->cell);
}

static void allocate_private(Writer *writer, const Symbol *cell, const char *name) {
    const char *count = "1";
    int64_t constant_count = 1;
    for (int axis = cell->rank - 1; axis >= 0; axis--) {
        Expr *extent = cell->extents[axis];
        if (axis < cell->rank - 1)
            line(writer, "STN_LOCAL const int64_t %s_stride%d = %s;", name, axis, count);
        count = text(writer, "stn_times_extent(%s, %s)", count, print_scalar(writer, extent));
        bool is_small = constant_count > 0 && expr_is_constant(extent) &&
                        extent->value.i <= MAX_STACK_ELEMENTS / constant_count;
        constant_count = is_small ? constant_count * extent->value.i : 0;
    }
    line(writer, "STN_LOCAL const int64_t %s_count = %s;", name, count);
    if (constant_count > 0) {
        line(writer, "STN_LOCAL %s %s[%d];", c_type(cell->type), name, (int)constant_count);
        return;
    }
    line(writer,
         "%s *const STN_RESTRICT %s = (%s *)stn_private(context, thread, %d, "
         "stn_times_extent(%s_count, %d));",
         c_type(cell->type), name, c_type(cell->type), writer->unit->private_slots++, name,
         type_info[cell->type].bytes);
    try_call(writer, "%s ? STN_OK : STN_ERROR_MEMORY", name);
}

static void print_declaration(Writer *writer, const Stmt *declaration) {
    Symbol *cell = declaration->cell;
    const char *name = name_of(cell);
    forget_reads_of(writer, cell);
    if (cell->rank == 0) {
        line(writer, "STN_LOCAL %s %s = %s;", c_type(cell->type), name,
             print_scalar(writer, declaration->value));
        return;
    }
    allocate_private(writer, cell, name);
    if (!declaration->value)
        return;
    if (!expr_is_field(declaration->value)) {
        const char *fill = print_scalar(writer, declaration->value);
        line(writer, "for (int64_t element = 0; element < %s_count; element++)", name);
        line(writer, "    %s[element] = %s;", name, fill);
        return;
    }
    Stmt copy = {STMT_LOOP, declaration->span, indices_over(cell)};
    Exprs at = exprs_of(writer->arena, copy.indices);
    PUSH(writer->arena, copy.body,
         stmt_write(copy.span, cell, at.items, OP_NONE,
                    expr_read(declaration->value->symbol, at.items, NULL)));

    print_loop(writer, &copy, 0);
}

static void print_branch(Writer *writer, const Stmt *branch) {
    int mark = open_scope(writer, "if (%s) ", print_scalar(writer, branch->value));
    print_statements(writer, branch->body);
    if (branch->otherwise.count > 0) {
        open_else(writer, mark);
        print_statements(writer, branch->otherwise);
    }
    close_scope(writer, mark);
}

static void print_point(Writer *writer, const Stmt *point) {
    const char *indices = "";
    EACH (subscript, point->subscripts)
        indices =
            text(writer, "%s%s%s", indices, *indices ? ", " : "", print_scalar(writer, subscript));
    const char *name = fresh_name(writer, "point");
    line(writer, "const int64_t %s[] = {%s};", name, indices);
    try_call(writer, "stn_space_add_point(context, %s)", name);
}

void print_statements(Writer *writer, Block block) {
    for (int i = 0; i < block.count; i++) {
        const Stmt *stmt = block.items[i];
        if (stmt->starts_pair) {
            print_pair_update(writer, stmt);
            i++;
            continue;
        }
        switch (stmt->kind) {
        case STMT_LOOP:
            if (stmt->in_lanes)
                print_lane_loop(writer, stmt);
            else
                print_loop(writer, stmt, 0);
            break;
        case STMT_IF: print_branch(writer, stmt); break;
        case STMT_DECLARE: print_declaration(writer, stmt); break;
        case STMT_WRITE: print_write(writer, stmt); break;
        case STMT_BREAK:
            line(writer, "goto %s;", (const char *)g_hash_table_lookup(writer->labels, stmt->cell));
            break;
        case STMT_REQUIRE:
            print_requirement(writer, stmt->span, stmt->value, stmt->message, "STN_ERROR_REQUIRE");
            break;
        case STMT_POINT: print_point(writer, stmt); break;
        }
    }
}
