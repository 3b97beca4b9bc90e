#include "targets/bindings/reserved.h"

#include <glib.h>
#include <string.h>

static const char c_keywords[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private protected public register reinterpret_cast requires restrict "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned "
    "using virtual void volatile while xor xor_eq";

static const char c_macros[] = "I complex errno i386 imaginary linux math_errhandling noreturn "
                               "stderr stdin stdout sun unix";

// Only those with an underscore: an exported symbol always has one.
static const char c_functions[] =
    "aligned_alloc at_quick_exit clock_getres clock_gettime clock_settime explicit_bzero "
    "get_nprocs posix_madvise posix_memalign quick_exit sched_yield va_arg va_copy va_end va_list "
    "va_start";

static const char python_keywords[] =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

static const char system_headers[] =
    "alloca assert complex ctype endian errno features fenv float immintrin inttypes limits "
    "locale malloc math memory omp pthread sched signal stdalign stdarg stdatomic stdbool stddef "
    "stdint stdio stdlib string strings time unistd";

// Those that compilers and their wrappers link with unasked. Under -L, libm.so would hide the
// system's.
static const char system_libraries[] =
    "atomic c cuda cudadevrt cudart cudart_static dl gcc gcc_eh gcc_s gfortran gomp iomp5 m metis "
    "mpi mpi_cxx mpi_mpifh mpich mpifort mvec quadmath rt unwind z";

// Those that importing NumPy loads.
static const char python_modules[] =
    "abc array ast base64 binascii bisect builtins codecs collections contextlib contextvars copy "
    "copyreg ctypes dataclasses datetime dis enum fnmatch functools hashlib hmac importlib "
    "inspect io itertools json keyword linecache numbers numpy opcode operator os pathlib pickle "
    "platform random re reprlib scipy secrets select site stat struct sys textwrap threading "
    "token tokenize types typing warnings weakref zlib";

static const char fortran_intrinsics[] =
    "count int iso_c_binding len logical min present product shape size storage_size transfer "
    "transpose trim";

static const char iso_c_binding[] =
    "c_alert c_associated c_backspace c_bool c_char c_double c_double_complex c_f_pointer "
    "c_f_procpointer c_float c_float_complex c_funloc c_funptr c_int c_int16_t c_int32_t c_int64_t "
    "c_int8_t c_intptr_t c_loc c_long c_long_double c_long_long c_new_line c_null_char "
    "c_null_funptr c_null_ptr c_ptr c_short c_size_t c_sizeof";

// `words` holds names with a space between each two.
static bool is_one_of(const char *name, const char *words) {
    size_t length = strlen(name);
    for (const char *at = words; (at = strstr(at, name)) && *at; at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

// No list could hold all macros, but by custom they are in capitals and end in no underscore.
// CUDA's start with its name.
static bool looks_like_macro(const char *name) {
    return g_regex_match_simple("^[A-Z][A-Z0-9_]*[A-Z0-9]$|^(M_|L_|P_|PRI|SCN|cuda[A-Z]).*[^_]$",
                                name, 0, 0);
}

static bool looks_like_type(const char *name) {
    return g_regex_match_simple(
        "^(u?int(_least|_fast)?[0-9]+|u?int(max|ptr)|w?char[0-9]*|s?size|ptrdiff|float|double|"
        "clock|l*div|off|mode|pid)_t$",
        name, 0, 0);
}

bool reserved_in_c(const char *name) {
    return is_one_of(name, c_keywords) || is_one_of(name, c_macros) ||
           is_one_of(name, c_functions) || looks_like_macro(name) || looks_like_type(name);
}

bool reserved_in_python(const char *name) {
    return is_one_of(name, python_keywords);
}

bool reserved_in_fortran(const char *name) {
    g_autofree char *folded = g_ascii_strdown(name, -1);
    return is_one_of(folded, iso_c_binding);
}

bool reserved_for_modules(const char *name) {
    g_autofree char *folded = g_ascii_strdown(name, -1);
    return reserved_in_python(name) || reserved_in_fortran(name) ||
           is_one_of(name, system_headers) || is_one_of(name, system_libraries) ||
           is_one_of(name, python_modules) || is_one_of(folded, fortran_intrinsics);
}
