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

// Moves one operand's ghosts, or the elements that it shows, to or from its place in a message.
static void stn_move_halo(const stn_operand *operand, const stn_set_layout *rows, int peer,
                          bool is_outgoing, char *message) {
    const stn_local_set *set = rows->set;
    bool are_ghosts = is_outgoing == (operand->role == STN_SCATTERED);
    const int64_t *start = are_ghosts ? set->ghost_start : set->shown_start;
    for (int64_t outer = 0; outer < rows->outer; outer++) {
        for (int64_t i = start[peer]; i < start[peer + 1]; i++, message += rows->element_bytes) {
            char *element =
                stn_element_at(operand, rows, outer, are_ghosts ? set->count + i : set->shown[i]);
            if (is_outgoing || are_ghosts)
                memcpy(is_outgoing ? message : element, is_outgoing ? element : message,
                       (size_t)rows->element_bytes);
            else
                stn_accumulate(operand, element, message, rows->element_bytes);
        }
    }
}

// Goes through the messages in one direction: measures them and, given their box, moves them.
static void stn_visit_halos(stn_context *context, const stn_share *share, stn_role role,
                            bool is_outgoing, char *box) {
    stn_ranks *ranks = context->ranks;
    for (int peer = 0; peer < ranks->grid.count; peer++) {
        int64_t bytes = 0;
        for (int i = 0; i < share->operand_count; i++) {
            const stn_operand *operand = &share->operands[i];
            if (operand->role != role)
                continue;
            stn_set_layout rows = stn_set_layout_of(context, operand);
            if (box)
                stn_move_halo(operand, &rows, peer, is_outgoing, box + bytes);
            bytes += stn_halo_bytes(&rows,
                                    is_outgoing == (role == STN_SCATTERED) ? rows.set->ghost_start
                                                                           : rows.set->shown_start,
                                    peer);
        }
        (is_outgoing ? ranks->sent : ranks->received)[peer] = bytes;
        box = box ? box + bytes : NULL;
    }
}

static int stn_exchange_halos(stn_context *context, const stn_share *share, stn_role role) {
    stn_ranks *ranks = context->ranks;
    bool has_any = false;
    for (int i = 0; i < share->operand_count; i++)
        has_any |= share->operands[i].role == role;
    if (!has_any)
        return STN_OK;
    stn_visit_halos(context, share, role, true, NULL);
    stn_visit_halos(context, share, role, false, NULL);
    if (stn_reserve_messages(context) || stn_agree(context, share->site, NULL, 0))
        return context->status;
    stn_visit_halos(context, share, role, true, (char *)ranks->outbox.data);
    stn_post_messages(context);
    if (stn_await_messages(context) == STN_OK)
        stn_visit_halos(context, share, role, false, (char *)ranks->inbox.data);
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
        if ((operand->role == STN_HALOED || operand->role == STN_SCATTERED) &&
            stn_make_room_for_ghosts(context, operand))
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
    return stn_exchange_halos(context, share, STN_HALOED);
}

int stn_return_ghosts(stn_context *context, stn_share *share) {
    return stn_exchange_halos(context, share, STN_SCATTERED);
}
