// The boxes that a rank's share of a stage reads.
#ifndef STNC_PASSES_RANKS_NEEDS_H
#define STNC_PASSES_RANKS_NEEDS_H

#include "passes/ranks/spans.h"

// For the share's operands that go through windows. With `lists_points`, a place that whole fields
// give, as a receiver's is, is needed point by point.
Needs survey_needs(const Work *work, const Spans *spans, const Share *share, bool lists_points);
// All of an operand.
Need whole_need(const Share *share, int operand);
// Whether the read passes a periodic end into a window that goes on beyond it.
bool reads_past_period(const Expr *read, int axis);

#endif
