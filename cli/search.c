#include "cli/search.h"

#include <math.h>

// No gain below this share counts, however steady the clock seems.
#define MIN_NOISE 0.02

// The shares of the budget at which the phases end. The rest is for the rematch.
#define PASSES_END 0.6
#define TILES_END 0.9

enum { MAX_RUNGS = 16, MAX_RISES = 2, MAX_ROUNDS = 3 };

// The values to try, ended by zero.
static const int64_t ladders[TILE_DIMENSIONS][MAX_RUNGS] = {
    [TILE_WIDTH] = {64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384},
    [TILE_HEIGHT] = {4, 8, 16, 32, 64, 128, 256, 512},
    [TILE_DEPTH] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64},
};

typedef struct {
    Judge *judge;
    Choices best;
    Timing timing; // of the best
    int gains;     // how often the best has changed
    bool is_cut_short;
} Search;

static bool beats(Timing challenger, Timing holder) {
    double noise = MAX(MIN_NOISE, MAX(challenger.noise, holder.noise));
    return challenger.seconds * (1 + noise) < holder.seconds;
}

static bool has_time(Search *search, double share) {
    bool has_time = search->judge->has_time(search->judge, share);
    search->is_cut_short |= !has_time;
    return has_time;
}

static Timing challenge(Search *search, Choices choices) {
    Timing timing = search->judge->measure(search->judge, choices, search->timing.seconds);
    if (beats(timing, search->timing)) {
        search->best = choices;
        search->timing = timing;
        search->gains++;
    }
    return timing;
}

static void search_passes(Search *search) {
    for (PassSet pass = 1; pass != 0; pass <<= 1)
        if ((search->judge->switches & pass) && has_time(search, PASSES_END))
            challenge(search, (Choices){search->best.skipped | pass});
}

static bool covers_all_axes(const Search *search, TileDimension dimension, int64_t value) {
    int64_t longest = search->judge->longest_axis;
    return dimension != TILE_DEPTH && longest > 0 && value >= longest;
}

// Along one dimension the time has a single valley, so the climb ends once it keeps rising.
static void climb_ladder(Search *search, TileDimension dimension) {
    Timing previous = {INFINITY};
    int rises = 0;
    for (const int64_t *rung = ladders[dimension];
         *rung && rises < MAX_RISES && has_time(search, TILES_END); rung++) {
        Choices choices = search->best;
        choices.tile[dimension] = *rung;
        bool is_known = *rung == search->best.tile[dimension];
        Timing timing = is_known ? search->timing : challenge(search, choices);
        rises = beats(previous, timing) ? rises + 1 : 0;
        previous = timing;
        if (covers_all_axes(search, dimension, *rung))
            break;
    }
}

// Coordinate descent.
static void search_tiles(Search *search) {
    for (int round = 0, earlier = -1; round < MAX_ROUNDS && search->gains > earlier; round++) {
        earlier = search->gains;
        for (TileDimension dimension = 0; dimension < TILE_DIMENSIONS; dimension++)
            climb_ladder(search, dimension);
    }
}

SearchResult search_choices(Judge *judge) {
    const Choices usual = {0};
    Timing before = judge->measure(judge, usual, INFINITY);
    Search search = {judge, usual, before};
    search_passes(&search);
    search_tiles(&search);
    if (search.gains > 0) {
        // The best of many was partly lucky, and the machine's load may have changed meanwhile.
        Timing winner = judge->measure(judge, search.best, INFINITY);
        Timing after = judge->measure(judge, usual, INFINITY);
        before = after.seconds < before.seconds ? after : before;
        if (beats(winner, before))
            return (SearchResult){search.best, before.seconds, winner.seconds, search.is_cut_short};
    }
    return (SearchResult){usual, before.seconds, before.seconds, search.is_cut_short};
}
