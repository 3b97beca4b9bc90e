// The strategy of `stnc tune`. It knows of the machine only what its judge tells it.
#ifndef STNC_CLI_SEARCH_H
#define STNC_CLI_SEARCH_H

#include "cli/choices.h"

typedef struct {
    double seconds; // the best of several calls; infinite for choices that must not be taken
    double noise;   // as a share of that
} Timing;

typedef struct Judge Judge;
struct Judge {
    // It may cut the measurement short once it is clear that `rival` seconds will not be beaten.
    Timing (*measure)(Judge *judge, Choices choices, double rival);
    // Whether less than this share of the budget is spent.
    bool (*has_time)(Judge *judge, double share);
    PassSet switches;     // the passes that are worth switching off
    int64_t longest_axis; // beyond which all tiles are alike; 0 if it is not known
};

typedef struct {
    Choices choices;
    double default_seconds, seconds;
    bool is_cut_short; // by the budget
} SearchResult;

// Gives the default unless other choices beat it by more than the noise, and then do so again.
SearchResult search_choices(Judge *judge);

#endif
