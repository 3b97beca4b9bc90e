// Cuts a needed region into the pieces that ranks hold. Neighbours, periodic ends, and blocks that
// are thinner than the halo or empty are all this one case.
#include "targets/runtime/ranks/blocks.h"

#include "lang/scalar_math.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A long list of single points is not searched from its start for each.
enum { STN_MERGE_REACH = 64 };

void *stn_resize(stn_context *context, stn_room *room, int64_t bytes) {
    if (!room->data || bytes > room->capacity) {
        stn_room grown;
        if (!stn_allocate(&grown, stn_max(bytes, room->capacity + room->capacity / 2), false)) {
            stn_fail(context, STN_ERROR_MEMORY,
                     "there is not enough memory for %" PRId64 " bytes of halos", bytes);
            return NULL;
        }
        if (room->data)
            memcpy(grown.data, room->data, (size_t)room->bytes);
        free(room->base);
        *room = grown;
    }
    room->bytes = bytes;
    return room->data;
}

typedef struct {
    stn_context *context;
    const stn_rank_grid *grid;
    stn_room *pieces;
    const stn_axis *axes;
    int rank;
} stn_cutter;

static int stn_keep_piece(const stn_cutter *cutter, const stn_piece *piece) {
    stn_piece *kept = (stn_piece *)cutter->pieces->data;
    int64_t count = stn_piece_count(cutter->pieces);
    for (int64_t i = count - 1; i >= 0 && i >= count - STN_MERGE_REACH; i--) {
        if (kept[i].peer != piece->peer || kept[i].operand != piece->operand ||
            memcmp(kept[i].shift, piece->shift, sizeof piece->shift) != 0)
            continue;
        stn_region both = stn_hull(kept[i].box, &piece->box, cutter->rank);
        if (stn_region_volume(&both, cutter->rank) <=
            stn_region_volume(&kept[i].box, cutter->rank) +
                stn_region_volume(&piece->box, cutter->rank)) {
            kept[i].box = both;
            return STN_OK;
        }
    }
    kept = (stn_piece *)stn_resize(cutter->context, cutter->pieces,
                                   (count + 1) * (int64_t)sizeof *piece);
    if (kept)
        kept[count] = *piece;
    return kept ? STN_OK : STN_ERROR_MEMORY;
}

static int stn_part_holding(const stn_cutter *cutter, const stn_axis *axis, int64_t index) {
    int part = 0;
    for (int end = axis->dimension < 0 ? 1 : cutter->grid->divisions[axis->dimension].parts;
         end - part > 1;) {
        int middle = part + (end - part) / 2;
        if (stn_cut_at(cutter->context, cutter->grid, axis, middle) <= index)
            part = middle;
        else
            end = middle;
    }
    return part;
}

// Until the last axis is cut, `peer` is a number in the grid. Of the ranks that hold the same
// block it is the one in line with this rank.
static int stn_cut_piece(const stn_cutter *cutter, stn_piece piece, int number, bool is_own) {
    const stn_rank_grid *grid = cutter->grid;
    if (number == cutter->rank) {
        piece.peer = grid->rank_at ? grid->rank_at[piece.peer] : piece.peer;
        return is_own ? STN_OK : stn_keep_piece(cutter, &piece);
    }
    const stn_axis *axis = &cutter->axes[number];
    const stn_interval needed = piece.box.along[number];
    for (int64_t from = needed.from; from < needed.to && axis->extent > 0;) {
        stn_piece part = piece;
        int64_t inside = stn_periodic(from, axis->extent), shift = from - inside;
        int holder = stn_part_holding(cutter, axis, inside);
        from = stn_min(needed.to, shift + stn_cut_at(cutter->context, grid, axis, holder + 1));
        part.box.along[number] = (stn_interval){inside, from - shift};
        part.shift[number] = shift;
        if (axis->dimension >= 0)
            part.peer += (holder - grid->divisions[axis->dimension].place) *
                         grid->divisions[axis->dimension].stride;
        if (stn_cut_piece(cutter, part, number + 1,
                          is_own && shift == 0 && part.peer == piece.peer))
            return STN_ERROR_MEMORY;
    }
    return STN_OK;
}

int stn_add_pieces(stn_context *context, const stn_rank_grid *grid, stn_room *pieces, int operand,
                   const stn_axis *axes, int rank, const stn_region *needed) {
    const stn_cutter cutter = {context, grid, pieces, axes, rank};
    stn_piece piece;
    memset(&piece, 0, sizeof piece); // lists of pieces are compared as bytes
    piece.peer = grid->number;
    piece.operand = operand;
    memcpy(piece.box.along, needed->along, (size_t)rank * sizeof(stn_interval));
    return stn_cut_piece(&cutter, piece, 0, true);
}
