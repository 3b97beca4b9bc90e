// A context's life, its settings, and the state of the call that runs in it.
#include "targets/runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

STN_COLD stn_context *stn_context_new(const stn_module *module) {
    stn_context *context = (stn_context *)calloc(1, sizeof *context);
    if (!context)
        return NULL;
    context->module = module;
    context->threads = 1;

    int sizes = module->size_count, spaces = module->space_count, parameters = 0;
    for (int k = 0; k < module->kernel_count; k++)
        if (parameters < module->kernels[k].parameter_count)
            parameters = module->kernels[k].parameter_count;
    context->sizes = STN_NEW_TABLE(context, sizes, int64_t);
    context->size_states = STN_NEW_TABLE(context, sizes, stn_size_state);
    context->spaces = STN_NEW_TABLE(context, spaces, stn_space);
    context->bindings = STN_NEW_TABLE(context, spaces, stn_binding);
    context->arguments = STN_NEW_TABLE(context, parameters, stn_argument);
    context->arrays = STN_NEW_TABLE(context, parameters, stn_host_array);
    context->equations = STN_NEW_TABLE(context, (parameters + spaces) * STN_MAX_RANK, stn_equation);
    if (context->status) {
        stn_context_free(context);
        return NULL;
    }
    for (int size = 0; size < module->size_count; size++)
        context->size_states[size].given = STN_UNSET;
    return context;
}

STN_COLD void stn_context_free(stn_context *context) {
    if (!context)
        return;
    if (context->ranks)
        context->module->distributor->close(context);
    for (int space = 0; context->bindings && space < context->module->space_count; space++)
        stn_clear_binding(&context->bindings[space]);
    stn_free_memory(context);
    stn_free_memos(context, true);
    free(context->sizes);
    free(context->size_states);
    free(context->spaces);
    free(context->bindings);
    free(context->arguments);
    free(context->arrays);
    free(context->equations);
    free(context);
}

const char *stn_context_error(const stn_context *context) {
    return context ? context->message : "the context is NULL";
}

int stn_begin(stn_context *context) {
    if (!context)
        return STN_ERROR_ARGUMENT;
    if (context->is_running)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the context was used during its own call");
    context->status = STN_OK;
    context->message[0] = '\0';
    return STN_OK;
}

STN_COLD int stn_context_set_threads(stn_context *context, int threads) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    if (threads < 0 || threads > STN_MAX_THREADS)
        return stn_fail(context, STN_ERROR_ARGUMENT,
                        "expected 1 to %d threads, or 0 for the default, but got %d",
                        STN_MAX_THREADS, threads);
    context->requested_threads = threads;
    return STN_OK;
}

STN_COLD int stn_context_set_progress(stn_context *context, stn_progress_callback callback,
                                      void *user) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    context->progress = callback;
    context->progress_user = user;
    return STN_OK;
}

STN_COLD int stn_context_set_size(stn_context *context, const char *name, int64_t value) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    for (int size = 0; name && size < context->module->size_count; size++) {
        if (strcmp(name, context->module->sizes[size].name) != 0)
            continue;
        if (value < 0 && value != STN_UNSET)
            return stn_fail(context, STN_ERROR_ARGUMENT,
                            "the size '%s' cannot be negative, but got %" PRId64, name, value);
        context->size_states[size].given = value;
        return STN_OK;
    }
    return stn_fail(context, STN_ERROR_ARGUMENT, "there is no size '%s'", name ? name : "");
}

int stn_start_work(stn_context *context) {
#ifdef _OPENMP
    context->threads =
        context->requested_threads ? context->requested_threads : omp_get_max_threads();
#endif
    return context->threads > context->scratch_threads ? stn_reserve_scratch(context) : STN_OK;
}

int stn_run_body(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    context->is_running = true;
    context->depth = 0;
    int status = kernel->run(context, kernel, arguments);
    context->is_running = false;
    // The first failure stands: threads may fail in different ways, and only one has a message.
    if (status != STN_OK)
        stn_fail(context, status, "'%s' failed", kernel->name);
    return context->status;
}

stn_schedule *stn_context_schedule(stn_context *context) {
    return &context->schedule;
}

stn_counts *stn_context_counts(stn_context *context) {
    return &context->counts;
}

const int64_t *stn_sizes(const stn_context *context) {
    return context->sizes;
}

const stn_space *stn_spaces(const stn_context *context) {
    return context->spaces;
}

int stn_threads(const stn_context *context) {
    return context->threads;
}

int stn_progress(stn_context *context, int64_t done, int64_t total) {
    if (context->progress && context->progress(context->progress_user, done, total))
        return stn_fail(context, STN_CANCELLED, "cancelled by the progress callback");
    return context->ranks ? context->module->distributor->poll(context) : STN_OK;
}

int stn_enter(stn_context *context, const char *place) {
    if (context->depth == STN_MAX_CALL_DEPTH)
        return stn_fail(context, STN_ERROR_RECURSION, "%s: recursion is deeper than %d calls",
                        place, STN_MAX_CALL_DEPTH);
    context->depth++;
    return STN_OK;
}

void stn_leave(stn_context *context) {
    context->depth--;
}
