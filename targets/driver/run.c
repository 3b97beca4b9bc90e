#include "targets/driver/run.h"

#include "targets/driver/fault.h"

bool run_open_context(Run *run, const stn_module *module, int threads, GError **error) {
    stn_context_free(run->context);
    run->context = stn_context_new(module);
    if (!run->context)
        return data_fault(error, "there is not enough memory for a context");
    return check_status(run->context, stn_context_set_threads(run->context, threads), error) &&
           load_bindings(run, error);
}

bool run_init(Run *run, const Invocation *invocation, int threads, GError **error) {
    const stn_kernel_info *kernel = invocation->kernel;
    *run = (Run){
        .invocation = invocation,
        .kernel = (int)(kernel - invocation->module->kernels),
        .arrays = g_new0(Array, kernel->parameter_count),
        .arguments = g_new0(stn_host_argument, kernel->parameter_count),
    };
    return run_open_context(run, invocation->module, threads, error) && load_parameters(run, error);
}

void run_clear(Run *run) {
    for (int p = 0; run->arrays && p < run->invocation->kernel->parameter_count; p++)
        array_clear(&run->arrays[p]);
    g_free(run->arrays);
    g_free(run->arguments);
    stn_context_free(run->context);
}
