// The device's copies of maps and sparse spaces. They last until the next bind or update.
#include "targets/runtime/cuda/device.cuh"

enum { STN_SPACE_TABLES = 6, STN_TABLE_ALIGNMENT = 256 };

struct stn_space_table {
    const void **pointer; // first to the host's table, then to its copy
    int64_t bytes;
};

static void stn_list_tables(const stn_binding *binding, int rank, stn_space *space,
                            stn_space_table *tables) {
    int64_t rows = 1;
    for (int axis = 0; space->start && axis < rank - 1; axis++)
        rows *= binding->shape[axis];
    const int64_t index = sizeof(int64_t);
    tables[0] = {(const void **)&space->values.data,
                 space->count * stn_type_bytes(space->values.type)};
    tables[1] = {(const void **)&space->start, (rows + 1) * index};
    tables[2] = {(const void **)&space->column, space->count * index};
    tables[3] = {(const void **)&space->column_start, (binding->shape[1] + 1) * index};
    tables[4] = {(const void **)&space->column_row, space->count * index};
    tables[5] = {(const void **)&space->column_position, space->count * index};
}

static int64_t stn_padded_bytes(const stn_space_table *table) {
    return *table->pointer ? (table->bytes + STN_TABLE_ALIGNMENT) & -STN_TABLE_ALIGNMENT : 0;
}

static STN_COLD int stn_send_space(stn_context *context, int number) {
    stn_device_space *copy = &context->device->space_copies[number];
    const stn_space_info *info = &context->module->spaces[number];
    stn_space_table tables[STN_SPACE_TABLES];
    if (stn_index_columns(context, number))
        return STN_ERROR_MEMORY;
    copy->space = context->spaces[number];
    stn_list_tables(&context->bindings[number], info->rank, &copy->space, tables);
    int64_t bytes = 0;
    for (const stn_space_table &table : tables)
        bytes += stn_padded_bytes(&table);
    if (bytes > copy->memory.capacity) {
        stn_free_block(&copy->memory);
        if (!stn_allocate_block(&copy->memory, bytes))
            return stn_fail(context, STN_ERROR_MEMORY,
                            "there is not enough memory on the GPU for '%s'", info->name);
    }
    char *next = (char *)copy->memory.data;
    for (const stn_space_table &table : tables) {
        if (!*table.pointer)
            continue;
        if (stn_send(context, next, *table.pointer, (size_t)table.bytes))
            return context->status;
        *table.pointer = next;
        next += stn_padded_bytes(&table);
    }
    return stn_send(context, &context->device->spaces[number], &copy->space, sizeof(stn_space));
}

int stn_send_spaces(stn_context *context, const stn_kernel_info *kernel) {
    for (int i = 0; i < kernel->space_count; i++) {
        stn_binding *binding = &context->bindings[kernel->spaces[i]];
        if (!binding->is_on_device && stn_send_space(context, kernel->spaces[i]))
            return context->status;
        binding->is_on_device = true;
    }
    return STN_OK;
}
