#include "targets/bindings/exports.h"

#include "targets/bindings/template.h"

static void request_space(Arena *arena, NameScope *scope, const char *prefix,
                          const stn_space_info *space, SpaceExports *exports) {
    bool is_sparse = space->kind == STN_SPACE_SPARSE;
    const struct {
        const char *verb;
        bool exists;
        const char **result;
    } functions[] = {
        {"bind", !space->derive, &exports->bind},
        {"update", is_sparse && space->has_values && !space->derive, &exports->update},
        {"count", is_sparse, &exports->count},
        {"points", is_sparse, &exports->points},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        const char *name = arena_printf(arena, "%s%s_%s", prefix, functions[i].verb, space->name);
        if (functions[i].exists)
            name_scope_request(scope, name, functions[i].result);
    }
}

Exports exports_name(Arena *arena, const stn_module *module, NameScope *scope,
                     const char *kernel_prefix, const char *space_prefix) {
    Exports exports = {NEW_ARRAY(arena, SpaceExports, module->space_count),
                       NEW_ARRAY(arena, const char *, module->kernel_count)};
    for (int s = 0; s < module->space_count; s++)
        request_space(arena, scope, space_prefix, &module->spaces[s], &exports.spaces[s]);
    for (int k = 0; k < module->kernel_count; k++)
        name_scope_request(scope,
                           arena_printf(arena, "%s%s", kernel_prefix, module->kernels[k].name),
                           &exports.kernels[k]);
    name_scope_settle(scope);
    return exports;
}

void exports_reserve_context(NameScope *scope, const char *prefix) {
    g_autoptr(GString) words = g_string_new(NULL);
    template_expand(words,
                    "@P@_context @P@_context_new @P@_context_free @P@_context_error "
                    "@P@_context_set_threads @P@_context_set_progress @P@_context_set_size "
                    "@P@_context_call @P@_context_call_from_python @P@_context_find_shapes "
                    "@P@_context_set_device @P@_context_set_stream @P@_context_await_stream "
                    "@P@_context_set_comm @P@_context_set_fortran_comm @P@_context_block "
                    "@P@_context_indices @P@_context_set_block @P@_context_set_elements "
                    "@P@_context_field_rank @P@_context_refuse @P@_module_info",
                    "P", prefix, NULL);
    name_scope_reserve(scope, words->str);
}

Exports exports_in_c(Arena *arena, const stn_module *module) {
    NameScope *scope = name_scope_new(arena, HOST_C);
    exports_reserve_context(scope, module->name);
    return exports_name(arena, module, scope, arena_printf(arena, "%s_", module->name),
                        arena_printf(arena, "%s_context_", module->name));
}
