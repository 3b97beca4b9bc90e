// Turns the numbers and files of a command line into bindings and arguments.
#include "targets/driver/fault.h"
#include "targets/driver/run.h"

#include <string.h>

static bool expect_array(const Dataset *dataset, int rank, GError **error) {
    if (dataset->is_sparse)
        return data_fault(error, "expected a dense array, but the file has a sparse matrix");
    if (dataset->values.rank == rank)
        return true;
    g_autofree char *shape = shape_text(dataset->values.shape, dataset->values.rank);
    if (rank == 0)
        return data_fault(error, "expected a scalar, but the file has shape %s", shape);
    return data_fault(error, "expected %d %s, but the file has shape %s", rank,
                      rank == 1 ? "axis" : "axes", shape);
}

// Matrix Market has no vectors, so there one column or one row stands for a vector.
static void take_as_vector(Array *array) {
    if (array->rank == 2 && (array->shape[0] == 1 || array->shape[1] == 1)) {
        array->rank = 1;
        array->shape[0] = array->count;
    }
}

static bool read_input(const Input *input, Label label, Dataset *dataset, GError **error) {
    label.detail = input->file.detail;
    if (!format_read(&input->file, &label, dataset, error))
        return false;
    if (label.rank == 1 && input->file.format == &mtx_format)
        take_as_vector(&dataset->values);
    return true;
}

static bool blame_input(const Input *input, const char *name, GError **error) {
    g_prefix_error(error, "%s=%s: ", name, input->text);
    return false;
}

static bool bind_map(Run *run, int space, Dataset *dataset, GError **error) {
    Array *entries = &dataset->values;
    if (!expect_array(dataset, run->invocation->module->spaces[space].rank, error))
        return false;
    if (entries->type != STN_I32 && !array_convert(entries, STN_I64, error))
        return false;
    stn_map map = {.data = entries->data, .index_bits = 8 * stn_type_bytes(entries->type)};
    memcpy(map.shape, entries->shape, sizeof map.shape);
    return check_status(run->context, stn_bind_map(run->context, space, &map), error);
}

static bool find_non_zeros(const Array *dense, Array *mask, GError **error) {
    if (!array_init(mask, STN_BOOL, dense->rank, dense->shape, error))
        return false;
    for (int64_t element = 0; element < dense->count; element++) {
        stn_scalar value = array_get(dense, element).value;
        bool is_zero = element_is_float(dense->type) ? value.f == 0 : value.i == 0;
        array_set(mask, element, (stn_scalar){!is_zero});
    }
    return true;
}

// Moves the elements under the mask to the front.
static void compact(Array *dense, const Array *mask) {
    const bool *is_kept = mask->data;
    for (int64_t element = 0, kept = 0; element < dense->count; element++)
        if (is_kept[element])
            array_set(dense, kept++, array_get(dense, element).value);
}

static bool bind_non_zeros(Run *run, int space, Dataset *dataset, GError **error) {
    const stn_space_info *info = &run->invocation->module->spaces[space];
    Array *dense = &dataset->values;
    g_auto(Array) mask = {0};
    if (!expect_array(dataset, info->rank, error) || !find_non_zeros(dense, &mask, error))
        return false;
    if (info->has_values) {
        if (!array_convert(dense, info->value_type, error))
            return false;
        compact(dense, &mask);
    }
    stn_sparse sparse = {.format = STN_MASK, .mask = mask.data, .values = dense->data};
    memcpy(sparse.shape, dense->shape, sizeof sparse.shape);
    return check_status(run->context, stn_bind_sparse(run->context, space, &sparse), error);
}

static bool convert_entries(Dataset *matrix, stn_type type, GError **error) {
    const int64_t *rows = matrix->rows.data, *columns = matrix->columns.data;
    for (int64_t e = 0; e < matrix->values.count; e++) {
        TypedNumber value = array_get(&matrix->values, e);
        if (!number_fit(value, type, &(stn_scalar){0}))
            return data_fault(error,
                              "the entry in row %" G_GINT64_FORMAT ", column %" G_GINT64_FORMAT
                              " is %s, which is not a value of type %s",
                              rows[e] + 1, columns[e] + 1, number_text(value).text,
                              element_name(type));
    }
    return array_convert(&matrix->values, type, error);
}

static bool check_memory(const char *user, double bytes, GError **error) {
    return bytes <= machine_memory_bytes() ||
           data_fault(error, "there is not enough memory for %s: %.1f GB, and the machine has %.1f",
                      user, bytes / 1e9, machine_memory_bytes() / 1e9);
}

static bool bind_matrix(Run *run, int space, Dataset *matrix, GError **error) {
    const stn_space_info *info = &run->invocation->module->spaces[space];
    if (info->rank != 2)
        return data_fault(error, "expected a space of rank %d, but the file has a matrix",
                          info->rank);
    double lines = (double)matrix->shape[0] + (double)matrix->shape[1];
    if (!check_memory("a table of its rows and columns", lines * sizeof(int64_t), error) ||
        (info->has_values && !convert_entries(matrix, info->value_type, error)))
        return false;
    stn_sparse sparse = {
        .format = STN_COO,
        .shape = {matrix->shape[0], matrix->shape[1]},
        .count = matrix->values.count,
        .index = {matrix->rows.data, matrix->columns.data},
        .values = matrix->values.data,
        .index_bits = 64,
    };
    return check_status(run->context, stn_bind_sparse(run->context, space, &sparse), error);
}

static bool load_space(Run *run, int space, GError **error) {
    const stn_space_info *info = &run->invocation->module->spaces[space];
    const Input *input = &run->invocation->spaces[space];
    g_auto(Dataset) dataset = {0};
    stn_type type = info->kind == STN_SPACE_MAP ? STN_I64
                    : info->has_values          ? info->value_type
                                                : STN_BOOL;
    if (!read_input(input, (Label){info->name, .type = type, .rank = info->rank}, &dataset, error))
        return false;
    bool is_bound = info->kind == STN_SPACE_MAP ? bind_map(run, space, &dataset, error)
                    : dataset.is_sparse         ? bind_matrix(run, space, &dataset, error)
                                                : bind_non_zeros(run, space, &dataset, error);
    return is_bound || blame_input(input, info->name, error);
}

static void pass_array(Run *run, int parameter) {
    Array *array = &run->arrays[parameter];
    run->arguments[parameter] = (stn_host_argument){.data = array->data, .shape = array->shape};
}

static bool load_parameter(Run *run, int parameter, GError **error) {
    const stn_parameter_info *info = &run->invocation->kernel->parameters[parameter];
    const Input *input = &run->invocation->parameters[parameter];
    g_auto(Dataset) dataset = {0};
    if (!read_input(input, (Label){info->name, .type = info->type, .rank = info->rank}, &dataset,
                    error))
        return false;
    if (!expect_array(&dataset, info->rank, error) ||
        !array_convert(&dataset.values, info->type, error))
        return blame_input(input, info->name, error);
    run->arrays[parameter] = dataset.values;
    dataset.values = (Array){0};
    pass_array(run, parameter);
    return true;
}

static bool allocate_parameter(Run *run, int parameter, const int64_t *shape, GError **error) {
    const stn_parameter_info *info = &run->invocation->kernel->parameters[parameter];
    if (!array_init(&run->arrays[parameter], info->type, info->rank, shape, error)) {
        g_prefix_error(error, "'%s': ", info->name);
        return false;
    }
    pass_array(run, parameter);
    return true;
}

// Outputs are filled too, which keeps their page faults out of the kernel's time.
static void fill_parameter(Run *run, int parameter) {
    const stn_parameter_info *info = &run->invocation->kernel->parameters[parameter];
    const Input *input = &run->invocation->parameters[parameter];
    bool takes_default = !input->text && info->has_default;
    array_fill(&run->arrays[parameter], takes_default ? info->default_value : input->number);
}

// All that can be had before the sizes are known: files and scalars.
static bool load_given_parameters(Run *run, GError **error) {
    for (int p = 0; p < run->invocation->kernel->parameter_count; p++) {
        const stn_parameter_info *info = &run->invocation->kernel->parameters[p];
        const Input *input = &run->invocation->parameters[p];
        bool is_held_scalar = info->rank == 0 && (input->text || info->intent != STN_IN);
        if (input->file.format ? !load_parameter(run, p, error)
                               : is_held_scalar && !allocate_parameter(run, p, NULL, error))
            return false;
        if (is_held_scalar && !input->file.format)
            fill_parameter(run, p);
    }
    return true;
}

static bool is_filled_field(const Run *run, int parameter) {
    return run->invocation->kernel->parameters[parameter].rank > 0 &&
           !run->invocation->parameters[parameter].file.format;
}

// None is touched until all are known to fit.
static bool fill_other_fields(Run *run, GError **error) {
    const stn_kernel_info *kernel = run->invocation->kernel;
    g_autofree int64_t *shapes = g_new0(int64_t, (gsize)kernel->parameter_count * STN_MAX_RANK);
    int status = stn_find_shapes(run->context, run->kernel, run->arguments, shapes);
    if (!check_status(run->context, status, error))
        return false;
    if (run->invocation->is_for_sizes)
        return true;
    double bytes = 0;
    for (int p = 0; p < kernel->parameter_count; p++) {
        if (is_filled_field(run, p) &&
            !allocate_parameter(run, p, &shapes[p * STN_MAX_RANK], error))
            return false;
        bytes += (double)array_bytes(&run->arrays[p]);
    }
    if (!check_memory("the kernel's fields", bytes, error))
        return false;
    for (int p = 0; p < kernel->parameter_count; p++)
        if (is_filled_field(run, p))
            fill_parameter(run, p);
    return true;
}

bool load_bindings(Run *run, GError **error) {
    const Invocation *invocation = run->invocation;
    const stn_module *module = invocation->module;
    for (int size = 0; size < module->size_count; size++) {
        const Input *input = &invocation->sizes[size];
        int64_t value = input->text ? input->number.i : STN_UNSET;
        int status = stn_context_set_size(run->context, module->sizes[size].name, value);
        if (!check_status(run->context, status, error))
            return false;
    }
    for (int space = 0; space < module->space_count; space++)
        if (invocation->spaces[space].text && !load_space(run, space, error))
            return false;
    return true;
}

bool load_parameters(Run *run, GError **error) {
    return load_given_parameters(run, error) && fill_other_fields(run, error);
}
