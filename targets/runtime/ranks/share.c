// Runs a rank's share in parts: the interior on the blocks themselves, then the strips round it on
// windows.
#include "targets/runtime/ranks/ranks.h"

// An interior is looked for this far inside the block.
enum { STN_MAX_MARGIN = 32 };

int64_t stn_block_length(const stn_context *context, int dimension, int space, int64_t extent) {
    const stn_axis axis = {dimension, space, extent};
    stn_interval own = stn_block_interval(context, &axis);
    return extent < 0 ? extent : own.to - own.from;
}

int stn_need(stn_context *context, const stn_share *share, int operand, const stn_region *region) {
    stn_room *needs = &context->ranks->needs;
    if (stn_region_volume(region, share->operands[operand].field->rank) == 0)
        return STN_OK;
    int64_t count = needs->bytes / (int64_t)sizeof(stn_needed);
    stn_needed *items =
        (stn_needed *)stn_resize(context, needs, needs->bytes + (int64_t)sizeof(stn_needed));
    if (items)
        items[count] = (stn_needed){operand, *region};
    return items ? STN_OK : STN_ERROR_MEMORY;
}

#define STN_EACH_NEED(need, context)                                                               \
    for (const stn_needed *need = (const stn_needed *)(context)->ranks->needs.data,                \
                          *end_ = need + (context)->ranks->needs.bytes / sizeof(stn_needed);       \
         (need) < end_; (need)++)

static int stn_survey(stn_context *context, const stn_share *share) {
    return stn_resize(context, &context->ranks->needs, 0)
               ? share->survey(context, share->captured, share)
               : STN_ERROR_MEMORY;
}

static bool stn_is_held(const stn_operand *operand, const stn_region *box) {
    int rank = operand->field->rank;
    stn_region held = stn_common_region(*box, &operand->own, rank);
    return stn_region_volume(&held, rank) == stn_region_volume(box, rank);
}

// Marks, with a bit for each end, the spans beyond whose block something is needed. Returns whether
// anything is.
static bool stn_find_open_ends(const stn_context *context, const stn_share *share, int *ends) {
    bool is_open = false;
    STN_EACH_NEED(need, context) {
        const stn_operand *operand = &share->operands[need->operand];
        is_open |= !stn_is_held(operand, &need->box);
        for (int axis = 0; ends && axis < operand->field->rank; axis++) {
            stn_interval own = operand->own.along[axis], box = need->box.along[axis];
            for (int i = 0; i < share->stretch_count && share->stretches[i].is_span; i++)
                if (share->stretches[i].axis.dimension == operand->axes[axis].dimension)
                    ends[i] |= (box.from < own.from) | (box.to > own.to) << 1;
        }
    }
    return is_open;
}

// Returns whether anything is left.
static bool stn_shrink_spans(const stn_context *context, stn_share *share, const int *ends,
                             int margin) {
    bool has_shrunk = false;
    for (int i = 0; i < share->stretch_count && share->stretches[i].is_span; i++) {
        stn_stretch *span = &share->stretches[i];
        stn_interval own = stn_block_interval(context, &span->axis);
        span->now = span->interior =
            (stn_interval){ends[i] & 1 ? own.from + margin : span->all.from,
                           ends[i] & 2 ? own.to - margin : span->all.to};
        if (stn_max(span->now.from, own.from) >= stn_min(span->now.to, own.to))
            return false;
        has_shrunk |= ends[i] != 0;
    }
    return has_shrunk;
}

static int stn_find_interior(stn_context *context, stn_share *share) {
    int ends[STN_MAX_RANK] = {0};
    stn_find_open_ends(context, share, ends);
    for (int margin = 1; !share->has_interior && margin <= STN_MAX_MARGIN &&
                         stn_shrink_spans(context, share, ends, margin);
         margin *= 2) {
        if (stn_survey(context, share))
            return context->status;
        share->has_interior = !stn_find_open_ends(context, share, NULL);
    }
    return STN_OK;
}

static int stn_fetch_needs(stn_context *context, stn_share *share) {
    stn_ranks *ranks = context->ranks;
    ranks->pieces.bytes = 0;
    if (stn_survey(context, share))
        return context->status;
    STN_EACH_NEED(need, context) {
        const stn_operand *operand = &share->operands[need->operand];
        if (stn_add_pieces(context, &ranks->grid, &ranks->pieces, need->operand, operand->axes,
                           operand->field->rank, &need->box))
            return STN_ERROR_MEMORY;
    }
    return stn_start_exchange(context, share, 0) ? context->status
                                                 : stn_find_interior(context, share);
}

static bool stn_is_on_mesh(const stn_context *context, const stn_share *share) {
    return share->stretch_count > 0 &&
           context->ranks->tables->dimensions[share->stretches[0].axis.dimension].kind !=
               STN_OF_GRID;
}

int stn_open_share(stn_context *context, stn_share *share, stn_scalar *scalars) {
    bool is_on_mesh = stn_is_on_mesh(context, share);
    for (int i = 0; i < share->stretch_count; i++) {
        stn_stretch *extent = &share->stretches[i];
        extent->now = extent->all =
            is_on_mesh ? stn_block_interval(context, &extent->axis)
                       : stn_open_interval(context, &context->ranks->grid, &extent->axis);
    }
    for (stn_operand *operand = share->operands;
         !is_on_mesh && operand < share->operands + share->operand_count; operand++)
        for (int axis = 0; axis < operand->field->rank; axis++)
            operand->own.along[axis] = stn_block_interval(context, &operand->axes[axis]);
    if (stn_start_combining(context, share, scalars))
        return context->status;
    if (is_on_mesh)
        return stn_fetch_ghosts(context, share);
    return share->survey ? stn_fetch_needs(context, share) : STN_OK;
}

// Part 0 is the interior. Each span then has a strip at either end, inside the earlier spans'.
// Returns whether the part has any points.
static bool stn_select_part(stn_share *share, int part) {
    int cut = (part - 1) / 2;
    bool has_points = true;
    for (int i = 0; i < share->stretch_count && share->stretches[i].is_span; i++) {
        stn_stretch *span = &share->stretches[i];
        span->now = share->has_interior && (part == 0 || i < cut) ? span->interior : span->all;
        if (part > 0 && i == cut)
            span->now = part % 2 ? (stn_interval){span->all.from, span->interior.from}
                                 : (stn_interval){span->interior.to, span->all.to};
        has_points &= span->now.from < span->now.to;
    }
    return has_points;
}

static void stn_copy_to_window(stn_context *context, const stn_operand *operand,
                               const stn_region *window, const stn_field *source,
                               const stn_region *origin, const stn_region *wanted) {
    stn_region box = stn_common_region(*wanted, origin, source->rank);
    stn_field to = stn_box_of(operand->window, window, &box);
    stn_field from = stn_box_of(*source, origin, &box);
    stn_transfer(context, STN_FETCH, &to, &from, NULL);
}

static int stn_fill_window(stn_context *context, const stn_share *share, int number,
                           const stn_region *window) {
    stn_operand *operand = &share->operands[number];
    const stn_room *pieces = &context->ranks->pieces;
    operand->window = stn_box_of(*operand->field, window, window);
    if (stn_field_new(context, &operand->window, NULL))
        return context->status;
    STN_EACH_NEED(need, context)
    if (need->operand == number)
        stn_copy_to_window(context, operand, window, operand->field, &operand->own, &need->box);
    if (stn_is_held(operand, window) || stn_await_messages(context))
        return context->status;
    char *next = stn_inbox(context->ranks);
    for (int64_t i = 0; i < stn_piece_count(pieces); i++) {
        const stn_piece *piece = (const stn_piece *)pieces->data + i;
        stn_field packed = stn_take_piece(context->ranks, share, piece, &next);
        stn_region box = stn_shifted_box(piece);
        if (piece->operand == number)
            stn_copy_to_window(context, operand, window, &packed, &box, window);
    }
    return context->status;
}

static int stn_set_view(stn_context *context, const stn_share *share, int number) {
    static const stn_region at_zero = {{{0, 0}}};
    stn_operand *operand = &share->operands[number];
    stn_region needed = operand->own;
    bool is_needed = false;
    if (operand->role == STN_FETCHED || operand->role == STN_COPIED) {
        stn_field_release(&operand->window);
        STN_EACH_NEED(need, context) {
            if (need->operand != number)
                continue;
            needed = is_needed ? stn_hull(needed, &need->box, operand->field->rank) : need->box;
            is_needed = true;
        }
    }
    if (!is_needed || (operand->role == STN_FETCHED && stn_is_held(operand, &needed))) {
        operand->view = stn_box_of(*operand->field, &operand->own, &at_zero);
        return STN_OK;
    }
    int status = stn_fill_window(context, share, number, &needed);
    operand->view = stn_box_of(operand->window, &needed, &at_zero);
    return status;
}

bool stn_next_part(stn_context *context, stn_share *share) {
    int parts = 1;
    for (int i = 0; share->has_interior && i < share->stretch_count; i++)
        parts += 2 * share->stretches[i].is_span;
    while (share->part < parts && !stn_select_part(share, share->part) && share->part > 0)
        share->part++;
    if (share->part++ >= parts || (share->survey && stn_survey(context, share)))
        return false;
    for (int i = 0; i < share->operand_count && !stn_is_on_mesh(context, share); i++)
        if (stn_set_view(context, share, i))
            return false;
    return true;
}

int stn_close_share(stn_context *context, stn_share *share, stn_scalar *scalars) {
    if (stn_await_messages(context) ||
        (stn_is_on_mesh(context, share) && stn_return_ghosts(context, share)) ||
        stn_finish_combining(context, share, scalars))
        return context->status;
    for (int i = 0; i < share->operand_count; i++)
        stn_field_release(&share->operands[i].window);
    return STN_OK;
}
