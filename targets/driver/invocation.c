#include "targets/driver/invocation.h"

#include <string.h>

#include "lang/diagnostics.h"
#include "targets/bindings/describe.h"
#include "targets/driver/fault.h"
#include "targets/driver/output_file.h"

// Appends the names in one of the module's tables.
#define ADD_NAMES(names, table, count)                                                             \
    for (int i = 0; i < (count); i++)                                                              \
    g_ptr_array_add(names, (char *)(table)[i].name)

static int find_name(const GPtrArray *names, const char *name) {
    guint index;
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, &index)
               ? (int)index
               : -1;
}

static char *suggestion(const GPtrArray *names, const char *name) {
    const char *closest = closest_name(name, (const char *const *)names->pdata, (int)names->len);
    return closest ? g_strdup_printf("; did you mean '%s'?", closest) : g_strdup("");
}

static GPtrArray *parameter_names(const Invocation *invocation) {
    GPtrArray *names = g_ptr_array_new();
    ADD_NAMES(names, invocation->kernel->parameters, invocation->kernel->parameter_count);
    return names;
}

// A usage fault that goes on to list what the kernel takes.
G_GNUC_PRINTF(3, 4)
static bool name_fault(const Invocation *invocation, GError **error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *cause = g_strdup_vprintf(format, values);
    va_end(values);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) names = parameter_names(invocation);
    return usage_fault(error, "%s\n%s", cause,
                       describe_kernel(arena, invocation->module, invocation->kernel,
                                       (const char *const *)names->pdata, AXES_AS_DECLARED));
}

int driver_find_kernel(const stn_module *module, const char *name) {
    if (!name && module->kernel_count == 1)
        return 0;
    for (int k = 0; k < module->kernel_count; k++)
        if (g_str_equal(module->kernels[k].name, name ? name : "main"))
            return k;
    return -1;
}

// `name` is NULL if the command line has none.
static bool choose_kernel(Invocation *invocation, const char *name, GError **error) {
    const stn_module *module = invocation->module;
    if (module->kernel_count == 0)
        return data_fault(error, "the program has no exported kernel to run");
    int index = driver_find_kernel(module, name);
    if (index >= 0) {
        invocation->kernel = &module->kernels[index];
        return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    ADD_NAMES(names, module->kernels, module->kernel_count);
    g_autofree char *hint = name ? suggestion(names, name) : NULL;
    g_ptr_array_add(names, NULL);
    g_autofree char *listed = g_strjoinv(", ", (char **)names->pdata);
    return name ? usage_fault(error, "there is no kernel '%s'%s\nThe kernels are: %s", name, hint,
                              listed)
                : usage_fault(error, "name the kernel to run, one of: %s", listed);
}

static bool take_path(Input *input, const char *name, const char *alternative, GError **error) {
    if (location_parse(input->text, &input->file))
        return true;
    g_autofree char *suffixes = format_suffixes();
    return usage_fault(error, "'%s' takes %sa file that ends in %s, but got '%s'%s", name,
                       alternative, suffixes, input->text, number_hint(input->text));
}

static bool take_parameter(const Invocation *invocation, int index, GError **error) {
    const stn_parameter_info *parameter = &invocation->kernel->parameters[index];
    Input *input = &invocation->parameters[index];
    if (parameter->intent == STN_OUT)
        return name_fault(invocation, error,
                          "'%s' is an output and takes no value; use --save %s=PATH",
                          parameter->name, parameter->name);
    TypedNumber number;
    if (!number_parse(input->text, &number))
        return take_path(input, parameter->name,
                         parameter->type == STN_BOOL ? "true, false or " : "a number or ", error);
    return number_fit(number, parameter->type, &input->number) ||
           usage_fault(error, "'%s' takes a value of type %s, but got %s", parameter->name,
                       element_name(parameter->type), input->text);
}

static bool take_space(const Invocation *invocation, int index, GError **error) {
    const stn_space_info *space = &invocation->module->spaces[index];
    if (space->derive)
        return name_fault(invocation, error, "'%s' is derived from other spaces and takes no value",
                          space->name);
    return take_path(&invocation->spaces[index], space->name, "", error);
}

static bool take_size(const Invocation *invocation, int index, GError **error) {
    Input *input = &invocation->sizes[index];
    TypedNumber number;
    return (number_parse(input->text, &number) && number_fit(number, STN_I64, &input->number) &&
            input->number.i >= 0) ||
           usage_fault(error, "the size '%s' takes a whole number from 0 up, but got '%s'",
                       invocation->module->sizes[index].name, input->text);
}

// `names` runs parallel to the inputs: parameters, which hide the rest, then spaces, then sizes.
static bool take_word(Invocation *invocation, const GPtrArray *names, const char *word,
                      GError **error) {
    const char *equals = strchr(word, '=');
    if (!equals)
        return name_fault(invocation, error, "expected NAME=VALUE or NAME=PATH, but got '%s'",
                          word);
    g_autofree char *name = g_strndup(word, equals - word);
    int index = find_name(names, name);
    if (index < 0) {
        g_autofree char *hint = suggestion(names, name);
        return name_fault(invocation, error, "the kernel '%s' takes no '%s'%s",
                          invocation->kernel->name, name, hint);
    }
    Input *input = &invocation->parameters[index];
    if (input->text)
        return usage_fault(error, "'%s' is given twice", name);
    input->text = equals + 1;
    if (input < invocation->spaces)
        return take_parameter(invocation, index, error);
    if (input < invocation->sizes)
        return take_space(invocation, (int)(input - invocation->spaces), error);
    return take_size(invocation, (int)(input - invocation->sizes), error);
}

static bool take_words(Invocation *invocation, const char *const *words, GError **error) {
    const stn_module *module = invocation->module;
    g_autoptr(GPtrArray) names = parameter_names(invocation);
    ADD_NAMES(names, module->spaces, module->space_count);
    ADD_NAMES(names, module->sizes, module->size_count);
    invocation->parameters = g_new0(Input, names->len + 1);
    invocation->input_count = (int)names->len;
    invocation->spaces = invocation->parameters + invocation->kernel->parameter_count;
    invocation->sizes = invocation->spaces + module->space_count;
    for (; words && *words; words++)
        if (!take_word(invocation, names, *words, error))
            return false;
    return true;
}

static bool mentions(const stn_extent *const *extents, int rank, int size) {
    for (int axis = 0; axis < rank; axis++) {
        const stn_extent *extent = extents[axis], *operands[] = {extent->left, extent->right};
        if (extent->kind >= STN_EXTENT_ADD
                ? mentions(operands, 2, size)
                : extent->kind == STN_EXTENT_SIZE && extent->value == size)
            return true;
    }
    return false;
}

// Whether anything on the command line, or any default, has a say in the size.
static bool size_has_source(const Invocation *invocation, int size) {
    const stn_module *module = invocation->module;
    bool found = invocation->sizes[size].text || module->sizes[size].has_default;
    for (int p = 0; p < invocation->kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &invocation->kernel->parameters[p];
        const Input *input = &invocation->parameters[p];
        if (parameter->rank == 0)
            found |= parameter->size == size && (input->text || parameter->has_default);
        else
            found |= input->file.format && mentions(parameter->extents, parameter->rank, size);
    }
    for (int s = 0; s < module->space_count; s++) {
        const stn_space_info *space = &module->spaces[s];
        bool is_target = space->kind == STN_SPACE_MAP && space->target == size;
        found |= invocation->spaces[s].text &&
                 (is_target || mentions(space->extents, space->rank, size));
    }
    return found;
}

static bool may_be_left_out(const stn_parameter_info *parameter) {
    if (parameter->rank > 0 || parameter->intent == STN_OUT)
        return parameter->intent != STN_IN;
    return parameter->has_default || (parameter->size >= 0 && parameter->intent == STN_IN);
}

static bool check_complete(const Invocation *invocation, GError **error) {
    const stn_module *module = invocation->module;
    const stn_kernel_info *kernel = invocation->kernel;
    g_autoptr(GString) missing = g_string_new(NULL);
    for (int p = 0; p < kernel->parameter_count; p++)
        if (!invocation->parameters[p].text && !may_be_left_out(&kernel->parameters[p]))
            g_string_append_printf(missing, ", '%s'", kernel->parameters[p].name);
    for (int i = 0; i < kernel->space_count; i++) {
        const stn_space_info *space = &module->spaces[kernel->spaces[i]];
        if (!invocation->spaces[kernel->spaces[i]].text && !space->derive)
            g_string_append_printf(missing, ", '%s'", space->name);
    }
    // The files that are missing would most likely bring the sizes along.
    bool lacks_input = missing->len > 0;
    for (int i = 0; !lacks_input && i < kernel->size_count; i++)
        if (!size_has_source(invocation, kernel->sizes[i]))
            g_string_append_printf(missing, ", the size '%s'",
                                   module->sizes[kernel->sizes[i]].name);
    return missing->len == 0 ||
           name_fault(invocation, error, "the kernel '%s' needs a value for %s", kernel->name,
                      missing->str + strlen(", "));
}

int matrix_space_of(const stn_module *module, const stn_parameter_info *parameter) {
    if (parameter->rank != 1 || parameter->extents[0]->kind != STN_EXTENT_POINTS)
        return -1;
    int space = (int)parameter->extents[0]->value;
    return module->spaces[space].rank == 2 ? space : -1;
}

static Label label_for_saving(const stn_module *module, const stn_parameter_info *parameter,
                              const char *detail) {
    Label label = {parameter->name, parameter->doc,  detail,
                   parameter->type, parameter->rank, matrix_space_of(module, parameter) >= 0};
    for (int axis = 0; axis < parameter->rank; axis++) {
        const stn_extent *extent = parameter->extents[axis];
        if (extent->kind == STN_EXTENT_SIZE)
            label.axes[axis] = module->sizes[extent->value].name;
        if (extent->kind == STN_EXTENT_POINTS)
            label.axes[axis] = module->spaces[extent->value].name;
    }
    return label;
}

// `target` receives the file's one true name.
static bool take_save(const Invocation *invocation, Save *save, const char *word, char **target,
                      GError **error) {
    const char *equals = strchr(word, '=');
    if (!equals)
        return usage_fault(error, "--save takes NAME=PATH, but got '%s'", word);
    g_autofree char *name = g_strndup(word, equals - word);
    g_autoptr(GPtrArray) names = parameter_names(invocation);
    save->parameter = find_name(names, name);
    if (save->parameter < 0) {
        g_autofree char *hint = suggestion(names, name);
        return name_fault(invocation, error, "there is no parameter '%s' to save%s", name, hint);
    }
    const stn_parameter_info *parameter = &invocation->kernel->parameters[save->parameter];
    if (parameter->intent == STN_IN)
        return name_fault(invocation, error, "cannot save '%s', which is only an input", name);
    if (!location_parse(equals + 1, &save->file)) {
        g_autofree char *suffixes = format_suffixes();
        return usage_fault(error, "cannot save to '%s': the name must end in %s", equals + 1,
                           suffixes);
    }
    save->label = label_for_saving(invocation->module, parameter, save->file.detail);
    const Format *format = save->file.format;
    *target = output_file_target(save->file.path, error);
    return *target &&
           (!format->check_save || format->check_save(save->file.path, &save->label, error));
}

static bool may_share_file(const Save *earlier, const Save *save, GError **error) {
    const Format *format = save->file.format;
    return (format == earlier->file.format && format->holds_many &&
            !g_str_equal(label_in_file(&earlier->label), label_in_file(&save->label))) ||
           usage_fault(error, "two results are saved to '%s'", save->file.path);
}

static bool take_saves(Invocation *invocation, char **words, GError **error) {
    invocation->save_count = words ? (int)g_strv_length(words) : 0;
    invocation->saves = g_new0(Save, invocation->save_count);
    g_auto(GStrv) targets = g_new0(char *, invocation->save_count + 1);
    for (int i = 0; i < invocation->save_count; i++) {
        Save *save = &invocation->saves[i];
        if (!take_save(invocation, save, words[i], &targets[i], error))
            return false;
        save->first = i;
        for (int earlier = i - 1; earlier >= 0; earlier--) {
            if (g_strcmp0(targets[earlier], targets[i]) != 0)
                continue;
            if (!may_share_file(&invocation->saves[earlier], save, error))
                return false;
            save->first = earlier;
        }
    }
    return true;
}

bool invocation_init_for_sizes(Invocation *invocation, const stn_module *module,
                               const DriverOptions *options, GError **error) {
    *invocation = (Invocation){.module = module, .is_for_sizes = true};
    const char *const *words = options->words;
    const char *kernel = words && *words && !strchr(*words, '=') ? *words++ : NULL;
    return choose_kernel(invocation, kernel, error) && take_words(invocation, words, error);
}

bool invocation_init(Invocation *invocation, const stn_module *module, const DriverOptions *options,
                     GError **error) {
    bool is_understood = invocation_init_for_sizes(invocation, module, options, error);
    invocation->is_for_sizes = false;
    return is_understood && check_complete(invocation, error) &&
           take_saves(invocation, options->saves, error);
}

void invocation_clear(Invocation *invocation) {
    for (int i = 0; i < invocation->input_count; i++)
        g_free(invocation->parameters[i].file.path);
    for (int i = 0; i < invocation->save_count; i++)
        g_free(invocation->saves[i].file.path);
    g_free(invocation->parameters); // and with them the spaces and sizes
    g_free(invocation->saves);
}
