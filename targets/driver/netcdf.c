// NetCDF, through libnetcdf. PATH:VARIABLE names a variable; by default it has the value's name.
#include <math.h>
#include <netcdf.h>
#include <string.h>

#include "targets/driver/fault.h"
#include "targets/driver/format.h"

// The value of the attribute `source`, by which stnc knows its own files.
static const char mark[] = "stnc";

static const nc_type external_types[] = {
    [STN_F32] = NC_FLOAT,  [STN_F64] = NC_DOUBLE, [STN_U8] = NC_UBYTE,  [STN_I16] = NC_SHORT,
    [STN_U16] = NC_USHORT, [STN_I32] = NC_INT,    [STN_I64] = NC_INT64, [STN_BOOL] = NC_UBYTE,
};

typedef int OpenFile;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(OpenFile, nc_close, -1)

static bool check(int status, GError **error) {
    return status == NC_NOERR || data_fault(error, "%s", nc_strerror(status));
}

// The library would fetch a path that looks like a URL, which an absolute one does not.
static bool open_file(const char *path, OpenFile *file, GError **error) {
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *absolute =
        g_build_filename(g_path_is_absolute(path) ? "/" : folder, path, NULL);
    return check(nc_open(absolute, NC_NOWRITE, file), error);
}

// As in "u, v", without the variable `except`, which may be NULL.
static char *list_variables(OpenFile file, const char *except) {
    GString *list = g_string_new(NULL);
    char name[NC_MAX_NAME + 1];
    for (int variable = 0; nc_inq_varname(file, variable, name) == NC_NOERR; variable++)
        if (g_strcmp0(name, except) != 0)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
    return g_string_free(list, false);
}

static bool find_variable(OpenFile file, const char *name, int *variable, GError **error) {
    if (nc_inq_varid(file, name, variable) == NC_NOERR)
        return true;
    g_autofree char *list = list_variables(file, NULL);
    return data_fault(error, "there is no variable '%s'; write PATH:VARIABLE with one of: %s", name,
                      *list ? list : "(none)");
}

// Leading axes of length 1, such as a single time, are dropped until `wanted` axes are left.
static bool read_shape(OpenFile file, int variable, int wanted, Array *array, GError **error) {
    int rank, dimensions[NC_MAX_VAR_DIMS];
    if (!check(nc_inq_var(file, variable, NULL, NULL, &rank, dimensions, NULL), error))
        return false;
    for (int axis = 0; axis < rank; axis++) {
        size_t length;
        if (!check(nc_inq_dimlen(file, dimensions[axis], &length), error))
            return false;
        if (length == 1 && array->rank == 0 && rank - axis > wanted)
            continue;
        if (array->rank == STN_MAX_RANK)
            return data_fault(error, "the variable has more than %d axes", STN_MAX_RANK);
        array->shape[array->rank++] = (int64_t)length;
    }
    return true;
}

static bool read_values(OpenFile file, int variable, int rank, Array *array, GError **error) {
    Array form = {0};
    nc_type external;
    if (!read_shape(file, variable, rank, &form, error) ||
        !check(nc_inq_vartype(file, variable, &external), error))
        return false;
    for (stn_type type = 0; type < G_N_ELEMENTS(external_types); type++)
        if (external_types[type] == external)
            return array_init(array, type, form.rank, form.shape, error) &&
                   check(nc_get_var(file, variable, array->data), error);
    return array_init(array, STN_I64, form.rank, form.shape, error) &&
           check(nc_get_var_longlong(file, variable, array->data), error);
}

// Leaves `value` alone unless the attribute is one number.
static bool read_attribute(OpenFile file, int variable, const char *name, double *value) {
    size_t length;
    return nc_inq_attlen(file, variable, name, &length) == NC_NOERR && length == 1 &&
           nc_get_att_double(file, variable, name, value) == NC_NOERR;
}

// By the CF conventions, packed values are scaled, and missing ones become NaN.
static bool unpack(OpenFile file, int variable, Array *array, GError **error) {
    double scale = 1, offset = 0, fill = NAN, missing = NAN;
    int found = read_attribute(file, variable, "scale_factor", &scale) +
                read_attribute(file, variable, "add_offset", &offset) +
                read_attribute(file, variable, "_FillValue", &fill) +
                read_attribute(file, variable, "missing_value", &missing);
    if (found == 0)
        return true;
    if (array->type == STN_F32) // the attribute may be a double
        missing = (float)missing;
    if (!array_convert(array, STN_F64, error))
        return false;
    for (double *value = array->data, *end = value + array->count; value < end; value++)
        *value = *value == fill || *value == missing ? NAN : *value * scale + offset;
    return true;
}

static bool read_netcdf(const Stream *stream, const Label *label, Dataset *dataset,
                        GError **error) {
    g_auto(OpenFile) file = -1;
    int variable;
    if (open_file(stream->path, &file, error) &&
        find_variable(file, label_in_file(label), &variable, error) &&
        read_values(file, variable, label->rank, &dataset->values, error) &&
        (!element_is_float(label->type) || unpack(file, variable, &dataset->values, error)))
        return true;
    g_prefix_error(error, "%s: ", stream->path);
    return false;
}

// Variables share the dimension of a size. Any other axis, or a size's second, gets its own.
static int define_dimension(OpenFile file, const Dataset *dataset, int axis, int *dimension) {
    const char *size = dataset->label.axes[axis];
    for (int earlier = 0; size && earlier < axis; earlier++)
        if (g_strcmp0(dataset->label.axes[earlier], size) == 0)
            size = NULL;
    if (size && nc_inq_dimid(file, size, dimension) == NC_NOERR)
        return NC_NOERR;
    g_autofree char *own = g_strdup_printf("%s.%d", label_in_file(&dataset->label), axis);
    return nc_def_dim(file, size ? size : own, dataset->values.shape[axis], dimension);
}

static bool write_variable(OpenFile file, const Dataset *dataset, GError **error) {
    const Array *values = &dataset->values;
    const char *doc = dataset->label.doc;
    int dimensions[STN_MAX_RANK], variable;
    for (int axis = 0; axis < values->rank; axis++)
        if (!check(define_dimension(file, dataset, axis, &dimensions[axis]), error))
            return false;
    return check(nc_def_var(file, label_in_file(&dataset->label), external_types[values->type],
                            values->rank, dimensions, &variable),
                 error) &&
           (!doc || check(nc_put_att_text(file, variable, "long_name", strlen(doc), doc), error)) &&
           check(nc_put_var(file, variable, values->data), error);
}

static bool write_netcdf(const Stream *stream, const Dataset *datasets, int count, GError **error) {
    OpenFile file;
    if (!check(nc_create(stream->path, NC_NETCDF4 | NC_CLOBBER, &file), error))
        return false;
    bool succeeded = check(nc_put_att_text(file, NC_GLOBAL, "source", strlen(mark), mark), error);
    for (int i = 0; succeeded && i < count; i++)
        succeeded = write_variable(file, &datasets[i], error);
    int status = nc_close(file);
    return succeeded && check(status, error);
}

static bool is_own_file(OpenFile file) {
    char source[sizeof mark] = "";
    size_t length;
    return nc_inq_attlen(file, NC_GLOBAL, "source", &length) == NC_NOERR &&
           length == strlen(mark) &&
           nc_get_att_text(file, NC_GLOBAL, "source", source) == NC_NOERR &&
           g_str_equal(source, mark);
}

// A save replaces the whole file, which PATH:VARIABLE does not suggest.
static bool check_netcdf(const char *path, const Label *label, GError **error) {
    const char *name = label_in_file(label);
    if (!g_utf8_validate(name, -1, NULL) ||
        !g_regex_match_simple("^\\w[^/[:cntrl:]]*(?<! )$", name, 0, 0))
        return usage_fault(error, "'%s' cannot be the name of a NetCDF variable", name);
    g_auto(OpenFile) file = -1;
    if (!open_file(path, &file, NULL) || is_own_file(file))
        return true;
    g_autofree char *others = list_variables(file, name);
    int groups = 0;
    nc_inq_grps(file, &groups, NULL);
    return (!*others && groups == 0) ||
           data_fault(error, "saving would replace '%s', which also holds %s; choose another file",
                      path, *others ? others : "groups");
}

const Format netcdf_format = {".nc",        read_netcdf,          write_netcdf,
                              check_netcdf, .takes_detail = true, .holds_many = true};
