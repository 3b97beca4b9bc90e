// NAME.py is support.py, followed by what this file writes: signatures, docstrings and one table.
#include "targets/bindings/bindings.h"
#include "targets/bindings/describe.h"
#include "targets/bindings/embedded.h"
#include "targets/bindings/exports.h"
#include "targets/bindings/template.h"

#include <math.h>

// A kernel becomes a global of the module, and must not hide one that support.py uses.
static const char support_names[] =
    "Context Error ArgumentError UnboundError RequireError BoundsError DivisionError ConflictError "
    "DepthError AllocationError CancelledError DeviceError "
    "set_device set_progress set_size set_stream set_threads "
    "ctypes np os struct threading weakref "
    "AttributeError TypeError bool float hasattr int isinstance len type zip";

// The names that generated function bodies use.
static const char body_names[] = "self _Context _LIBRARY";

typedef struct {
    Arena *arena;
    const stn_module *module;
    Exports exports, symbols; // in Python, and in C
    GString *out;
} Python;

// The text as it stands between the quotes of a string. With `indent`, its lines stay lines.
static const char *escape(Python *python, const char *text, const char *indent) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = arena_string(python->arena);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n' && indent)
            g_string_append_printf(out, "\n%s", at[1] == '\n' ? "" : indent);
        else if (character == '"' || character == '\\')
            g_string_append_printf(out, "\\%c", *at);
        else if (g_unichar_isprint(character))
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, "\\U%08x", character);
    }
    return out->str;
}

static const char *quote(Python *python, const char *text) {
    return arena_printf(python->arena, "\"%s\"", escape(python, text, NULL));
}

static const char *number(Python *python, int value) {
    return arena_printf(python->arena, "%d", value);
}

static const char *dtype(stn_type type) {
    static const char *const names[] = {
        [STN_F32] = "\"float32\"", [STN_F64] = "\"float64\"", [STN_U8] = "\"uint8\"",
        [STN_I16] = "\"int16\"",   [STN_U16] = "\"uint16\"",  [STN_I32] = "\"int32\"",
        [STN_I64] = "\"int64\"",   [STN_BOOL] = "\"bool\""};
    return names[type];
}

static const char *literal(Python *python, stn_type type, stn_scalar value) {
    if (type == STN_BOOL)
        return value.i ? "True" : "False";
    if (!describe_type(type)->is_float || isfinite(value.f))
        return describe_scalar(python->arena, type, value);
    return isnan(value.f) ? "np.nan" : value.f > 0 ? "np.inf" : "-np.inf";
}

static void append_library(Python *python) {
    const stn_module *module = python->module;
    g_string_append_printf(python->out, "\n\n_LIBRARY = _Library(\"%s\", [\n", module->name);
    for (int k = 0; k < module->kernel_count; k++) {
        g_string_append_printf(python->out, "    [  # %s\n", python->exports.kernels[k]);
        for (int p = 0; p < module->kernels[k].parameter_count; p++) {
            const stn_parameter_info *parameter = &module->kernels[k].parameters[p];
            g_string_append_printf(python->out, "        (%s, %s, \"%s\", %d),\n",
                                   quote(python, parameter->name), dtype(parameter->type),
                                   describe_intent(parameter->intent), parameter->rank);
        }
        g_string_append(python->out, "    ],\n");
    }
    g_string_append(python->out, "])\n");
}

// The pieces of a function's text. Each item of a list comes with ", " before it.
typedef struct {
    GString *positional, *keywords; // of the signature
    GString *values, *sizes;        // passed on
} Lists;

static Lists lists_new(Arena *arena) {
    return (Lists){arena_string(arena), arena_string(arena), arena_string(arena),
                   arena_string(arena)};
}

static const char *without_first_comma(const char *list) {
    return *list ? list + 2 : list;
}

static const char *signature(Python *python, const Lists *lists) {
    return arena_printf(python->arena, "%s%s%s", lists->positional->str,
                        lists->keywords->len ? ", *" : "", lists->keywords->str);
}

static void list_size(Python *python, Lists *lists, int size, const char *name) {
    g_string_append_printf(lists->keywords, ", %s=None", name);
    g_string_append_printf(lists->sizes, ", %s: %s",
                           quote(python, python->module->sizes[size].name), name);
}

// None leaves a size to the arrays. It also stands for a missing value where Python demands a
// default, which is after the first parameter that has one.
static void list_parameters(Python *python, Lists *lists, const stn_kernel_info *kernel,
                            const char *const *names) {
    bool needs_default = false;
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        g_string_append_printf(lists->values, ", %s", names[p]);
        if (parameter->intent == STN_OUT) {
            g_string_append_printf(lists->keywords, ", %s=None", names[p]);
            continue;
        }
        bool is_size = parameter->size >= 0 && parameter->intent == STN_IN;
        needs_default |= parameter->has_default || is_size;
        g_string_append_printf(lists->positional, ", %s", names[p]);
        if (parameter->has_default && !is_size)
            g_string_append_printf(lists->positional, "=%s",
                                   literal(python, parameter->type, parameter->default_value));
        else if (needs_default)
            g_string_append(lists->positional, "=None");
    }
}

static bool is_given_by_parameter(const stn_kernel_info *kernel, int size) {
    for (int p = 0; p < kernel->parameter_count; p++)
        if (kernel->parameters[p].size == size)
            return true;
    return false;
}

// Settles the scope, which must already hold the parameters' names.
static void list_kernel_sizes(Python *python, Lists *lists, const stn_kernel_info *kernel,
                              NameScope *scope) {
    for (int s = 0; s < kernel->size_count; s++) {
        if (is_given_by_parameter(kernel, kernel->sizes[s]))
            continue;
        const char *name;
        name_scope_request(scope, python->module->sizes[kernel->sizes[s]].name, &name);
        name_scope_settle(scope);
        list_size(python, lists, kernel->sizes[s], name);
    }
}

static const char kernel_method[] = "\n"
                                    "    def @NAME@(self@SIGNATURE@):\n"
                                    "        \"\"\"@DOC@\n"
                                    "        \"\"\"\n"
                                    "        return self._call(@K@, [@VALUES@], {@SIZES@})\n";

static const char kernel_function[] =
    "\n\n"
    "def @NAME@(@SIGNATURE@):\n"
    "    \"\"\"@DOC@\n"
    "    \"\"\"\n"
    "    return _LIBRARY.call_in_thread(@K@, [@VALUES@], {@SIZES@})\n";

static void append_kernel(Python *python, int index, bool as_method) {
    const stn_kernel_info *kernel = &python->module->kernels[index];
    NameScope *scope = name_scope_new(python->arena, HOST_PYTHON);
    name_scope_reserve(scope, body_names);
    const char **names = name_scope_request_parameters(scope, kernel);
    name_scope_settle(scope);
    Lists lists = lists_new(python->arena);
    list_parameters(python, &lists, kernel, names);
    list_kernel_sizes(python, &lists, kernel, scope);

    const char *parameters = signature(python, &lists);
    const char *doc =
        describe_kernel(python->arena, python->module, kernel, names, AXES_AS_DECLARED);
    template_expand(python->out, as_method ? kernel_method : kernel_function, "NAME",
                    python->exports.kernels[index], "SIGNATURE",
                    as_method ? parameters : without_first_comma(parameters), "DOC",
                    escape(python, doc, as_method ? "        " : "    "), "K",
                    number(python, index), "VALUES", without_first_comma(lists.values->str),
                    "SIZES", without_first_comma(lists.sizes->str), NULL);
}

static const char map_bind[] = "\n"
                               "    def @METHOD@(self, table):\n"
                               "        \"\"\"Binds an array of integers to @DOC@\n"
                               "        \"\"\"\n"
                               "        self._bind_map(\"@SYMBOL@\", @SPACE@, @RANK@, table)\n";

static const char sparse_bind[] =
    "\n"
    "    def @METHOD@(self, entries):\n"
    "        \"\"\"Binds a scipy.sparse matrix, or an array's non-zeros, to @DOC@\n"
    "        \"\"\"\n"
    "        self._bind_sparse(\"@SYMBOL@\", @SPACE@, @RANK@, @DTYPE@, entries)\n";

static const char sparse_update[] =
    "\n"
    "    def @METHOD@(self, values):\n"
    "        \"\"\"Takes a new value for each entry of the bind, in that order.\"\"\"\n"
    "        self._update(\"@SYMBOL@\", @SPACE@, @DTYPE@, values)\n";

static const char sparse_count[] = "\n"
                                   "    def @METHOD@(self):\n"
                                   "        \"\"\"The number of points of @DOC@\n"
                                   "        \"\"\"\n"
                                   "        return self._count(\"@SYMBOL@\")\n";

static const char sparse_points[] =
    "\n"
    "    def @METHOD@(self):\n"
    "        \"\"\"A row of indices for each point, in the order of an array's sparse axis.\"\"\"\n"
    "        return self._points(\"@SYMBOL@\", \"@COUNT@\", @RANK@)\n";

static void append_space_methods(Python *python, int index) {
    const stn_space_info *space = &python->module->spaces[index];
    const SpaceExports *methods = &python->exports.spaces[index];
    const SpaceExports *symbols = &python->symbols.spaces[index];
    const struct {
        const char *text, *method, *symbol;
    } rows[] = {
        {space->kind == STN_SPACE_MAP ? map_bind : sparse_bind, methods->bind, symbols->bind},
        {sparse_update, methods->update, symbols->update},
        {sparse_count, methods->count, symbols->count},
        {sparse_points, methods->points, symbols->points},
    };
    const char *doc = describe_space(python->arena, python->module, space);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].method)
            template_expand(python->out, rows[i].text, "METHOD", rows[i].method, "SYMBOL",
                            rows[i].symbol, "COUNT", symbols->count, "SPACE",
                            quote(python, space->name), "RANK", number(python, space->rank),
                            "DTYPE", space->has_values ? dtype(space->value_type) : "None", "DOC",
                            escape(python, doc, "        "), NULL);
}

static const char context_opening[] =
    "\n\n"
    "class Context(_Context):\n"
    "    \"\"\"Holds bound spaces, fixed sizes and scratch memory between calls.\"\"\"\n"
    "\n"
    "    def __init__(self@SIGNATURE@):\n"
    "        _Context.__init__(self, _LIBRARY, {@SIZES@})\n"
    "@BINDS@";

static void append_context_opening(Python *python) {
    const stn_module *module = python->module;
    NameScope *scope = name_scope_new(python->arena, HOST_PYTHON);
    name_scope_reserve(scope, body_names);
    const char **spaces = NEW_ARRAY(python->arena, const char *, module->space_count);
    const char **sizes = NEW_ARRAY(python->arena, const char *, module->size_count);
    for (int s = 0; s < module->space_count; s++)
        if (!module->spaces[s].derive)
            name_scope_request(scope, module->spaces[s].name, &spaces[s]);
    for (int s = 0; s < module->size_count; s++)
        name_scope_request(scope, module->sizes[s].name, &sizes[s]);
    name_scope_settle(scope);

    Lists lists = lists_new(python->arena);
    GString *binds = arena_string(python->arena);
    for (int s = 0; s < module->space_count; s++) {
        if (!spaces[s])
            continue;
        g_string_append_printf(lists.keywords, ", %s=None", spaces[s]);
        template_expand(binds, "        if @NAME@ is not None:\n            self.@BIND@(@NAME@)\n",
                        "NAME", spaces[s], "BIND", python->exports.spaces[s].bind, NULL);
    }
    for (int s = 0; s < module->size_count; s++)
        list_size(python, &lists, s, sizes[s]);
    template_expand(python->out, context_opening, "SIGNATURE", signature(python, &lists), "SIZES",
                    without_first_comma(lists.sizes->str), "BINDS", binds->str, NULL);
}

const char *bindings_python(Arena *arena, const stn_module *module) {
    NameScope *scope = name_scope_new(arena, HOST_PYTHON);
    name_scope_reserve(scope, support_names);
    Python python = {arena, module, exports_name(arena, module, scope, "", ""),
                     exports_in_c(arena, module), arena_string(arena)};
    g_string_printf(python.out, "# %s\n%s", GENERATED_MARK, embedded_python);
    append_library(&python);
    append_context_opening(&python);
    for (int s = 0; s < module->space_count; s++)
        append_space_methods(&python, s);
    for (int k = 0; k < module->kernel_count; k++)
        append_kernel(&python, k, true);
    for (int k = 0; k < module->kernel_count; k++)
        append_kernel(&python, k, false);
    return python.out->str;
}
