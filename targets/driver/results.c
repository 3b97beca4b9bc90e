// Saves and prints what a kernel gave.
#include "targets/driver/fault.h"
#include "targets/driver/output_file.h"
#include "targets/driver/run.h"

#include <math.h>

// Fills in all of a sparse dataset but its values.
static bool list_matrix_points(const Run *run, int space, int64_t count, Dataset *matrix,
                               GError **error) {
    g_auto(Array) points = {0};
    if (!array_init(&points, STN_I64, 2, (int64_t[]){count, 2}, error) ||
        !array_init(&matrix->rows, STN_I64, 1, &count, error) ||
        !array_init(&matrix->columns, STN_I64, 1, &count, error) ||
        !check_status(run->context, stn_list_points(run->context, space, points.data, 0), error))
        return false;
    for (int64_t point = 0; point < count; point++) {
        array_set(&matrix->rows, point, array_get(&points, 2 * point).value);
        array_set(&matrix->columns, point, array_get(&points, 2 * point + 1).value);
    }
    matrix->is_sparse = true;
    for (int axis = 0; axis < 2; axis++)
        matrix->shape[axis] = stn_space_shape(run->context, space)[axis];
    return true;
}

// The dataset borrows its values from the run.
static bool gather_result(const Run *run, const Save *save, Dataset *dataset, GError **error) {
    const Invocation *invocation = run->invocation;
    *dataset = (Dataset){run->arrays[save->parameter], .label = save->label};
    int space =
        matrix_space_of(invocation->module, &invocation->kernel->parameters[save->parameter]);
    return space < 0 || !save->file.format->writes_sparse ||
           list_matrix_points(run, space, dataset->values.count, dataset, error);
}

static OutputFile *write_file(const Run *run, int first, GError **error) {
    const Save *saves = run->invocation->saves;
    g_autofree Dataset *datasets = g_new0(Dataset, run->invocation->save_count);
    int count = 0;
    bool is_gathered = true;
    for (int i = first; is_gathered && i < run->invocation->save_count; i++)
        if (saves[i].first == first)
            is_gathered = gather_result(run, &saves[i], &datasets[count++], error);
    const Location *place = &saves[first].file;
    OutputFile *file =
        is_gathered ? output_file_write(place->path, place->format, datasets, count, error) : NULL;
    for (int i = 0; i < count; i++) {
        array_clear(&datasets[i].rows);
        array_clear(&datasets[i].columns);
    }
    return file;
}

bool save_results(const Run *run, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)output_file_free);
    for (int i = 0; i < run->invocation->save_count; i++) {
        if (run->invocation->saves[i].first != i)
            continue;
        OutputFile *file = write_file(run, i, error);
        if (!file)
            return false;
        g_ptr_array_add(files, file);
    }
    for (guint i = 0; i < files->len; i++)
        if (!output_file_commit(files->pdata[i], error))
            return false;
    return true;
}

typedef struct {
    stn_scalar least, greatest;
    double mean;
} Summary;

// Of an array that is not empty. A NaN shows in all three.
static Summary summarize(const Array *array) {
    bool is_float = element_is_float(array->type);
    stn_scalar least = array_get(array, 0).value, greatest = least;
    double total = 0;
    double lost = 0; // to rounding, so that the mean of billions of elements stays accurate
    for (int64_t element = 0; element < array->count; element++) {
        stn_scalar value = array_get(array, element).value;
        if (is_float && isnan(value.f))
            return (Summary){value, value, NAN};
        if (is_float ? value.f < least.f : value.i < least.i)
            least = value;
        if (is_float ? value.f > greatest.f : value.i > greatest.i)
            greatest = value;
        double term = is_float ? value.f : (double)value.i;
        double sum = total + term;
        lost += isfinite(sum) ? (total - sum) + term : 0;
        total = sum;
    }
    return (Summary){least, greatest, (total + lost) / (double)array->count};
}

static void print_field(const char *name, const Array *array) {
    g_autofree char *shape = shape_text(array->shape, array->rank);
    printf("%s: %s%s", name, element_name(array->type), shape);
    if (array->count == 0) {
        printf(", empty\n");
        return;
    }
    Summary summary = summarize(array);
    TypedNumber mean = {array->type == STN_F32 ? STN_F32 : STN_F64};
    number_fit((TypedNumber){STN_F64, {.f = summary.mean}}, mean.type, &mean.value);
    printf(", min %s, mean %s, max %s\n",
           number_text((TypedNumber){array->type, summary.least}).text, number_text(mean).text,
           number_text((TypedNumber){array->type, summary.greatest}).text);
}

static bool is_saved(const Invocation *invocation, int parameter) {
    for (int i = 0; i < invocation->save_count; i++)
        if (invocation->saves[i].parameter == parameter)
            return true;
    return false;
}

bool print_results(const Run *run, GError **error) {
    const stn_kernel_info *kernel = run->invocation->kernel;
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        if (parameter->intent == STN_IN)
            continue;
        if (parameter->rank == 0)
            printf("%s = %s\n", parameter->name, number_text(array_get(&run->arrays[p], 0)).text);
        else if (!is_saved(run->invocation, p))
            print_field(parameter->name, &run->arrays[p]);
    }
    return fflush(stdout) == 0 || file_fault(error, "write", "standard output");
}
