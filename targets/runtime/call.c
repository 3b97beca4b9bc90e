// The outermost call: checks the caller's arguments, then hands them to the kernel.
#include "lang/mesh_tables.h"
#include "targets/runtime/processor.h"

static bool stn_is_plain_value(const stn_parameter_info *parameter) {
    return parameter->rank == 0 && parameter->intent == STN_IN;
}

static int stn_take_views(stn_context *context, const stn_kernel_info *kernel,
                          const stn_host_argument *arguments) {
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        stn_field *view = &context->arrays[p].view;
        view->type = parameter->type;
        view->rank = parameter->rank;
        if (!stn_is_plain_value(parameter)) {
            if (stn_take_view(context, view, parameter->name, &arguments[p]))
                return STN_ERROR_ARGUMENT;
        } else if (!arguments[p].data && !parameter->has_default && parameter->size < 0) {
            return stn_fail(context, STN_ERROR_ARGUMENT, "'%s' needs a value", parameter->name);
        }
    }
    return STN_OK;
}

static int stn_check_overlaps(stn_context *context, const stn_kernel_info *kernel) {
    const stn_parameter_info *parameters = kernel->parameters;
    for (int p = 0; p < kernel->parameter_count; p++) {
        if (parameters[p].intent == STN_IN)
            continue;
        const stn_field *output = &context->arrays[p].view;
        if (stn_view_overlaps_itself(output)) {
            stn_fail(context, STN_ERROR_ARGUMENT, "the output '%s' overlaps itself, with strides ",
                     parameters[p].name);
            return stn_say_list(context, output->stride, output->rank);
        }
        for (int other = 0; other < kernel->parameter_count; other++) {
            bool is_new_pair = parameters[other].intent == STN_IN || other > p;
            if (is_new_pair && !stn_is_plain_value(&parameters[other]) &&
                stn_views_overlap(output, &context->arrays[other].view))
                return stn_fail(context, STN_ERROR_ARGUMENT,
                                "the output '%s' overlaps '%s' in memory", parameters[p].name,
                                parameters[other].name);
        }
    }
    return STN_OK;
}

static int stn_check_sparse_axes(stn_context *context, const stn_parameter_info *parameter,
                                 const int64_t *shape) {
    for (int axis = 0; axis < parameter->rank; axis++) {
        stn_equation equation = {parameter->extents[axis], parameter->name, shape, parameter->rank,
                                 axis};
        if (equation.extent->kind == STN_EXTENT_POINTS && stn_check_equation(context, &equation))
            return STN_ERROR_ARGUMENT;
    }
    return STN_OK;
}

// On a mesh, the strides over a few components are constants in the kernel.
static bool stn_has_dense_items(const stn_field *view) {
    int64_t item = 1;
    for (int axis = view->rank - 1; axis >= 0 && item > 0 && item <= STN_DENSE_ITEM; axis--) {
        if (view->stride[axis] != item && view->shape[axis] > 1)
            return false;
        item *= view->shape[axis];
    }
    return true;
}

// Sets the array's orders. Returns whether the kernel can work on it where it is.
static bool stn_suits_kernel(const stn_context *context, const stn_parameter_info *parameter,
                             stn_host_array *array) {
    const stn_field *view = &array->view;
    uintptr_t misalignment = (uintptr_t)view->data & (uintptr_t)(stn_type_bytes(view->type) - 1);
    bool suits = view->stride[view->rank - 1] == 1 && misalignment == 0 &&
                 view->memory == stn_processor_of(context)->memory &&
                 (context->module->space_count == 0 || stn_has_dense_items(view));
    for (int axis = 0; axis < view->rank; axis++) {
        const stn_extent *extent = parameter->extents[axis];
        array->order[axis] =
            extent->kind == STN_EXTENT_POINTS ? context->bindings[extent->value].order : NULL;
        suits &= !array->order[axis];
    }
    return suits;
}

static int stn_import_field(stn_context *context, const stn_parameter_info *parameter,
                            stn_host_array *array, stn_field *field) {
    if (stn_check_sparse_axes(context, parameter, array->view.shape))
        return STN_ERROR_ARGUMENT;
    array->block.references = 1;
    array->block.writable = parameter->intent != STN_IN;
    array->block.view = &array->view;
    array->view.block = &array->block;
    *field = array->view;
    if (stn_suits_kernel(context, parameter, array))
        return STN_OK;
    if (stn_field_new(context, field, NULL))
        return STN_ERROR_MEMORY;
    if (parameter->intent != STN_OUT)
        stn_transfer(context, STN_FETCH, field, &array->view, array->order);
    return STN_OK;
}

static stn_scalar stn_import_scalar(const stn_context *context, const stn_parameter_info *parameter,
                                    const void *data) {
    if (parameter->intent == STN_OUT)
        return (stn_scalar){0};
    if (data)
        return stn_load(parameter->type, data);
    if (parameter->size >= 0)
        return (stn_scalar){context->sizes[parameter->size]};
    // A default is rounded to its type like any other value.
    int64_t stored;
    stn_store(parameter->type, &stored, parameter->default_value);
    return stn_load(parameter->type, &stored);
}

static int stn_import_arguments(stn_context *context, const stn_kernel_info *kernel,
                                const stn_host_argument *arguments) {
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        stn_argument *argument = &context->arguments[p];
        if (parameter->rank == 0) {
            argument->scalar = stn_import_scalar(context, parameter, arguments[p].data);
            argument->field.block = NULL;
        } else if (stn_import_field(context, parameter, &context->arrays[p], &argument->field)) {
            return context->status;
        }
    }
    return STN_OK;
}

static int stn_run_tuned(stn_context *context, const stn_kernel_info *kernel) {
    stn_schedule *schedule = &context->schedule;
    const stn_schedule own = *schedule;
    schedule->width = own.width ? own.width : kernel->tuned.width;
    schedule->height = own.height ? own.height : kernel->tuned.height;
    schedule->depth = own.depth ? own.depth : kernel->tuned.depth;
    int status = stn_run_body(context, kernel, context->arguments);
    // The rest of the schedule stays, since the call may have found the caches' sizes.
    schedule->width = own.width;
    schedule->height = own.height;
    schedule->depth = own.depth;
    return status;
}

int stn_call(stn_context *context, int kernel, const stn_host_argument *arguments) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    const stn_kernel_info *info = &context->module->kernels[kernel];
    const stn_processor *processor = stn_processor_of(context);
    const stn_distributor *distributor = STN_MAY_HAVE_RANKS ? context->module->distributor : NULL;
    memset(&context->counts, 0, sizeof context->counts);
    bool refused = stn_take_views(context, info, arguments) || stn_start_work(context) ||
                   (distributor ? distributor->enter(context, &info, arguments)
                                : stn_prepare_kernel(context, info, arguments)) ||
                   stn_check_overlaps(context, info) ||
                   (processor->enter && processor->enter(context, info));
    if (!refused && stn_import_arguments(context, info, arguments) == STN_OK &&
        stn_run_tuned(context, info) == STN_OK)
        stn_deliver_results(context, info);
    if (!refused && processor->leave)
        processor->leave(context);
    stn_reclaim_memory(context);
    return distributor ? distributor->leave(context) : context->status;
}

STN_COLD int stn_find_shapes(stn_context *context, int kernel, const stn_host_argument *arguments,
                             int64_t *shapes) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    const stn_kernel_info *info = &context->module->kernels[kernel];
    if (stn_start_work(context) == STN_OK)
        stn_prepare_kernel(context, info, arguments);
    for (int p = 0; context->status == STN_OK && p < info->parameter_count; p++) {
        const stn_parameter_info *parameter = &info->parameters[p];
        if (!arguments[p].shape || !stn_check_sparse_axes(context, parameter, arguments[p].shape))
            stn_evaluate_shape(context, parameter->name, parameter->extents, parameter->rank,
                               shapes + p * STN_MAX_RANK);
    }
    stn_reclaim_memory(context);
    return context->status;
}
