// The text of a failure.
#include "targets/runtime/context.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int stn_fail(stn_context *context, int status, const char *format, ...) {
    int no_failure = STN_OK;
    if (__atomic_compare_exchange_n(&context->status, &no_failure, status, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
        va_list values;
        va_start(values, format);
        vsnprintf(context->message, sizeof context->message, format, values);
        va_end(values);
    }
    return status;
}

int stn_say(stn_context *context, const char *format, ...) {
    size_t length = strlen(context->message);
    va_list values;
    va_start(values, format);
    vsnprintf(context->message + length, sizeof context->message - length, format, values);
    va_end(values);
    return context->status;
}

int stn_say_list(stn_context *context, const int64_t *values, int count) {
    stn_say(context, "[");
    for (int i = 0; i < count; i++)
        stn_say(context, "%s%" PRId64, i ? ", " : "", values[i]);
    return stn_say(context, "]");
}

int stn_fail_shape(stn_context *context, const char *owner, const int64_t *shape, int rank) {
    stn_fail(context, STN_ERROR_ARGUMENT, "'%s' has shape ", owner);
    return stn_say_list(context, shape, rank);
}

// `binding` is the least precedence that needs no parentheses here.
static STN_COLD int stn_say_formula(stn_context *context, const stn_extent *extent, int binding) {
    static const struct {
        char opening[5], middle[5];
        int precedence;
    } operators[] = {
        // from STN_EXTENT_ADD on
        {"(", " + ", 1}, {"(", " - ", 1},    {"(", " * ", 2},    {"(", " // ", 2},
        {"(", " % ", 2}, {"min(", ", ", -1}, {"max(", ", ", -1},
    };
    const stn_module *module = context->module;
    if (extent->kind == STN_EXTENT_CONSTANT)
        return stn_say(context, "%" PRId64, extent->value);
    if (extent->kind == STN_EXTENT_SIZE)
        return stn_say(context, "%s", module->sizes[extent->value].name);
    if (extent->kind == STN_EXTENT_POINTS)
        return stn_say(context, "the number of points of '%s'", module->spaces[extent->value].name);

    int precedence = operators[extent->kind - STN_EXTENT_ADD].precedence;
    bool enclosed = precedence < 0 || precedence < binding;
    stn_say(context, "%s", enclosed ? operators[extent->kind - STN_EXTENT_ADD].opening : "");
    stn_say_formula(context, extent->left, precedence);
    stn_say(context, "%s", operators[extent->kind - STN_EXTENT_ADD].middle);
    stn_say_formula(context, extent->right, precedence + 1);
    return stn_say(context, "%s", enclosed ? ")" : "");
}

int stn_say_extent(stn_context *context, const stn_extent *extent) {
    stn_say_formula(context, extent, 0);
    const char *link = ", with";
    for (int size = 0; size < context->module->size_count; size++) {
        if (!stn_extent_mentions(extent, size) || !stn_size_is_fixed(context, size))
            continue;
        const stn_size_state *state = &context->size_states[size];
        stn_say(context, "%s %s = %" PRId64 " ", link, context->module->sizes[size].name,
                state->range.low);
        if (state->reason)
            stn_say(context, "%s", state->reason);
        else if (state->source_axis >= 0)
            stn_say(context, "from axis %d of '%s'", state->source_axis, state->source);
        else
            stn_say(context, "from '%s'", state->source);
        link = " and";
    }
    return context->status;
}
