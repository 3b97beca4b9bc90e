// A map from interned names that never changes: adding a name gives a new map, which shares most of
// the old one. NULL is the empty map.
#ifndef STNC_SEMA_NAME_MAP_H
#define STNC_SEMA_NAME_MAP_H

#include "lang/arena.h"

typedef struct NameMap NameMap;
typedef LIST(const char *) Names;

const NameMap *name_map_with(Arena *arena, const NameMap *map, const char *name, const void *value);
// NULL if the name is not there.
const void *name_map_find(const NameMap *map, const char *name);
// Appends the names, in an order that is the same on every run.
void name_map_list(Arena *arena, const NameMap *map, Names *names);

#endif
