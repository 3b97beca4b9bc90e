// Fetches pieces of blocks. The pieces of all fields that go to one peer are one message.
#include "targets/runtime/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

stn_field stn_box_of(stn_field field, const stn_region *origin, const stn_region *box) {
    intptr_t address = (intptr_t)field.data;
    for (int axis = 0; axis < field.rank; axis++) {
        address += (box->along[axis].from - origin->along[axis].from) * field.stride[axis] *
                   stn_type_bytes(field.type);
        field.shape[axis] = stn_max(0, box->along[axis].to - box->along[axis].from);
    }
    field.data = (void *)address; // NOLINT(performance-no-int-to-ptr): it may lie outside the field
    return field;
}

stn_region stn_shifted_box(const stn_piece *piece) {
    stn_region box = piece->box;
    for (int axis = 0; axis < STN_MAX_RANK; axis++) {
        box.along[axis].from += piece->shift[axis];
        box.along[axis].to += piece->shift[axis];
    }
    return box;
}

static int64_t stn_bytes_of_piece(const stn_share *share, const stn_piece *piece) {
    const stn_field *field = share->operands[piece->operand].field;
    return stn_piece_bytes(piece, field->rank, field->type);
}

stn_field stn_take_piece(const stn_ranks *ranks, const stn_share *share, const stn_piece *piece,
                         char **next) {
    stn_field packed = stn_box_of(*share->operands[piece->operand].field, &piece->box, &piece->box);
    stn_make_dense(&packed);
    packed.data = *next;
    packed.memory = ranks->is_direct ? STN_DEVICE : STN_HOST;
    *next += stn_bytes_of_piece(share, piece);
    return packed;
}

static int stn_compare_pieces(const void *left, const void *right) {
    int64_t a = ((const stn_piece *)left)->peer, b = ((const stn_piece *)right)->peer;
    return a != b ? (a > b) - (a < b) : memcmp(left, right, sizeof(stn_piece));
}

static stn_route *stn_route_of(stn_context *context, int site, int variant) {
    stn_route **first = &context->ranks->routes[site], *route = *first;
    while (route && (route->variant != variant || route->call_depth != context->depth))
        route = route->next;
    if (!route && (route = STN_NEW_TABLE(context, 0, stn_route))) {
        route->variant = variant;
        route->call_depth = context->depth;
        route->next = *first;
        *first = route;
    }
    return route;
}

static bool stn_copy_room(stn_context *context, stn_room *to, const stn_room *from) {
    return stn_resize(context, to, from->bytes) &&
           memcpy(to->data, from->data, (size_t)from->bytes);
}

// Tells each peer what is wanted of it, and learns what is owed.
static STN_COLD int stn_learn_route(stn_context *context, stn_route *route) {
    stn_ranks *ranks = context->ranks;
    const stn_piece *wanted = (const stn_piece *)ranks->pieces.data;
    route->is_known = false;
    stn_clear_messages(ranks);
    for (int64_t i = 0; i < stn_piece_count(&ranks->pieces); i++)
        ranks->sent[wanted[i].peer] += sizeof(stn_piece);
    if (stn_send_lists(context, wanted) ||
        !stn_copy_room(context, &route->wanted, &ranks->pieces) ||
        !stn_copy_room(context, &route->owed, &ranks->inbox))
        return context->status;
    stn_piece *owed = (stn_piece *)route->owed.data;
    for (int peer = 0; peer < ranks->grid.count; peer++)
        for (int64_t bytes = 0; bytes < ranks->received[peer]; bytes += sizeof(stn_piece))
            owed++->peer = peer;
    route->is_known = true;
    return STN_OK;
}

static void stn_measure_pieces(const stn_share *share, const stn_room *pieces, int64_t *lengths) {
    const stn_piece *piece = (const stn_piece *)pieces->data;
    for (int64_t i = 0; i < stn_piece_count(pieces); i++)
        lengths[piece[i].peer] += stn_bytes_of_piece(share, &piece[i]);
}

static int stn_reserve_route(stn_context *context, const stn_share *share, const stn_route *route) {
    stn_ranks *ranks = context->ranks;
    stn_clear_field_messages(context);
    stn_measure_pieces(share, &route->wanted, ranks->received);
    stn_measure_pieces(share, &route->owed, ranks->sent);
    return stn_reserve_messages(context);
}

static void stn_pack_pieces(stn_context *context, const stn_share *share, const stn_room *pieces) {
    const stn_piece *piece = (const stn_piece *)pieces->data;
    char *next = stn_outbox(context->ranks);
    for (int64_t i = 0; i < stn_piece_count(pieces); i++) {
        const stn_operand *operand = &share->operands[piece[i].operand];
        stn_field held = stn_box_of(*operand->field, &operand->own, &piece[i].box);
        stn_field packed = stn_take_piece(context->ranks, share, &piece[i], &next);
        stn_transfer(context, STN_DELIVER, &held, &packed, NULL);
    }
}

int stn_start_exchange(stn_context *context, const stn_share *share, int variant) {
    stn_room *pieces = &context->ranks->pieces;
    stn_route *route = stn_route_of(context, share->site, variant);
    if (!route || !stn_resize(context, pieces, pieces->bytes))
        return STN_ERROR_MEMORY;
    qsort(pieces->data, (size_t)stn_piece_count(pieces), sizeof(stn_piece), stn_compare_pieces);
    bool has_changed = !route->is_known || route->wanted.bytes != pieces->bytes ||
                       memcmp(route->wanted.data, pieces->data, (size_t)pieces->bytes) != 0;
    if ((!has_changed && stn_reserve_route(context, share, route)) ||
        stn_agree_on_any(context, share->site, &has_changed))
        return context->status;
    if (has_changed &&
        (stn_learn_route(context, route) || stn_reserve_route(context, share, route) ||
         stn_agree(context, share->site, NULL, 0)))
        return context->status;
    stn_pack_pieces(context, share, &route->owed);
    stn_post_messages(context);
    return context->status;
}
