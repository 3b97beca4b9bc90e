// A digital search tree: at each level, one bit of the name's hash chooses the way down.
#include "sema/name_map.h"

struct NameMap {
    const char *name;
    const void *value;
    const NameMap *below[2];
};

// The product spreads names that differ only at their end, as a1 and a2 do, over the high bits.
static guint32 path_of(const char *name) {
    return g_str_hash(name) * 2654435761U;
}

const NameMap *name_map_with(Arena *arena, const NameMap *map, const char *name,
                             const void *value) {
    const NameMap *root, **place = &root;
    for (guint32 path = path_of(name); map && map->name != name; path <<= 1) {
        NameMap *copy = arena_copy(arena, map, sizeof *map);
        *place = copy;
        place = &copy->below[path >> 31];
        map = *place;
    }
    *place =
        NEW(arena, NameMap, name, value, {map ? map->below[0] : NULL, map ? map->below[1] : NULL});
    return root;
}

const void *name_map_find(const NameMap *map, const char *name) {
    for (guint32 path = path_of(name); map && map->name != name; path <<= 1)
        map = map->below[path >> 31];
    return map ? map->value : NULL;
}

void name_map_list(Arena *arena, const NameMap *map, Names *names) {
    if (!map)
        return;
    PUSH(arena, *names, map->name);
    name_map_list(arena, map->below[0], names);
    name_map_list(arena, map->below[1], names);
}
