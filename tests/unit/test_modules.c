// How `use` finds and loads files.
#include "parser/parser.h"
#include "tests/unit/front_end.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static void enter_scratch_folder(void) {
    g_autofree char *folder = g_dir_make_tmp("stnc-modules-XXXXXX", NULL);
    ck_assert_int_eq(chdir(folder), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void) {
    g_autofree char *folder = g_get_current_dir();
    ck_assert_int_eq(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static void write_file(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0700), 0);
    ck_assert(g_file_set_contents(path, text, -1, NULL));
}

static AstModule *used(const AstModule *module, int position) {
    return module->declarations.items[position]->module;
}

static Diagnostics *refusal(Arena *arena, const char *text) {
    write_file("a.stn", text);
    Input input = input_of(arena, text);
    ck_assert_ptr_null(parse_program(arena, input.diagnostics, input.source));
    assert_error_count(input.diagnostics, 1);
    return input.diagnostics;
}

START_TEST(a_file_is_found_beside_its_user_and_loaded_once) {
    g_autoptr(Arena) arena = arena_new();
    write_file("lib/b.stn", "use \"c.stn\"");
    write_file("lib/c.stn", "set Cells");
    ck_assert_int_eq(symlink("lib/c.stn", "link.stn"), 0);
    Input input = input_of(arena, "use \"lib/b.stn\" use \"lib/../lib/c.stn\" use \"link.stn\"");
    AstModule *root = parse_program(arena, input.diagnostics, input.source);
    assert_error_count(input.diagnostics, 0);
    AstModule *shared = used(used(root, 0), 0);
    ck_assert_str_eq(shared->source->path, "lib/c.stn");
    ck_assert_ptr_eq(used(root, 1), shared);
    ck_assert_ptr_eq(used(root, 2), shared);
}

START_TEST(a_cycle_is_named) {
    g_autoptr(Arena) arena = arena_new();
    write_file("b.stn", "use \"c.stn\"");
    write_file("c.stn", "use \"b.stn\"");
    assert_reported(refusal(arena, "use \"b.stn\""),
                    "c.stn:1:5: error: this `use` closes a cycle: b.stn -> c.stn -> b.stn");
    assert_reported(refusal(arena, "use \"a.stn\""), "cycle: a.stn -> a.stn");
}

START_TEST(an_error_names_the_used_file) {
    g_autoptr(Arena) arena = arena_new();
    write_file("b.stn", "set 1");
    assert_reported(refusal(arena, "use \"b.stn\" use \"./b.stn\""), "b.stn:1:5: error");
}

START_TEST(what_is_missing_is_named) {
    g_autoptr(Arena) arena = arena_new();
    assert_reported(refusal(arena, "use \"gone.stn\""), "there is no file `gone.stn`");
    assert_reported(refusal(arena, "use \".\""), "there is no file `.`");
    assert_reported(refusal(arena, "use std.no.such"), "stdlib/no/such.stn");
    assert_reported(refusal(arena, "use mine.stn"), "goes in quotes");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, remove_scratch_folder);
    tcase_add_test(tests, a_file_is_found_beside_its_user_and_loaded_once);
    tcase_add_test(tests, a_cycle_is_named);
    tcase_add_test(tests, an_error_names_the_used_file);
    tcase_add_test(tests, what_is_missing_is_named);
}
