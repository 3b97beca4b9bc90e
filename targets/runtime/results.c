// Brings a kernel's results to the caller's memory. A result may sit in another parameter's array,
// so this is a parallel move: an array is written only once no result is waiting in it.
#include "targets/runtime/processor.h"

static bool stn_holds_waiting_result(const stn_context *context, int parameters, int holder) {
    for (int p = 0; p < parameters; p++)
        if (context->arrays[p].awaits_result &&
            context->arguments[p].field.block == &context->arrays[holder].block)
            return true;
    return false;
}

// Two results that have just changed places, as a leapfrog scheme leaves them, need no third field.
static bool stn_exchange_pair(stn_context *context, int parameters, int first) {
    stn_host_array *arrays = context->arrays;
    for (int second = 0; second < parameters; second++) {
        if (second != first && arrays[second].awaits_result &&
            stn_same_view(&context->arguments[first].field, &arrays[second].view) &&
            stn_same_view(&context->arguments[second].field, &arrays[first].view)) {
            stn_transfer(context, STN_EXCHANGE, &arrays[first].view, &arrays[second].view, NULL);
            arrays[first].awaits_result = arrays[second].awaits_result = false;
            return true;
        }
    }
    return false;
}

// All waiting results form cycles. Opens the one that holds the given parameter's.
static STN_COLD int stn_break_cycle(stn_context *context, int parameters, int member) {
    if (stn_exchange_pair(context, parameters, member))
        return STN_OK;
    stn_field *result = &context->arguments[member].field, aside = *result;
    if (stn_field_new(context, &aside, NULL))
        return STN_ERROR_MEMORY;
    stn_transfer(context, STN_FETCH, &aside, result, NULL);
    *result = aside;
    return STN_OK;
}

static int stn_deliver_fields(stn_context *context, int parameters) {
    for (;;) {
        int blocked = -1;
        bool has_moved = false;
        for (int p = 0; p < parameters; p++) {
            stn_host_array *array = &context->arrays[p];
            if (!array->awaits_result)
                continue;
            if (stn_holds_waiting_result(context, parameters, p)) {
                blocked = p;
                continue;
            }
            stn_transfer(context, STN_DELIVER, &context->arguments[p].field, &array->view,
                         array->order);
            array->awaits_result = false;
            has_moved = true;
        }
        if (blocked < 0)
            return STN_OK;
        if (!has_moved && stn_break_cycle(context, parameters, blocked))
            return STN_ERROR_MEMORY;
    }
}

int stn_deliver_results(stn_context *context, const stn_kernel_info *kernel) {
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        const stn_argument *result = &context->arguments[p];
        stn_host_array *array = &context->arrays[p];
        bool is_output = parameter->intent != STN_IN;
        if (is_output && parameter->rank == 0)
            stn_store(parameter->type, array->view.data, result->scalar);
        array->awaits_result = is_output && parameter->rank > 0 &&
                               stn_element_count(&array->view) > 0 &&
                               !stn_same_view(&result->field, &array->view);
    }
    return stn_deliver_fields(context, kernel->parameter_count);
}
