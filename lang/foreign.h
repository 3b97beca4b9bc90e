// What to write in place of the words of Fortran, Python and C. They are plain names here.
#ifndef STNC_LANG_FOREIGN_H
#define STNC_LANG_FOREIGN_H

// Both ignore case, and give NULL for any other word.
const char *foreign_keyword_mend(const char *word);
const char *foreign_function_mend(const char *name);

#endif
