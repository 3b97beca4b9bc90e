#include "lang/arena.h"

#include <stdalign.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16 };

typedef struct Adopted {
    struct Adopted *next;
    void *object;
    GDestroyNotify destroy;
} Adopted;

struct Arena {
    GPtrArray *chunks;
    char *next;
    size_t left, size;
    Adopted *adopted;
};

Arena *arena_new(void) {
    Arena *arena = g_new0(Arena, 1);
    arena->chunks = g_ptr_array_new_with_free_func(g_free);
    return arena;
}

void arena_free(Arena *arena) {
    for (Adopted *entry = arena->adopted; entry; entry = entry->next)
        entry->destroy(entry->object);
    g_ptr_array_unref(arena->chunks);
    g_free(arena);
}

size_t arena_size(const Arena *arena) {
    return arena->size;
}

void *arena_alloc(Arena *arena, size_t bytes) {
    bytes = (MAX(bytes, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > arena->left) {
        arena->left = MAX(bytes, CHUNK_BYTES);
        arena->next = g_malloc0(arena->left);
        arena->size += arena->left;
        g_ptr_array_add(arena->chunks, arena->next);
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_alloc(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_adopt(Arena *arena, void *object, GDestroyNotify destroy) {
    arena->adopted = NEW(arena, Adopted, arena->adopted, object, destroy);
    return object;
}

GHashTable *arena_map(Arena *arena) {
    return arena_adopt(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

GString *arena_string(Arena *arena) {
    return arena_adopt(arena, g_string_new(NULL), free_string);
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = MAX(4, 2 * count);
    void *larger = arena_alloc(arena, (size_t)*capacity * item_size);
    return count ? memcpy(larger, items, (size_t)count * item_size) : larger;
}
