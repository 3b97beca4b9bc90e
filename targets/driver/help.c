// Lists all that a command line can give to a kernel.
#include <inttypes.h>

#include "targets/bindings/describe.h"
#include "targets/driver/driver.h"
#include "targets/driver/format.h"

static void print_sizes(const stn_module *module, const stn_kernel_info *kernel) {
    for (int i = 0; i < kernel->size_count; i++) {
        const stn_size_info *size = &module->sizes[kernel->sizes[i]];
        printf("  %-5s %s", size->is_set ? "set" : "size", size->name);
        if (size->has_default)
            printf(" = %" PRId64, size->default_value);
        putchar('\n');
    }
}

static void print_kernel(Arena *arena, const stn_module *module, const stn_kernel_info *kernel) {
    const char **names = NEW_ARRAY(arena, const char *, kernel->parameter_count);
    for (int p = 0; p < kernel->parameter_count; p++)
        names[p] = kernel->parameters[p].name;
    printf("kernel %s\n%s\n", kernel->name,
           describe_kernel(arena, module, kernel, names, AXES_AS_DECLARED));
    print_sizes(module, kernel);
    for (int i = 0; i < kernel->space_count; i++) {
        const stn_space_info *space = &module->spaces[kernel->spaces[i]];
        if (!space->derive)
            printf("\n%s\n", describe_space(arena, module, space));
    }
    putchar('\n');
}

int driver_help(const stn_module *module, const char *kernel) {
    int chosen = kernel ? driver_find_kernel(module, kernel) : -1;
    if (kernel && chosen < 0)
        return driver_check(module, &(DriverOptions){(const char *[]){kernel, NULL}});
    g_autoptr(Arena) arena = arena_new();
    for (int k = 0; k < module->kernel_count; k++)
        if (!kernel || k == chosen)
            print_kernel(arena, module, &module->kernels[k]);
    g_autofree char *suffixes = format_suffixes();
    printf("Give an input as NAME=VALUE or NAME=PATH, and keep a result with --save NAME=PATH.\n"
           "A path ends in %s.\n",
           suffixes);
    return DRIVER_OK;
}
