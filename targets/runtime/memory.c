// The context's memory: a pool of blocks for fields, and each thread's scratch.
#include "targets/runtime/processor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#ifndef MADV_HUGEPAGE // hidden, with the function, under -std=c99 and -std=c11
#define MADV_HUGEPAGE 14
int madvise(void *address, size_t length, int advice);
#endif
#endif

enum {
    STN_BLOCK_ALIGNMENT = 64,
    STN_HUGE_PAGE_BYTES = 2 << 20,
    // A block outlives this many calls that do not use it, so that kernels can take turns.
    STN_IDLE_CALLS = 8,
};

static bool stn_wants_huge_pages(int64_t bytes) {
    return bytes >= STN_HUGE_PAGE_BYTES / 2;
}

// Rounds up by an eighth at most, or to a huge page. A block serves only its own class: a repeated
// call then finds all that it needs, and a loop over many shapes holds few blocks.
static int64_t stn_size_class(int64_t bytes) {
    int64_t step = stn_wants_huge_pages(bytes) ? STN_HUGE_PAGE_BYTES : STN_BLOCK_ALIGNMENT;
    while (step < bytes / 16)
        step *= 2;
    return bytes == 0 ? step : (bytes + step - 1) & -step;
}

void stn_ask_for_huge_pages(void *data, int64_t bytes) {
    int64_t before = (int64_t)(-(uintptr_t)data & (STN_HUGE_PAGE_BYTES - 1));
    if (!stn_wants_huge_pages(bytes - before))
        return;
#ifdef __linux__
    madvise((char *)data + before, (size_t)(bytes - before), MADV_HUGEPAGE);
#endif
}

// Aligns by hand because C99 has no aligned allocation, and C11 none that leaves zeros untouched.
bool stn_allocate(stn_allocation *memory, int64_t capacity, bool zeroed) {
    bool is_huge = stn_wants_huge_pages(capacity);
    uintptr_t alignment = is_huge ? STN_HUGE_PAGE_BYTES : STN_BLOCK_ALIGNMENT;
    if ((uint64_t)capacity > PTRDIFF_MAX - alignment)
        return false;
    size_t padded = (size_t)capacity + alignment;
    char *base = (char *)(zeroed ? calloc(1, padded) : malloc(padded));
    if (!base)
        return false;
    *memory = (stn_allocation){base, base + (-(uintptr_t)base & (alignment - 1)), 0, capacity};
    stn_ask_for_huge_pages(memory->data, capacity);
    return true;
}

// Frees the unreferenced blocks that were last used before the given call.
static void stn_free_idle_blocks(stn_context *context, int64_t before_call) {
    for (stn_block **link = &context->pool, *block; (block = *link) != NULL;) {
        if (block->references == 0 && block->last_call < before_call) {
            *link = block->next;
            stn_processor_of(context)->free_block(&block->memory);
            free(block);
        } else {
            link = &block->next;
        }
    }
}

static STN_COLD stn_block *stn_grow_pool(stn_context *context, int64_t capacity) {
    stn_block *block = (stn_block *)calloc(1, sizeof *block);
    if (!block || !stn_processor_of(context)->allocate_block(&block->memory, capacity)) {
        // What the pool holds in reserve must not make the next, smaller call fail too.
        stn_free_idle_blocks(context, INT64_MAX);
        free(block);
        return NULL;
    }
    block->writable = true;
    block->next = context->pool;
    return context->pool = block;
}

static stn_block *stn_take_block(stn_context *context, int64_t bytes) {
    int64_t capacity = stn_size_class(bytes);
    stn_block *block = context->pool;
    while (block && (block->references || block->memory.capacity != capacity))
        block = block->next;
    if (!block && !(block = stn_grow_pool(context, capacity)))
        return NULL;
    block->references = 1;
    block->memory.bytes = bytes;
    block->last_call = context->finished_calls;
    return block;
}

static bool stn_home_fits(const stn_block *home, const stn_field *field) {
    return home && home->view && home->writable && home->references == 0 &&
           home->view->type == field->type && stn_same_shape(home->view, field);
}

static STN_COLD int stn_refuse_field(stn_context *context, const stn_field *field) {
    bool is_negative = false;
    for (int axis = 0; axis < field->rank; axis++)
        is_negative |= field->shape[axis] < 0;
    if (is_negative)
        stn_fail(context, STN_ERROR_ARGUMENT, "a field cannot have the negative shape ");
    else
        stn_fail(context, STN_ERROR_MEMORY, "there is not enough memory for a field of shape ");
    return stn_say_list(context, field->shape, field->rank);
}

int stn_field_new(stn_context *context, stn_field *field, stn_block *home) {
    if (stn_home_fits(home, field)) {
        *field = stn_field_share(home->view);
        return STN_OK;
    }
    int64_t count = stn_make_dense(field);
    field->block = count < 0 ? NULL : stn_take_block(context, count * stn_type_bytes(field->type));
    if (!field->block)
        return stn_refuse_field(context, field);
    field->data = field->block->memory.data;
    field->memory = stn_processor_of(context)->memory;
    return STN_OK;
}

bool stn_field_is_own(const stn_field *field) {
    return field->block && field->block->writable && field->block->references == 1;
}

int stn_field_own(stn_context *context, stn_field *field, stn_block *home, bool keep) {
    if (stn_field_is_own(field))
        return STN_OK;
    stn_field fresh = *field;
    int status = stn_field_new(context, &fresh, home);
    if (status)
        return status;
    if (keep)
        stn_transfer(context, STN_FETCH, &fresh, field, NULL);
    stn_field_release(field);
    *field = fresh;
    return STN_OK;
}

stn_field stn_field_share(const stn_field *field) {
    if (field->block)
        field->block->references++;
    return *field;
}

void stn_field_release(stn_field *field) {
    static const stn_field no_field = {0};
    if (field->block)
        field->block->references--;
    *field = no_field;
}

static int64_t stn_scratch_count(const stn_context *context) {
    return (int64_t)context->scratch_threads * context->module->private_slots;
}

int stn_reserve_scratch(stn_context *context) {
    int64_t count = (int64_t)context->threads * context->module->private_slots;
    stn_allocation *table = STN_NEW_TABLE(context, count, stn_allocation);
    if (!table)
        return STN_ERROR_MEMORY;
    for (int64_t i = 0; i < stn_scratch_count(context); i++)
        table[i] = context->scratch[i];
    free(context->scratch);
    context->scratch = table;
    context->scratch_threads = context->threads;
    return STN_OK;
}

static STN_COLD bool stn_grow_scratch(stn_allocation *memory, int64_t bytes) {
    if (bytes < 0 || bytes > STN_MAX_BYTES)
        return false;
    // Doubling keeps the copying linear for scratch that grows an item at a time.
    int64_t wanted = bytes > 2 * memory->capacity ? bytes : 2 * memory->capacity;
    stn_allocation grown;
    if (!stn_allocate(&grown, stn_size_class(wanted), true))
        return false;
    if (memory->data)
        memcpy(grown.data, memory->data, (size_t)memory->bytes);
    free(memory->base);
    *memory = grown;
    return true;
}

void *stn_private(stn_context *context, int thread, int slot, int64_t bytes) {
    stn_allocation *memory = &context->scratch[thread * context->module->private_slots + slot];
    bool fits = memory->data && bytes >= 0 && bytes <= memory->capacity;
    if (!fits && !stn_grow_scratch(memory, bytes)) {
        stn_fail(context, STN_ERROR_MEMORY,
                 "there is not enough memory for %" PRId64 " bytes of scratch", bytes);
        return NULL;
    }
    if (memory->bytes < bytes)
        memory->bytes = bytes;
    return memory->data;
}

void stn_reclaim_memory(stn_context *context) {
    stn_free_idle_blocks(context, ++context->finished_calls - STN_IDLE_CALLS);
    stn_free_memos(context, false);
    stn_counts *counts = &context->counts;
    counts->field_bytes = counts->scratch_bytes = 0;
    for (stn_block *block = context->pool; block; block = block->next) {
        block->references = 0;
        counts->field_bytes += block->memory.bytes;
    }
    for (int64_t i = 0; i < stn_scratch_count(context); i++)
        counts->scratch_bytes += context->scratch[i].bytes;
}

void stn_free_memory(stn_context *context) {
    stn_free_idle_blocks(context, INT64_MAX);
    if (context->device)
        stn_processor_of(context)->close(context);
    for (int64_t i = 0; i < stn_scratch_count(context); i++)
        free(context->scratch[i].base);
    free(context->scratch);
}
