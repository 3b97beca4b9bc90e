// The executor for sets: fills the ghosts before a loop, and sends what it has accumulated in them
// home afterwards. A field that needs ghosts moves to memory with room for them, and stays there.
#include "targets/runtime/ranks/ranks.h"

#include <string.h>

// A dense field as [outer][element][inner].
typedef struct {
    const stn_local_set *set;
    int axis;
    int64_t outer, element_bytes;
} stn_set_layout;

static stn_set_layout stn_set_layout_of(const stn_context *context, const stn_operand *operand) {
    const stn_field *field = operand->field;
    stn_set_layout rows = {NULL, 0, 1, stn_type_bytes(field->type)};
    for (; operand->axes[rows.axis].dimension < 0; rows.axis++)
        rows.outer *= field->shape[rows.axis];
    for (int axis = rows.axis + 1; axis < field->rank; axis++)
        rows.element_bytes *= field->shape[axis];
    rows.set = &context->ranks->sets[operand->axes[rows.axis].dimension];
    return rows;
}

static char *stn_element_at(const stn_operand *operand, const stn_set_layout *rows, int64_t outer,
                            int64_t element) {
    return (char *)operand->field->data +
           (outer * (rows->set->count + rows->set->ghosts) + element) * rows->element_bytes;
}

static int stn_make_room_for_ghosts(stn_context *context, const stn_operand *operand) {
    stn_field *field = operand->field, roomy = *field;
    stn_set_layout rows = stn_set_layout_of(context, operand);
    roomy.shape[rows.axis] += rows.set->ghosts;
    int64_t bytes = stn_make_dense(&roomy) * stn_type_bytes(field->type);
    bool has_room = rows.set->ghosts == 0 || (field->data == field->block->memory.data &&
                                              field->block->memory.bytes == bytes);
    if (has_room && memcmp(field->stride, roomy.stride, (size_t)field->rank * sizeof(int64_t)) == 0)
        return STN_OK;
    if (stn_field_new(context, &roomy, NULL))
        return context->status;
    roomy.shape[rows.axis] = rows.set->count;
    stn_transfer(context, STN_FETCH, &roomy, field, NULL);
    stn_field_release(field);
    *field = roomy;
    return STN_OK;
}

// Of one operand's elements `start[peer]..start[peer + 1]` in a message.
static int64_t stn_halo_bytes(const stn_set_layout *rows, const int64_t *start, int peer) {
    return (rows->outer * (start[peer + 1] - start[peer]) * rows->element_bytes + 7) & -8;
}

static void stn_accumulate(const stn_operand *operand, char *into, const char *from,
                           int64_t bytes) {
    stn_type type = operand->field->type;
    for (int64_t at = 0; at < bytes; at += stn_type_bytes(type))
        stn_store(type, into + at,
                  stn_combine(operand->total.combiner, operand->total.is_float,
                              stn_load(type, into + at), stn_load(type, from + at)));
}

// Which way an exchange goes, and which of its two halves this is.
typedef struct {
    bool goes_home, is_outgoing;
} stn_leg;

static bool stn_takes_part(const stn_operand *operand, bool goes_home) {
    return goes_home ? operand->role >= STN_SCATTERED && operand->role <= STN_MARKS
                     : operand->role == STN_HALOED;
}

// Moves one operand's ghosts, or the elements that it shows, to or from its place in a message.
static void stn_move_halo(const stn_operand *operand, const stn_set_layout *rows, int peer,
                          stn_leg leg, char *message) {
    const stn_local_set *set = rows->set;
    bool are_ghosts = leg.is_outgoing == leg.goes_home;
    const int64_t *start = are_ghosts ? set->ghost_start : set->shown_start;
    for (int64_t outer = 0; outer < rows->outer; outer++) {
        for (int64_t i = start[peer]; i < start[peer + 1]; i++, message += rows->element_bytes) {
            char *element =
                stn_element_at(operand, rows, outer, are_ghosts ? set->count + i : set->shown[i]);
            if (leg.is_outgoing)
                memcpy(message, element, (size_t)rows->element_bytes);
            else if (are_ghosts)
                memcpy(element, message, (size_t)rows->element_bytes);
            else if (operand->role == STN_SCATTERED)
                stn_accumulate(operand, element, message, rows->element_bytes);
        }
    }
}

// Takes the values that a peer has written. Their marks follow them, here and in the message.
static void stn_take_assigned(stn_context *context, const stn_operand *operand,
                              const stn_set_layout *rows, int peer, const char *values) {
    const int64_t *start = rows->set->shown_start, bytes = stn_type_bytes(operand->field->type);
    const stn_set_layout mark_rows = stn_set_layout_of(context, operand + 1);
    const char *is_written = values + stn_halo_bytes(rows, start, peer);
    for (int64_t outer = 0; outer < rows->outer; outer++) {
        for (int64_t i = start[peer]; i < start[peer + 1]; i++) {
            char *element = stn_element_at(operand, rows, outer, rows->set->shown[i]);
            char *marks = stn_element_at(operand + 1, &mark_rows, outer, rows->set->shown[i]);
            for (int64_t k = 0; k < mark_rows.element_bytes; k++, values += bytes) {
                if (!*is_written++)
                    continue;
                if (marks[k])
                    stn_fail_conflict(context, operand->place, operand->name);
                marks[k] = true;
                memcpy(element + k * bytes, values, (size_t)bytes);
            }
        }
    }
}

// Goes through the messages of one leg: measures them and, given their box, moves them.
static void stn_visit_halos(stn_context *context, const stn_share *share, stn_leg leg, char *box) {
    stn_ranks *ranks = context->ranks;
    for (int peer = 0; peer < ranks->grid.count; peer++) {
        int64_t bytes = 0;
        for (int i = 0; i < share->operand_count; i++) {
            const stn_operand *operand = &share->operands[i];
            if (!stn_takes_part(operand, leg.goes_home))
                continue;
            stn_set_layout rows = stn_set_layout_of(context, operand);
            if (box && operand->role == STN_ASSIGNED && !leg.is_outgoing)
                stn_take_assigned(context, operand, &rows, peer, box + bytes);
            else if (box)
                stn_move_halo(operand, &rows, peer, leg, box + bytes);
            bytes += stn_halo_bytes(&rows,
                                    leg.is_outgoing == leg.goes_home ? rows.set->ghost_start
                                                                     : rows.set->shown_start,
                                    peer);
        }
        (leg.is_outgoing ? ranks->sent : ranks->received)[peer] = bytes;
        box = box ? box + bytes : NULL;
    }
}

static int stn_exchange_halos(stn_context *context, const stn_share *share, bool goes_home) {
    stn_ranks *ranks = context->ranks;
    const stn_leg out = {goes_home, true}, in = {goes_home, false};
    bool has_any = false;
    for (int i = 0; i < share->operand_count; i++)
        has_any |= stn_takes_part(&share->operands[i], goes_home);
    if (!has_any)
        return STN_OK;
    stn_visit_halos(context, share, out, NULL);
    stn_visit_halos(context, share, in, NULL);
    if (stn_reserve_messages(context) || stn_agree(context, share->site, NULL, 0))
        return context->status;
    stn_visit_halos(context, share, out, (char *)ranks->outbox.data);
    stn_post_messages(context);
    if (stn_await_messages(context) == STN_OK)
        stn_visit_halos(context, share, in, (char *)ranks->inbox.data);
    return context->status;
}

static int stn_make_marks(stn_context *context, stn_operand *marks, const stn_operand *assigned) {
    stn_set_layout rows = stn_set_layout_of(context, assigned);
    memcpy(marks->axes, assigned->axes, sizeof marks->axes);
    marks->field = &marks->window;
    marks->window = *assigned->field;
    marks->window.type = STN_BOOL;
    marks->window.shape[rows.axis] += rows.set->ghosts;
    if (stn_field_new(context, &marks->window, NULL) == STN_OK)
        memset(marks->window.data, 0, (size_t)stn_element_count(&marks->window));
    return context->status;
}

static void stn_clear_ghosts(const stn_context *context, const stn_operand *operand) {
    stn_set_layout rows = stn_set_layout_of(context, operand);
    for (int64_t outer = 0; outer < rows.outer; outer++)
        stn_fill_identity(operand, stn_element_at(operand, &rows, outer, rows.set->count),
                          rows.set->ghosts * rows.element_bytes /
                              stn_type_bytes(operand->field->type));
}

int stn_fetch_ghosts(stn_context *context, stn_share *share) {
    const stn_ranks *ranks = context->ranks;
    for (int i = 0; i < share->operand_count; i++) {
        stn_operand *operand = &share->operands[i];
        bool has_ghosts = operand->role >= STN_HALOED && operand->role <= STN_ASSIGNED;
        if ((has_ghosts && stn_make_room_for_ghosts(context, operand)) ||
            (operand->role == STN_MARKS && stn_make_marks(context, operand, operand - 1)))
            return context->status;
        if (operand->role == STN_SCATTERED)
            stn_clear_ghosts(context, operand);
        if (operand->role == STN_GLOBAL_TABLE)
            operand->view.data = ranks->sets[operand->axes[0].dimension].global;
        else if (operand->role == STN_LOCAL_TABLE)
            operand->view = ranks->spaces[operand->axes[0].space].local_entries;
        else if (operand->role == STN_ROW_TABLE)
            operand->view.data = ranks->spaces[operand->axes[0].space].local_rows;
        else
            operand->view = *operand->field;
    }
    return stn_exchange_halos(context, share, false);
}

int stn_return_ghosts(stn_context *context, stn_share *share) {
    return stn_exchange_halos(context, share, true);
}
