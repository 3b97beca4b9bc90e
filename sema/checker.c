#include "sema/checker.h"

enum { MAX_WORK = 2000000, MAX_DEPTH = 20000, MAX_CALLS_SHOWN = 6 };

void report_calls(Diagnostics *diagnostics, const CallChain *calls) {
    // The outermost call is in the user's kernel, so it is shown however long the chain is.
    for (int shown = 0; calls; calls = calls->caller, shown++)
        if (shown < MAX_CALLS_SHOWN || !calls->caller)
            report_note(diagnostics, calls->span, "in `%s`, used here", calls->name);
}

void give_up(Checker *checker) {
    longjmp(*checker->at.recovery, 1);
}

G_NORETURN static void fail_with(Checker *checker, Span span, const char *help, const char *text) {
    report_error(checker->diagnostics, span, "%s", text);
    if (help)
        report_help(checker->diagnostics, "%s", help);
    report_calls(checker->diagnostics, checker->at.calls);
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

bool attempt(Checker *checker, void (*work)(Checker *, const void *), const void *subject) {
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

void descend(Checker *checker, Span span) {
    static const char help[] = "give a stage in the middle a shape, as in `let a: f64[Grid] = "
                               "...`, so that it is computed once";
    if (++checker->work > MAX_WORK + 1)
        give_up(checker);
    if (checker->work > MAX_WORK)
        fail_with_help(checker, span, help,
                       "inlining and unrolling take this program past %d operations", MAX_WORK);
    if (++checker->at.depth > MAX_DEPTH)
        fail_with_help(checker, span, checker->kernel ? help : NULL,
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
