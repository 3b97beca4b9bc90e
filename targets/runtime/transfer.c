// Copies between layouts. The work is cut into pieces of rows, which threads share.
#include "targets/runtime/context.h"

#include <string.h>

enum {
    STN_THREADED_COPY_BYTES = 1 << 20,
    // In a transposition each element of a piece is on its own cache line, which later rows reuse.
    STN_TRANSPOSED_PIECE = 64,
};

typedef struct {
    int64_t extent, inner_step, outer_step; // steps are in bytes
    const int64_t *order;
} stn_transfer_axis;

typedef struct {
    stn_direction direction;
    char *inner, *outer;
    int bytes, rank;
    stn_transfer_axis axes[STN_MAX_RANK]; // last axis first
    int64_t piece_length;
} stn_transfer_plan;

// Joins the axis to the one inside it where both sides run on without a gap.
static void stn_add_transfer_axis(stn_transfer_plan *plan, stn_transfer_axis axis) {
    stn_transfer_axis *inside = &plan->axes[plan->rank - 1];
    if (inside->extent == 1 && !inside->order)
        *inside = axis;
    else if (!inside->order && !axis.order &&
             axis.inner_step == inside->inner_step * inside->extent &&
             axis.outer_step == inside->outer_step * inside->extent)
        inside->extent *= axis.extent;
    else
        plan->axes[plan->rank++] = axis;
}

static void stn_exchange_bytes(char *a, char *b, size_t count) {
    char held[4096];
    for (size_t done = 0; done < count; done += sizeof held) {
        size_t part = count - done < sizeof held ? count - done : sizeof held;
        memcpy(held, a + done, part);
        memcpy(a + done, b + done, part);
        memcpy(b + done, held, part);
    }
}

static void stn_move_bytes(stn_direction direction, char *inner, char *outer, size_t count) {
    char *to = direction == STN_FETCH ? inner : outer;
    const char *from = direction == STN_FETCH ? outer : inner;
    // Constant lengths become single moves.
    if (direction == STN_EXCHANGE)
        stn_exchange_bytes(inner, outer, count);
    else if (count == 8)
        memcpy(to, from, 8);
    else if (count == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, count);
}

// Pieces are numbered down the rows first.
static void stn_move_piece(const stn_transfer_plan *plan, int64_t piece) {
    char *inner = plan->inner, *outer = plan->outer;
    for (int k = 1; k < plan->rank; k++) {
        const stn_transfer_axis *axis = &plan->axes[k];
        int64_t index = piece % axis->extent;
        piece /= axis->extent;
        inner += index * axis->inner_step;
        outer += (axis->order ? axis->order[index] : index) * axis->outer_step;
    }
    stn_transfer_axis row = plan->axes[0];
    int64_t first = piece * plan->piece_length, bytes = plan->bytes;
    int64_t end = first + plan->piece_length < row.extent ? first + plan->piece_length : row.extent;
    bool is_contiguous = !row.order && row.inner_step == bytes && row.outer_step == bytes;
    int64_t run = is_contiguous ? end - first : 1;
    for (int64_t i = first; i < end; i += run)
        stn_move_bytes(plan->direction, inner + i * row.inner_step,
                       outer + (row.order ? row.order[i] : i) * row.outer_step,
                       (size_t)(run * bytes));
}

static bool stn_is_transposition(const stn_transfer_plan *plan) {
    int64_t along_row = plan->axes[0].outer_step;
    for (int k = 1; k < plan->rank; k++)
        if (plan->axes[k].outer_step == plan->bytes && along_row != plan->bytes)
            return true;
    return false;
}

static void stn_move_pieces(const stn_transfer_plan *plan, int64_t count, int threads) {
#ifdef _OPENMP
    if (threads > 1) {
#pragma omp parallel for num_threads(threads) schedule(static)
        for (int64_t piece = 0; piece < count; piece++)
            stn_move_piece(plan, piece);
        return;
    }
#endif
    (void)threads;
    for (int64_t piece = 0; piece < count; piece++)
        stn_move_piece(plan, piece);
}

void stn_transfer_on_host(stn_context *context, stn_direction direction, const stn_field *inner,
                          const stn_field *outer, const int64_t *const *order) {
    int64_t count = stn_element_count(inner);
    if (count == 0)
        return;
    int bytes = stn_type_bytes(inner->type);
    stn_transfer_plan plan = {
        direction, (char *)inner->data, (char *)outer->data, bytes, 1, {{1, 0, 0, NULL}}, 0};
    for (int axis = inner->rank - 1; axis >= 0; axis--)
        stn_add_transfer_axis(
            &plan, (stn_transfer_axis){inner->shape[axis], inner->stride[axis] * bytes,
                                       outer->stride[axis] * bytes, order ? order[axis] : NULL});

    // A few long rows are cut once for each thread, so that memcpy may stream past the cache.
    int threads = count * bytes >= STN_THREADED_COPY_BYTES ? context->threads : 1;
    int64_t width = plan.axes[0].extent, rows = count / width;
    plan.piece_length = stn_is_transposition(&plan) ? (int64_t)STN_TRANSPOSED_PIECE
                        : rows < 8 * threads        ? (width + threads - 1) / threads
                                                    : width;
    stn_move_pieces(&plan, rows * ((width + plan.piece_length - 1) / plan.piece_length), threads);

    int copies = direction == STN_EXCHANGE ? 2 : 1;
    context->counts.passes++;
    context->counts.moved_bytes += 2 * copies * count * bytes;
}
