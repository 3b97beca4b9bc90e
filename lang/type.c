#include "lang/type.h"

#include <string.h>

const TypeInfo type_info[TYPE_COUNT] = {
    [TYPE_F32] = {"f32", "float", 4, true, 0, 0},
    [TYPE_F64] = {"f64", "double", 8, true, 0, 0},
    [TYPE_U8] = {"u8", "uint8_t", 1, false, 0, UINT8_MAX},
    [TYPE_I16] = {"i16", "int16_t", 2, false, INT16_MIN, INT16_MAX},
    [TYPE_U16] = {"u16", "uint16_t", 2, false, 0, UINT16_MAX},
    [TYPE_I32] = {"i32", "int32_t", 4, false, INT32_MIN, INT32_MAX},
    [TYPE_I64] = {"i64", "int64_t", 8, false, INT64_MIN, INT64_MAX},
    [TYPE_BOOL] = {"bool", "bool", 1, false, 0, 1},
    [TYPE_WEAK] = {"float", "double", 8, true, 0, 0},
};

bool type_from_name(const char *name, Type *type) {
    for (Type candidate = 0; candidate < TYPE_WEAK; candidate++) {
        if (strcmp(name, type_info[candidate].name) == 0) {
            *type = candidate;
            return true;
        }
    }
    return false;
}

Type type_promote(Type a, Type b) {
    static const Type strongest_first[] = {TYPE_F64, TYPE_F32, TYPE_WEAK};
    for (int i = 0; i < 3; i++)
        if (a == strongest_first[i] || b == strongest_first[i])
            return strongest_first[i];
    return TYPE_I64;
}
