// The tuner's strategy, on made-up machines.
#include "tests/unit/unit.h"

#include <math.h>

#include "cli/search.h"

enum { HARMFUL_PASS = 1 << 2, USEFUL_PASS = 1 << 3, LONGEST_AXIS = 1000 };

typedef struct {
    Judge judge;
    double (*seconds)(Choices choices, int measurement);
    double noise;
    int measurements, budget;
    int64_t widest;
} Machine;

static Timing measure(Judge *judge, Choices choices, G_GNUC_UNUSED double rival) {
    Machine *machine = (Machine *)judge;
    machine->widest = MAX(machine->widest, choices.tile[TILE_WIDTH]);
    return (Timing){machine->seconds(choices, machine->measurements++), machine->noise};
}

static bool has_time(Judge *judge, double share) {
    const Machine *machine = (Machine *)judge;
    return machine->measurements < share * machine->budget;
}

static Machine machine_with(double (*seconds)(Choices, int), double noise, int budget) {
    Judge judge = {measure, has_time, HARMFUL_PASS | USEFUL_PASS, LONGEST_AXIS};
    return (Machine){judge, seconds, noise, .budget = budget};
}

static double penalty(int64_t value, double ideal) {
    return value ? 1 + fabs(log2((double)value / ideal)) : 2;
}

static double valley(Choices choices, G_GNUC_UNUSED int measurement) {
    return (choices.skipped & HARMFUL_PASS ? 1 : 2) * (choices.skipped & USEFUL_PASS ? 3 : 1) *
           penalty(choices.tile[TILE_WIDTH], 512) * penalty(choices.tile[TILE_HEIGHT], 16) *
           penalty(choices.tile[TILE_DEPTH], 6);
}

static double slight_gain(Choices choices, G_GNUC_UNUSED int measurement) {
    return choices.tile[TILE_DEPTH] == 4 ? 0.95 : 1;
}

static double one_lucky_measurement(G_GNUC_UNUSED Choices choices, int measurement) {
    return measurement == 4 ? 0.5 : 1;
}

static double slow_start(G_GNUC_UNUSED Choices choices, int measurement) {
    return measurement == 0 ? 2 : 1;
}

START_TEST(finds_the_bottom_of_a_valley) {
    Machine machine = machine_with(valley, 0, 1000);
    SearchResult result = search_choices(&machine.judge);
    ck_assert_uint_eq(result.choices.skipped, HARMFUL_PASS);
    ck_assert_mem_eq(result.choices.tile, ((int64_t[]){512, 16, 6}), sizeof result.choices.tile);
    ck_assert_double_eq(result.default_seconds / result.seconds, 16);
    ck_assert_int_eq(machine.widest, 1024);
    ck_assert(!result.is_cut_short);
}

START_TEST(a_gain_must_exceed_the_noise) {
    Machine quiet = machine_with(slight_gain, 0.01, 1000);
    Machine noisy = machine_with(slight_gain, 0.1, 1000);
    ck_assert_int_eq(search_choices(&quiet.judge).choices.tile[TILE_DEPTH], 4);
    ck_assert_int_eq(search_choices(&noisy.judge).choices.tile[TILE_DEPTH], 0);
}

START_TEST(a_gain_must_repeat_itself) {
    Machine machine = machine_with(_i ? slow_start : one_lucky_measurement, 0, 1000);
    SearchResult result = search_choices(&machine.judge);
    ck_assert(!result.choices.skipped && !result.choices.tile[TILE_WIDTH]);
    ck_assert(result.default_seconds == 1 && result.seconds == 1);
}

START_TEST(stops_when_the_budget_is_spent) {
    Machine machine = machine_with(valley, 0, 10);
    SearchResult result = search_choices(&machine.judge);
    ck_assert(result.is_cut_short && result.seconds < result.default_seconds);
    ck_assert_int_le(machine.measurements, 11);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, finds_the_bottom_of_a_valley);
    tcase_add_test(tests, a_gain_must_exceed_the_noise);
    tcase_add_loop_test(tests, a_gain_must_repeat_itself, 0, 2);
    tcase_add_test(tests, stops_when_the_budget_is_spent);
}
