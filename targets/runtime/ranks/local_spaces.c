// The rows of maps and sparse spaces that belong to a rank's own elements and ghosts.
#include "targets/runtime/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

void stn_free_local_space(stn_local_space *local) {
    stn_binding binding = {.space = local->space};
    stn_clear_binding(&binding);
    free(local->local_entries.data);
    free(local->local_rows);
    memset(local, 0, sizeof *local);
}

// Copies the local rows of a table that has an item for each entry.
static void stn_copy_local_rows(const stn_links *links, const stn_local_set *rows, void *to,
                                const void *from, int64_t item_bytes) {
    char *next = (char *)to;
    for (int64_t i = 0; i < rows->count + rows->ghosts; i++) {
        int64_t first = stn_first_link(links, rows->global[i]);
        int64_t bytes = (stn_first_link(links, rows->global[i] + 1) - first) * item_bytes;
        memcpy(next, (const char *)from + first * item_bytes, (size_t)bytes);
        next += bytes;
    }
}

void stn_copy_local_values(stn_context *context, int space) {
    const stn_field *values = &context->ranks->spaces[space].space.values;
    stn_links links;
    if (values->data && stn_links_of(context, space, &links))
        stn_copy_local_rows(&links, &context->ranks->sets[links.from], values->data,
                            context->bindings[space].space.values.data,
                            stn_type_bytes(values->type));
}

// The points of a sparse space are owned and shown as their rows are.
static int stn_follow_rows(stn_context *context, const stn_links *links, const int64_t *start,
                           stn_local_set *points) {
    const stn_local_set *rows = &context->ranks->sets[links->from];
    int ranks = context->ranks->grid.count;
    int64_t shown = 0;
    for (int64_t i = 0; i < rows->shown_start[ranks]; i++)
        shown += start[rows->shown[i] + 1] - start[rows->shown[i]];
    points->count = start[rows->count];
    points->ghosts = start[rows->count + rows->ghosts] - points->count;
    points->global = STN_NEW_TABLE(context, points->count, int64_t);
    points->ghost_start = STN_NEW_TABLE(context, ranks, int64_t);
    points->shown_start = STN_NEW_TABLE(context, ranks, int64_t);
    points->shown = STN_NEW_TABLE(context, shown, int64_t);
    if (!points->global || !points->ghost_start || !points->shown_start || !points->shown)
        return STN_ERROR_MEMORY;
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t at = start[row]; at < start[row + 1]; at++)
            points->global[at] = links->start[rows->global[row]] + at - start[row];
    shown = 0;
    for (int peer = 0; peer < ranks; peer++) {
        for (int64_t i = rows->shown_start[peer]; i < rows->shown_start[peer + 1]; i++)
            for (int64_t at = start[rows->shown[i]]; at < start[rows->shown[i] + 1]; at++)
                points->shown[shown++] = at;
        points->shown_start[peer + 1] = shown;
        points->ghost_start[peer + 1] =
            start[rows->count + rows->ghost_start[peer + 1]] - points->count;
    }
    return STN_OK;
}

// Returns the number of local entries, or -1.
static int64_t stn_make_local_rows(stn_context *context, int space, const stn_links *links) {
    stn_ranks *ranks = context->ranks;
    const stn_local_set *rows = &ranks->sets[links->from];
    stn_space *local = &ranks->spaces[space].space;
    int64_t count = rows->count + rows->ghosts;
    if (!links->start)
        return count * links->width;
    int64_t *start = STN_NEW_TABLE(context, count, int64_t);
    if (!(local->start = start))
        return -1;
    for (int64_t i = 0; i < count; i++)
        start[i + 1] = start[i] + links->start[rows->global[i] + 1] - links->start[rows->global[i]];
    int64_t *column = STN_NEW_TABLE(context, start[count], int64_t);
    if (!(local->column = column))
        return -1;
    stn_copy_local_rows(links, rows, column, links->entries, sizeof *column);
    return stn_follow_rows(context, links, start, &ranks->sets[links->points]) ? -1 : start[count];
}

// The columns of the local elements, as far as their rows are local too.
static int stn_make_local_columns(stn_context *context, int space, const stn_links *links,
                                  const int32_t *local_row) {
    const stn_space *whole = &context->bindings[space].space;
    const stn_local_set *rows = &context->ranks->sets[links->from];
    const stn_local_set *columns = &context->ranks->sets[links->to];
    stn_local_space *made = &context->ranks->spaces[space];
    int64_t count = made->space.start[rows->count + rows->ghosts], kept = 0;
    int64_t *start = STN_NEW_TABLE(context, columns->count + columns->ghosts, int64_t);
    int64_t *row_of = STN_NEW_TABLE(context, count, int64_t);
    int64_t *position = STN_NEW_TABLE(context, count, int64_t);
    made->space.column_start = start;
    made->space.column_row = row_of;
    made->space.column_position = position;
    made->local_rows = STN_NEW_TABLE(context, count, int32_t);
    if (!start || !row_of || !position || !made->local_rows || stn_index_columns(context, space))
        return STN_ERROR_MEMORY;
    for (int64_t j = 0; j < columns->count + columns->ghosts; start[++j] = kept) {
        const int64_t *ends = whole->column_start + columns->global[j];
        for (int64_t at = ends[0]; at < ends[1]; at++) {
            int64_t row = row_of[kept] = whole->column_row[at];
            if (local_row[row] < 0)
                continue;
            position[kept] =
                made->space.start[local_row[row]] + whole->column_position[at] - whole->start[row];
            made->local_rows[position[kept++]] = local_row[row];
        }
    }
    return STN_OK;
}

int stn_make_local_space(stn_context *context, int space, int32_t *const *local) {
    const stn_ranks *ranks = context->ranks;
    const stn_space *whole = &context->bindings[space].space;
    stn_local_space *made = &ranks->spaces[space];
    stn_links links;
    if (!stn_links_of(context, space, &links) || ranks->sets[links.from].size != links.rows)
        return STN_OK;
    int64_t count = stn_make_local_rows(context, space, &links);
    if (count < 0)
        return STN_ERROR_MEMORY;
    made->space.count = whole->count;
    made->space.values = made->local_entries = whole->values;
    made->local_entries.data = STN_NEW_TABLE(context, count, int32_t);
    made->space.values.data =
        whole->values.data
            ? stn_new_table(context, count, (size_t)stn_type_bytes(whole->values.type))
            : NULL;
    if (context->status || !made->local_entries.data)
        return STN_ERROR_MEMORY;
    stn_copy_local_values(context, space);
    const int64_t *entries =
        links.start ? made->space.column : (const int64_t *)made->space.values.data;
    for (int64_t at = 0; links.to >= 0 && entries && at < count; at++)
        ((int32_t *)made->local_entries.data)[at] =
            entries[at] >= 0 && entries[at] < ranks->sets[links.to].size
                ? local[links.to][entries[at]]
                : -1;
    made->exists = true;
    bool has_columns =
        links.has_columns && ranks->sets[links.to].size == context->bindings[space].shape[1];
    return has_columns ? stn_make_local_columns(context, space, &links, local[links.from]) : STN_OK;
}
