// Single values in memory.
#ifndef STN_SCALAR_H
#define STN_SCALAR_H

#include "lang/inline.h"
#include "targets/runtime/module.h"

#include <string.h>

typedef union {
    float f32;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
} stn_stored;

STN_ROUTINE int stn_type_bytes(stn_type type) {
    return type == STN_F64 || type == STN_I64   ? 8
           : type == STN_F32 || type == STN_I32 ? 4
           : type == STN_I16 || type == STN_U16 ? 2
                                                : 1;
}

// Between memory of the given type, at any alignment, and a scalar. A store keeps an integer's low
// bits, and rounds a float.
STN_ROUTINE stn_scalar stn_load(stn_type type, const void *from) {
    stn_stored stored;
    stn_scalar value = {0};
    switch (type) {
    case STN_F32: memcpy(&stored, from, 4), value.f = stored.f32; break;
    case STN_I16: memcpy(&stored, from, 2), value.i = stored.i16; break;
    case STN_U16: memcpy(&stored, from, 2), value.i = stored.u16; break;
    case STN_I32: memcpy(&stored, from, 4), value.i = stored.i32; break;
    case STN_U8: value.i = *(const uint8_t *)from; break;
    case STN_BOOL: value.i = *(const uint8_t *)from != 0; break;
    case STN_F64:
    case STN_I64: memcpy(&value, from, 8); break;
    }
    return value;
}

STN_ROUTINE void stn_store(stn_type type, void *to, stn_scalar value) {
    stn_stored stored;
    switch (type) {
    case STN_F32: stored.f32 = (float)value.f, memcpy(to, &stored, 4); break;
    case STN_I16:
    case STN_U16: stored.u16 = (uint16_t)value.i, memcpy(to, &stored, 2); break;
    case STN_I32: stored.i32 = (int32_t)value.i, memcpy(to, &stored, 4); break;
    case STN_U8: *(uint8_t *)to = (uint8_t)value.i; break;
    case STN_BOOL: *(uint8_t *)to = value.i != 0; break;
    case STN_F64:
    case STN_I64: memcpy(to, &value, 8); break;
    }
}

#endif
