#include "lang/foreign.h"

#include <glib.h>

typedef struct {
    const char *words; // with a space between each two
    const char *mend;
} Mend;

static const Mend keywords[] = {
    {"do", "write `repeat steps as n { ... }` for steps, and `forall i in 0..n { ... }` or `sweep "
           "i in 0..n { ... }` for indices"},
    {"while", "write `repeat { ... }` with `if done { break }` inside"},
    {"exit", "write `break`"},
    {"cycle continue", "put the rest of the loop's body under an `if`"},
    {"elif elseif", "write `else if`"},
    {"end enddo endif", "a block stands between `{` and `}`"},
    {"call", "call a kernel by its name alone, as in `step(u)`"},
    {"stop assert", "write `require condition else \"message\"`"},
    {"def function subroutine program", "a function is a `fn`, a `stencil` or a `kernel`"},
    {"real integer logical double float int", "declare it as in `var x: f64` or `var u: f32[n]`"},
    {"import include", "write `use \"file.stn\"` or `use std.name`"},
    {NULL},
};

static const Mend functions[] = {
    {"maxval amax", "write `max(u)`"},
    {"minval amin", "write `min(u)`"},
    {"prod", "write `product(u)`"},
    {"mean", "write `sum(u) / n`, where `n` is the number of points"},
    {"mod modulo fmod", "write `a % b`, which has the sign of `b`"},
    {"pow", "write `a ** b`"},
    {"matmul", "write the sum out: `y[i] = sum(A[i, j] * x[j] for j in 0..n)`, with `for j in "
               "A[i, :]` if `A` is sparse"},
    {"dot_product", "write `sum(a * b)`"},
    {"norm2", "write `sqrt(sum(u ** 2))`"},
    {"transpose", "swap the indices, as in `t[j, i] = a[i, j]`"},
    {"cshift eoshift roll",
     "read at an offset, as in `u[i + 1]`; the boundary rule says what lies beyond the ends"},
    {"merge", "write `if c then a else b`"},
    {"real dble float", "write `f64(x)` or `f32(x)`"},
    {"int", "write `i64(x)`"},
    {"nint", "write `i64(round(x))`, which sends a tie to the even side"},
    {"len shape", "write `size(u, axis)`"},
    {"range", "write `0..n`"},
    {"print printf write",
     "a kernel gives its results through `out` parameters, which `stnc run` prints"},
    {NULL},
};

static const char *find_mend(const Mend *mends, const char *word) {
    g_autofree char *folded = g_ascii_strdown(word, -1);
    for (; mends->words; mends++) {
        g_auto(GStrv) words = g_strsplit(mends->words, " ", -1);
        if (g_strv_contains((const char *const *)words, folded))
            break;
    }
    return mends->mend;
}

const char *foreign_keyword_mend(const char *word) {
    return find_mend(keywords, word);
}

const char *foreign_function_mend(const char *name) {
    return find_mend(functions, name);
}
