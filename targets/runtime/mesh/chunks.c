// Chunks: each set cut into equally many runs of elements. They are the tiles of a mesh, and the
// owners of what is scattered. They depend on the bindings alone, never on the threads.
#include "targets/runtime/mesh/mesh.h"

#include <stdlib.h>

enum {
    STN_CHUNK_ELEMENTS = 2048,
    STN_FEWEST_CHUNKS = 8,
    // A row that spans two chunks is computed by both, so a chunk is this many spans long.
    STN_SPANS_IN_CHUNK = 8,
    STN_SPAN_SAMPLES = 4096,
};

// A relation as it is packed.
typedef struct {
    int from, to;
    int64_t count, width; // of the rows; a sparse space's width is that of a slice
    const int64_t *start;
    const int32_t *index;
} stn_packed;

static stn_packed stn_packed_rows(const stn_inspector *inspector, int relation) {
    stn_rows rows = stn_rows_of(inspector, relation, false);
    return (stn_packed){
        rows.from,
        rows.to,
        stn_set_size(inspector, rows.from),
        rows.start ? inspector->mesh->slice_rows : rows.width,
        rows.start ? (const int64_t *)stn_items(inspector, STN_STARTS, relation, STN_ALL) : NULL,
        (const int32_t *)stn_items(inspector, rows.start ? STN_COLUMNS : STN_ENTRIES, relation,
                                   STN_ALL)};
}

// Where the entries before this row end. Within a slice, that is the slice's end.
static inline int64_t stn_entries_before(const stn_packed *rows, int64_t row) {
    return (rows->start ? rows->start[(row + rows->width - 1) / rows->width] : row) * rows->width;
}

// The least and the greatest entry of some rows. The first is above the second if they have none.
static inline stn_size_range stn_entry_span(const stn_packed *rows, int64_t from, int64_t to) {
    uint32_t least = INT32_MAX; // -1 is then above all
    int32_t most = -1;
    for (int64_t entry = stn_entries_before(rows, from), end = stn_entries_before(rows, to);
         entry < end; entry++) {
        least = (uint32_t)rows->index[entry] < least ? (uint32_t)rows->index[entry] : least;
        most = rows->index[entry] > most ? rows->index[entry] : most;
    }
    return (stn_size_range){least, most};
}

static int64_t stn_most_chunks_for_scatter(const stn_inspector *inspector, int relation) {
    stn_packed rows = stn_packed_rows(inspector, relation);
    int64_t spans = 1;
    int64_t samples = 0;
    for (int64_t row = 0; rows.index && row < rows.count;
         row += rows.count / STN_SPAN_SAMPLES + 1, samples++) {
        stn_size_range span = stn_entry_span(&rows, row, row + 1);
        spans += stn_max(0, span.high - span.low);
    }
    return stn_set_size(inspector, rows.to) * samples / (STN_SPANS_IN_CHUNK * spans);
}

static int64_t stn_chunk_count(const stn_inspector *inspector) {
    const stn_mesh *mesh = inspector->mesh;
    int64_t largest = 0;
    for (int set = 0; set < mesh->set_count; set++)
        largest = stn_max(largest, stn_set_size(inspector, set));
    int64_t count = largest / STN_CHUNK_ELEMENTS;
    for (int relation = 0; mesh->has_scatter && relation < mesh->relation_count; relation++)
        if (!stn_rows_of(inspector, relation, false).start)
            count = stn_min(count, stn_most_chunks_for_scatter(inspector, relation));
    return stn_max(count, stn_min(STN_FEWEST_CHUNKS, largest / STN_SLICE_ROWS + 1));
}

void stn_inspect_chunks(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    int64_t count = stn_chunk_count(inspector);
    int64_t elements = stn_set_size(inspector, request->subject);
    int64_t size = (elements / count / STN_SLICE_ROWS + 1) * STN_SLICE_ROWS; // no slice is cut
    int32_t *starts = (int32_t *)stn_make_table(inspector, table, STN_I32, count + 1, 0);
    for (int64_t chunk = 0; starts && chunk <= count; chunk++)
        starts[chunk] = (int32_t)stn_min(chunk * size, elements);
}

typedef struct {
    int64_t count;
    uint32_t size;
} stn_chunking;

static stn_chunking stn_chunks_of(const stn_inspector *inspector, int set) {
    const stn_field *starts = stn_table(inspector, (stn_request){STN_CHUNKS, set, 0, 0, NULL});
    return starts ? (stn_chunking){starts->shape[0] - 1,
                                   (uint32_t)stn_max(1, ((const int32_t *)starts->data)[1])}
                  : (stn_chunking){0, 1};
}

static void stn_extend_reach(const stn_inspector *inspector, int relation, int32_t *reach) {
    stn_packed rows = stn_packed_rows(inspector, relation);
    stn_chunking own = stn_chunks_of(inspector, rows.from);
    stn_chunking targets = stn_chunks_of(inspector, rows.to);
    for (int64_t chunk = 0; !inspector->context->status && chunk < own.count; chunk++) {
        stn_size_range span = stn_entry_span(&rows, stn_min(chunk * own.size, rows.count),
                                             stn_min((chunk + 1) * own.size, rows.count));
        if (span.high < 0)
            continue;
        reach[chunk] = (int32_t)stn_max(reach[chunk], span.high / targets.size);
        reach[span.low / targets.size] = (int32_t)stn_max(reach[span.low / targets.size], chunk);
    }
}

void stn_inspect_reach(const stn_inspector *inspector, const stn_request *request,
                       stn_field *table) {
    (void)request;
    int64_t count = stn_chunks_of(inspector, 0).count;
    int32_t *reach = (int32_t *)stn_make_table(inspector, table, STN_I32, count, 0);
    for (int relation = 0; reach && relation < inspector->mesh->relation_count; relation++)
        stn_extend_reach(inspector, relation, reach);
    for (int64_t chunk = 1; reach && chunk < count; chunk++)
        reach[chunk] = (int32_t)stn_max(stn_max(reach[chunk], reach[chunk - 1]), chunk);
}

// Counts each row once for each chunk that it has an entry in, and lists it there if `owned` is
// given.
static void stn_deal_rows(const stn_inspector *inspector, int relation, int64_t *ends,
                          int32_t *owned) {
    stn_packed rows = stn_packed_rows(inspector, relation);
    stn_chunking chunks = stn_chunks_of(inspector, rows.to);
    int64_t *rows_seen = STN_NEW_TABLE(inspector->context, chunks.count, int64_t);
    for (int64_t row = 0; !inspector->context->status && row < rows.count; row++) {
        for (const int32_t *entry = rows.index + row * rows.width;
             entry < rows.index + (row + 1) * rows.width; entry++) {
            uint32_t chunk = (uint32_t)*entry / chunks.size;
            if (*entry < 0 || rows_seen[chunk] > row)
                continue;
            rows_seen[chunk] = row + 1;
            if (owned)
                owned[ends[chunk]] = (int32_t)row;
            ends[chunk]++;
        }
    }
    free(rows_seen);
}

void stn_inspect_shares(const stn_inspector *inspector, const stn_request *request,
                        stn_field *table) {
    int64_t count = stn_chunks_of(inspector, 0).count;
    int64_t *starts = (int64_t *)stn_make_table(inspector, table, STN_I64, count + 1, 0);
    if (!starts)
        return;
    stn_deal_rows(inspector, request->subject, starts + 1, NULL);
    for (int64_t chunk = 0; chunk < count; chunk++)
        starts[chunk + 1] += starts[chunk];
}

void stn_inspect_owned(const stn_inspector *inspector, const stn_request *request,
                       stn_field *table) {
    int64_t count = stn_chunks_of(inspector, 0).count;
    const int64_t *starts = (const int64_t *)stn_items(inspector, STN_SHARES, request->subject, 0);
    int32_t *owned =
        starts ? (int32_t *)stn_make_table(inspector, table, STN_I32, starts[count], 0) : NULL;
    int64_t *ends = owned ? STN_NEW_TABLE(inspector->context, count, int64_t) : NULL;
    if (!ends)
        return;
    for (int64_t chunk = 0; chunk < count; chunk++)
        ends[chunk] = starts[chunk];
    stn_deal_rows(inspector, request->subject, ends, owned);
    free(ends);
}
