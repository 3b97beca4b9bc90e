// Whole command lines, each run in a folder of its own.
#include "tests/unit/mesh_module.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets/driver/driver.h"
#include "targets/driver/interrupt.h"
#include "targets/driver/output_file.h"
#include "targets/driver/trials.h"

static char *folder, *printed;

static void write_text(const char *path, const char *text) {
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static char *read_text(const char *path) {
    char *text;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void write_array(const char *path, stn_type type, int rank, const int64_t *shape,
                        const void *data) {
    Dataset dataset = {
        {type, rank, {shape[0], shape[rank - 1]}, shape_count(shape, rank), (void *)data}};
    g_autoptr(OutputFile) file = output_file_write(path, &npy_format, &dataset, 1, NULL);
    ck_assert(file && output_file_commit(file, NULL));
}

static void set_up(void) {
    folder = g_dir_make_tmp("stnc-test-XXXXXX", NULL);
    ck_assert(folder && chdir(folder) == 0);
    write_text("a.MTX", "%%MatrixMarket matrix coordinate real general\n"
                        "3 3 4\n3 1 2\n1 2 0\n3 3 1\n3 3 0.5\n");
    write_text("column.mtx", "%%MatrixMarket matrix array real general\n3 1\n10\n20\n30\n");
    write_array("u.npy", STN_F64, 1, SHAPE(3), LIST(double, 1, 2, 6));
    write_array("ends.npy", STN_I32, 2, SHAPE(2, 2), LIST(int32_t, 0, 1, 0, 3));
    write_array("none.npy", STN_I64, 2, SHAPE(0, 2), "");
    write_array("dense.npy", STN_F32, 2, SHAPE(2, 2), LIST(float, 0, 1.5, 4, 0));
}

static void tear_down(void) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        ck_assert_msg(name[0] != '.', "the temporary file %s was left behind", name);
        g_remove(name);
    }
    g_rmdir(folder);
    g_free(folder);
    g_clear_pointer(&printed, g_free);
}

typedef int (*Command)(const stn_module *module, const DriverOptions *options);

// Leaves both standard output and standard error in `printed`.
static int capture(Command command, const DriverOptions *options) {
    int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO), log = g_creat("log", 0600);
    fflush(stdout);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    int status = command(&mesh_module, options);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    close(log), close(out), close(err);
    g_free(printed);
    printed = read_text("log");
    return status;
}

static int run_line(Command command, const char *line) {
    g_autofree char *whole = g_strchomp(g_strconcat("stnc ", line, NULL));
    g_auto(GStrv) words = g_strsplit(whole, " ", -1);
    DriverOptions options = {0};
    const GOptionEntry entries[] = {
        {"save", .arg = G_OPTION_ARG_FILENAME_ARRAY, &options.saves},
        {"time", .arg = G_OPTION_ARG_NONE, &options.time},
        {"count", .arg = G_OPTION_ARG_NONE, &options.count},
        {"depth", .arg = G_OPTION_ARG_INT64, &options.schedule.depth},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_add_main_entries(parser, entries, NULL);
    ck_assert(g_option_context_parse_strv(parser, &words, NULL));
    options.words = (const char *const *)words + 1;
    int status = capture(command, &options);
    g_strfreev(options.saves);
    return status;
}

static const struct {
    const char *line;
    int status;
    const char *printed;
} lines[] = {
    {"shift u=u.npy amount=0.5", 0, "u: f32[3], min 1.5, mean 3.5, max 6.5\ncount = 3\n"},
    {"shift u=2 n=4 amount=0.1", 0, "u: f32[4], min 2.1, mean 2.1, max 2.1\ncount = 4\n"},
    {"shift n=2 amount=nan", 0, "min nan, mean nan, max nan"},
    {"shift n=0 amount=1", 0, "u: f32[0], empty"},
    {"shift n=1 amount=1 --depth 7", 0, "count = 8"},
    {"shift n=1 amount=1 --time", 0, "time: 0."},
    {"shift n=1 amount=1 --count", 0, "passes: 0\nevaluations: 0\nmoved_bytes: 0\n"},
    {"scale A=a.MTX l=column.mtx factor=2", 0,
     "l: f64[3], min 20, mean 41.166666666666664, max 61.5\nfirst = 10"},
    {"scale A=dense.npy", 0, "l: f64[2], min 1.5, mean 2.75, max 4"},
    {"degrees ends=ends.npy", 0, "degree: i32[4], min 0, mean 0.5, max 2\nlinks = 2"},
    {"degrees ends=ends.npy Nodes=8", 0, "degree: i32[8]"},
    {"degrees ends=none.npy", 0, "degree: i32[0], empty\nlinks = 0"},

    {"shift n=1 amount=1 flag=true", 1, "error: the flag is up"},
    {"shift u=u.npy n=4 amount=1", 1, "'u' has shape [3], but expected 4"},
    {"shift u=gone.npy amount=1", 1, "cannot read 'gone.npy': No such file"},
    {"shift u=dense.npy amount=1", 1,
     "u=dense.npy: expected 1 axis, but the file has shape [2, 2]"},
    {"shift u=a.MTX amount=1", 1, "the file has a sparse matrix"},
    {"shift n=1 amount=u.npy", 1, "expected a scalar"},
    {"shift n=100000000000000000 amount=1 u=1", 1, "'u': there is not enough memory"},
    {"shift n=1 amount=1 --save u=gone/u.npy", 1, "cannot write 'gone/u.npy'"},
    {"degrees ends=dense.npy", 1, "element [0, 1] is 1.5, which is not a value of type i64"},
    {"degrees ends=ends.npy Nodes=3", 1, "ends=ends.npy: ends[1, 1] is 3"},
    {"scale A=a.MTX Cloud=a.MTX", 1, "expected a space of rank 3"},

    {"", 2, "one of: scale, degrees, shift"},
    {"shfit", 2, "no kernel 'shfit'; did you mean 'shift'?"},
    {"shift n=1 amonut=1", 2, "takes no 'amonut'; did you mean 'amount'?"},
    {"shift n=1", 2, "needs a value for 'amount'"},
    {"shift n=1", 2, "inout u: f32[n]"},
    {"shift amount=1", 2, "needs a value for the size 'n'"},
    {"scale", 2, "needs a value for 'A'"},
    {"shift n=1 amount=1 count=1", 2, "'count' is an output"},
    {"shift n=1 amount=1 amount=2", 2, "given twice"},
    {"shift n=1 amount", 2, "expected NAME=VALUE"},
    {"shift n=-1 amount=1", 2, "whole number"},
    {"shift n=1 amount=1 flag=2", 2, "type bool, but got 2"},
    {"shift u=u.gif amount=1", 2, ", but got 'u.gif'"},
    {"degrees ends=ends.npy Links=a.MTX", 2, "derived"},
    {"shift n=1 amount=1 --save u", 2, "--save takes NAME=PATH"},
    {"shift n=1 amount=1 --save cuont=c.npy", 2, "did you mean 'count'?"},
    {"shift n=1 amount=1 --save amount=c.npy", 2, "only an input"},
    {"shift n=1 amount=1 --save u=u.npy:u", 2, "must end in .npy, .mtx"},
    {"shift n=1 amount=1 --save u=u.mtx", 2, "2-D sparse space"},
    {"shift n=1 amount=1 --save u=r.npy --save count=./r.npy", 2, "two results"},
};

START_TEST(runs_command_lines) {
    int status = run_line(driver_run, lines[_i].line);
    assert_contains(printed, lines[_i].printed);
    ck_assert_int_eq(status, lines[_i].status);
    if (status != DRIVER_FAULT)
        ck_assert_int_eq(run_line(driver_check, lines[_i].line), status);
}

START_TEST(saves_fields_and_scalars) {
    ck_assert_int_eq(run_line(driver_run, "shift u=u.npy amount=1 --save u=u.npy"), 0);
    ck_assert_str_eq(printed, "count = 3\n");
    ck_assert_int_eq(run_line(driver_run, "shift u=u.npy amount=0 --save count=c.NPY"), 0);
    ck_assert_int_eq(run_line(driver_run, "shift u=u.npy amount=c.NPY"), 0);
    assert_contains(printed, "min 5, mean 7, max 10");
}

START_TEST(saves_a_matrix) {
    ck_assert_int_eq(run_line(driver_run, "scale A=a.MTX --save l=l.mtx"), 0);
    g_autofree char *text = read_text("l.mtx");
    ck_assert_str_eq(text, "%%MatrixMarket matrix coordinate real general\n"
                           "3 3 3\n1 2 0\n3 1 2\n3 3 1.5\n");
}

START_TEST(a_replaced_file_keeps_its_links_and_permissions) {
    ck_assert(g_chmod("u.npy", 0600) == 0 && symlink("u.npy", "link.npy") == 0);
    ck_assert_int_eq(run_line(driver_run, "shift n=9 amount=1 --save u=link.npy"), 0);
    GStatBuf status;
    ck_assert(g_stat("u.npy", &status) == 0 && g_file_test("link.npy", G_FILE_TEST_IS_SYMLINK));
    ck_assert_int_eq(status.st_mode & 0777, 0600);
    ck_assert_int_eq(status.st_size, 128 + 9 * 4);
}

START_TEST(a_failed_save_leaves_all_files_as_they_were) {
    interrupt_init();
    write_text("old.npy", "old");
    struct rlimit unlimited, limited;
    getrlimit(RLIMIT_FSIZE, &unlimited);
    limited = (struct rlimit){1 << 20, unlimited.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limited);
    int status =
        run_line(driver_run, "shift n=1000000 amount=1 --save count=old.npy --save u=new.npy");
    setrlimit(RLIMIT_FSIZE, &unlimited);
    ck_assert_int_eq(status, DRIVER_FAULT);
    assert_contains(printed, "cannot write 'new.npy': File too large");
    g_autofree char *text = read_text("old.npy");
    ck_assert_str_eq(text, "old");
    ck_assert(!g_file_test("new.npy", G_FILE_TEST_EXISTS));
}

// `shift` changes its field in place, and adds the schedule's depth to its count.
START_TEST(trials_start_from_the_same_data_and_notice_other_results) {
    DriverOptions options = {.words = (const char *const[]){"shift", "u=u.npy", "amount=1", NULL}};
    g_autoptr(Trials) trials = trials_new(&mesh_module, &options, NULL);
    double seconds;
    ck_assert_int_eq(trials_longest_axis(trials), 3);
    ck_assert_int_eq(trials_call(trials, (stn_schedule){.width = 8}, &seconds), TRIAL_AGREES);
    ck_assert_int_eq(trials_call(trials, (stn_schedule){.depth = 2}, &seconds), TRIAL_DIFFERS);
    stn_module other = mesh_module;
    ck_assert(trials_use_module(trials, &other, NULL));
    ck_assert_int_eq(trials_call(trials, (stn_schedule){0}, &seconds), TRIAL_AGREES);
    g_clear_pointer(&trials, trials_free);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, trials_start_from_the_same_data_and_notice_other_results);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, runs_command_lines, 0, G_N_ELEMENTS(lines));
    tcase_add_test(tests, saves_fields_and_scalars);
    tcase_add_test(tests, saves_a_matrix);
    tcase_add_test(tests, a_replaced_file_keeps_its_links_and_permissions);
    tcase_add_test(tests, a_failed_save_leaves_all_files_as_they_were);
}
