// Scalar types and their values.
#ifndef STNC_LANG_TYPE_H
#define STNC_LANG_TYPE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_RANK = 6 };

typedef enum {
    TYPE_F32,
    TYPE_F64,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_I64,
    TYPE_BOOL,
    TYPE_WEAK, // an f64 that takes the type of any float it meets; programs cannot name it
    TYPE_COUNT
} Type;

typedef struct {
    const char *name, *c_name;
    int bytes;
    bool is_float;
    int64_t min, max; // of an integer or bool
} TypeInfo;

extern const TypeInfo type_info[TYPE_COUNT];

// Floats of any width are held in `f`; integers and bools in `i`.
typedef union {
    int64_t i;
    double f;
} Number;

static inline bool type_is_float(Type type) {
    return type_info[type].is_float;
}

static inline bool type_is_integer(Type type) {
    return !type_is_float(type) && type != TYPE_BOOL;
}

bool type_from_name(const char *name, Type *type);
// The type in which arithmetic on the two is done.
Type type_promote(Type a, Type b);

#endif
