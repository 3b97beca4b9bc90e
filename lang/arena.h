// One arena owns everything that a compilation allocates, so no tree is ever freed node by node.
#ifndef STNC_LANG_ARENA_H
#define STNC_LANG_ARENA_H

#include <glib.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)
// The bytes that it holds, without those of adopted objects.
size_t arena_size(const Arena *arena);

// Zeroed memory.
void *arena_alloc(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

// Ties an object from elsewhere to the arena's lifetime, and returns it.
void *arena_adopt(Arena *arena, void *object, GDestroyNotify destroy);
// A hash table keyed by pointer, and a growing string, both freed with the arena.
GHashTable *arena_map(Arena *arena);
GString *arena_string(Arena *arena);

// NEW(arena, Point, .x = 1) is a compound literal that lives in the arena.
#define NEW(arena, Type, ...) ((Type *)arena_copy(arena, &(Type){__VA_ARGS__}, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

// A typed, growing array in an arena. All zeros is the empty list.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

// Returns `items`, or a copy of them, with room for one more.
void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size);

// Appends a value. `list` is evaluated more than once.
#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                           \
        (list).items =                                                                             \
            arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof(pushed_));      \
        (list).items[(list).count++] = pushed_;                                                    \
    } while (0)

// Keeps the order of the rest.
#define REMOVE_AT(list, at)                                                                        \
    do {                                                                                           \
        (list).count--;                                                                            \
        for (int moved_ = at; moved_ < (list).count; moved_++)                                     \
            (list).items[moved_] = (list).items[moved_ + 1];                                       \
    } while (0)

#define LAST(list) ((list).items[(list).count - 1])

// Binds `item` to a copy of each element in turn. The list may grow meanwhile.
#define EACH(item, list)                                                                           \
    for (int item##_at = 0, item##_busy = 0; !item##_busy && item##_at < (list).count;             \
         item##_at++)                                                                              \
        for (__typeof__(*(list).items) item = (item##_busy = 1, (list).items[item##_at]);          \
             item##_busy; item##_busy = 0)

// Binds `item` to the address of each element in turn.
#define EACH_REF(item, list)                                                                       \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item != NULL && item < (list).items + (list).count; item++)

#endif
