// How a function ends the call with an error. The host writes the message at once. A thread of a
// GPU notes its site and the values to show, and the host writes the message when it next waits.
#ifndef STNC_TARGETS_C_FAILURE_H
#define STNC_TARGETS_C_FAILURE_H

#include "targets/c/writer.h"

typedef struct {
    Writer *writer;
    const char *values; // a thread's, as initialisers
    int count;
} Failure;

// C text for the value, where the message is written; or NULL if a thread can show no more.
const char *failure_show(Failure *failure, Expr *value);
// `report` are C statements that end in returning the status.
void failure_end(const Failure *failure, const char *report);

// Returns the number by which a thread asks for the report.
int add_failure_site(Unit *unit, const char *report);
const char *conflict_report(Writer *writer, Span span, const Symbol *cell);

#endif
