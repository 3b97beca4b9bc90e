// Prints the built-in names and the boundary rules, for test_editors.py.
#include <stdio.h>

#include "sema/builtins.h"

int main(void) {
    for (int i = 0; builtin_name(i); i++)
        puts(builtin_name(i));
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        puts(rule_names[rule]);
}
