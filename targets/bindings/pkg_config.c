#include "targets/bindings/bindings.h"
#include "targets/bindings/template.h"

// Paths follow the file, so the directory may move.
static const char description[] = "# " GENERATED_MARK "\n"
                                  "Name: @NAME@\n"
                                  "Description: The kernels of the stencil program @NAME@\n"
                                  "Version: 0\n"
                                  "Cflags: -I${pcfiledir}@CFLAGS@\n"
                                  "Libs: -L${pcfiledir} -l@NAME@@LIBRARIES@\n"
                                  "Libs.private: @PRIVATE@ -lm\n";

const char *bindings_pkg_config(Arena *arena, const stn_module *module, bool is_cuda,
                                const char *cflags, const char *libraries) {
    GString *out = arena_string(arena);
    template_expand(out, description, "NAME", module->name, "CFLAGS", cflags, "LIBRARIES",
                    libraries, "PRIVATE", is_cuda ? "-lcudart -lstdc++" : "-fopenmp", NULL);
    return out->str;
}
