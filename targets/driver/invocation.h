// A command line, understood in terms of a module. No file has been read yet.
#ifndef STNC_TARGETS_DRIVER_INVOCATION_H
#define STNC_TARGETS_DRIVER_INVOCATION_H

#include "targets/driver/driver.h"
#include "targets/driver/format.h"

// What stands after NAME=.
typedef struct {
    const char *text;  // NULL if the name was not given
    Location file;     // none for a number
    stn_scalar number; // of the parameter's type, or a size
} Input;

typedef struct {
    int parameter;
    Location file;
    Label label;
    int first; // the first save that goes to the same file
} Save;

// It borrows from the module and the options.
typedef struct {
    const stn_module *module;
    const stn_kernel_info *kernel;
    Input *parameters, *sizes, *spaces; // by their index in the kernel or the module
    int input_count;                    // of all three
    Save *saves;
    int save_count;
    bool is_for_sizes; // inputs may be missing, and fields are not made
} Invocation;

// The invocation must be cleared whether or not this succeeds.
bool invocation_init(Invocation *invocation, const stn_module *module, const DriverOptions *options,
                     GError **error);
bool invocation_init_for_sizes(Invocation *invocation, const stn_module *module,
                               const DriverOptions *options, GError **error);
void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

// The 2-D sparse space that is the parameter's only axis, or -1.
int matrix_space_of(const stn_module *module, const stn_parameter_info *parameter);

#endif
