#include "sema/checker.h"

enum { MAX_WORK = 2000000, MAX_BYTES = 320 << 20, MAX_DEPTH = 20000 };
enum { MAX_FAILURES = 100, MAX_CALLS_SHOWN = 6 };

static const char growth_help[] = "give a stage in the middle a shape, as in `let a: f64[Grid] = "
                                  "...`, so that it is computed once";

static bool is_in_library(Span span) {
    return span.source && span.source->is_library;
}

// The innermost call that is written in the user's files, or NULL.
static const CallChain *users_call(const CallChain *calls) {
    while (calls && is_in_library(calls->span))
        calls = calls->caller;
    return calls;
}

Span users_span(Span span, const CallChain *calls) {
    const CallChain *entry = is_in_library(span) ? users_call(calls) : NULL;
    return entry ? entry->span : span;
}

static void report_calls(Diagnostics *diagnostics, const CallChain *calls) {
    // The outermost call is in the user's kernel, so it is shown however long the chain is.
    for (int shown = 0; (calls = users_call(calls)); calls = calls->caller, shown++)
        if (shown < MAX_CALLS_SHOWN || !calls->caller)
            report_note(diagnostics, calls->span, "in `%s`, used here", calls->name);
}

void report_in_calls(Checker *checker, Span span, const CallChain *calls, const char *text,
                     const char *help) {
    Diagnostics *diagnostics = checker->diagnostics;
    const CallChain *entry = is_in_library(span) ? users_call(calls) : NULL;
    if (entry)
        report_error(diagnostics, entry->span, "in `%s`: %s", entry->name, text);
    else
        report_error(diagnostics, span, "%s", text);
    if (help)
        report_help(diagnostics, "%s", help);
    if (entry)
        report_note(diagnostics, span, "the place in the standard library");
    report_calls(diagnostics, entry ? entry->caller : calls);
}

void give_up(Checker *checker) {
    longjmp(*checker->at.recovery, 1);
}

G_NORETURN static void fail_with(Checker *checker, Span span, const char *help, const char *text) {
    checker->failures++;
    report_in_calls(checker, span, checker->at.calls, text, help);
    give_up(checker);
}

void fail(Checker *checker, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(checker->arena, format, arguments);
    va_end(arguments);
    fail_with(checker, span, NULL, text);
}

void fail_with_help(Checker *checker, Span span, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(checker->arena, format, arguments);
    va_end(arguments);
    fail_with(checker, span, help, text);
}

// One fault in a function gives one error, but a failure at each call.
bool is_hopeless(const Checker *checker) {
    return checker->is_too_large || checker->failures > MAX_FAILURES ||
           diagnostics_are_full(checker->diagnostics);
}

bool attempt(Checker *checker, void (*work)(Checker *, const void *), const void *subject) {
    if (is_hopeless(checker))
        return false;
    const Context before = checker->at;
    jmp_buf recovery;
    if (setjmp(recovery)) {
        checker->at = before;
        return false;
    }
    checker->at.recovery = &recovery;
    work(checker, subject);
    checker->at.recovery = before.recovery;
    return true;
}

void count_operation(Checker *checker, Span span) {
    if (checker->is_too_large)
        give_up(checker);
    checker->is_too_large = ++checker->work > MAX_WORK || arena_size(checker->arena) > MAX_BYTES;
    if (checker->is_too_large)
        fail_with_help(checker, span, growth_help,
                       "inlining and unrolling take this program past %d operations or %d MB",
                       MAX_WORK, MAX_BYTES >> 20);
}

void descend(Checker *checker, Span span) {
    count_operation(checker, span);
    if (++checker->at.depth > MAX_DEPTH)
        fail_with_help(checker, span, checker->kernel ? growth_help : NULL,
                       "with what they name, formulas nest more than %d deep here", MAX_DEPTH);
}

void ascend(Checker *checker) {
    checker->at.depth--;
}

const char *describe_value(Value value) {
    switch (value.kind) {
    case VALUE_SCALAR: return "a scalar";
    case VALUE_FIELD: return "a field";
    case VALUE_FUNCTION:
    case VALUE_BUILTIN: return "a function";
    case VALUE_GRID: return "a grid";
    case VALUE_KERNEL: return "a kernel";
    default: return "a variable";
    }
}
