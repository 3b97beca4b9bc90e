// Shorthand for writing a module's tables by hand, and for calling its kernels.
#ifndef STNC_TESTS_UNIT_MODULE_TABLES_H
#define STNC_TESTS_UNIT_MODULE_TABLES_H

#include <glib.h>
#include <string.h>

#include "targets/runtime/host.h"
#include "targets/runtime/kernel.h"
#include "tests/unit/unit.h"

// clang-format off
#define LIST(type, ...) ((const type[]){__VA_ARGS__})
#define LENGTH(type, ...) ((int)(sizeof LIST(type, __VA_ARGS__) / sizeof(type)))

#define NUMBER(value) (&(const stn_extent){STN_EXTENT_CONSTANT, value})
#define SIZE(index) (&(const stn_extent){STN_EXTENT_SIZE, index})
#define POINTS(space) (&(const stn_extent){STN_EXTENT_POINTS, space})
#define FORMULA(kind, left, right) (&(const stn_extent){STN_EXTENT_##kind, 0, left, right})
#define EXTENTS(...) .rank = LENGTH(stn_extent *, __VA_ARGS__), .extents = {__VA_ARGS__}

#define FIELD(how, id, element, ...) \
    {.name = id, .type = STN_##element, .intent = STN_##how, .size = -1, EXTENTS(__VA_ARGS__)}
#define SCALAR(how, id, element) {.name = id, .type = STN_##element, .intent = STN_##how, .size = -1}

#define PARAMETERS(...) \
    .parameters = LIST(stn_parameter_info, __VA_ARGS__), \
    .parameter_count = LENGTH(stn_parameter_info, __VA_ARGS__)
#define NEEDS_SIZES(...) .sizes = LIST(int, __VA_ARGS__), .size_count = LENGTH(int, __VA_ARGS__)
#define NEEDS_SPACES(...) .spaces = LIST(int, __VA_ARGS__), .space_count = LENGTH(int, __VA_ARGS__)

#define SHAPE(...) LIST(int64_t, __VA_ARGS__)
#define STRIDES(...) LIST(int64_t, __VA_ARGS__)
#define CALL(context, kernel, ...) stn_call(context, kernel, LIST(stn_host_argument, __VA_ARGS__))
// clang-format on

#define assert_ok(context, call) ck_assert_msg((call) == STN_OK, "%s", stn_context_error(context))

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "expected \"%s\" in \"%s\"", part, text)

#define assert_fails(context, call, status, message)                                               \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        assert_contains(stn_context_error(context), message);                                      \
    } while (0)

#define assert_refused(context, call, message)                                                     \
    assert_fails(context, call, STN_ERROR_ARGUMENT, message)

#define assert_values(type, actual, ...)                                                           \
    for (size_t at_ = 0; at_ < sizeof LIST(type, __VA_ARGS__) / sizeof(type); at_++)               \
    ck_assert_msg(((const type *)(actual))[at_] == LIST(type, __VA_ARGS__)[at_], "%s is not {%s}", \
                  #actual, #__VA_ARGS__)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(stn_context, stn_context_free)

#endif
