#include "targets/driver/number.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lang/operators.h"

G_STATIC_ASSERT((int)STN_F32 == TYPE_F32 && (int)STN_I64 == TYPE_I64 && (int)STN_BOOL == TYPE_BOOL);

const char *element_name(stn_type type) {
    return type_info[type].name;
}

bool number_parse_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = g_ascii_strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0;
}

// Fortran writes an exponent after D or Q, or after no letter at all if it has three digits.
static bool parse_fortran_real(const char *text, const char *exponent, double *value) {
    bool has_letter = strchr("dDqQ", *exponent) != NULL;
    bool lacks_letter = strchr("+-", *exponent) && strlen(exponent) == 4 && strchr(text, '.');
    if (!has_letter && !lacks_letter)
        return false;
    g_autofree char *usual =
        g_strdup_printf("%.*se%s", (int)(exponent - text), text, exponent + has_letter);
    char *end;
    *value = g_ascii_strtod(usual, &end);
    return *end == '\0';
}

bool number_parse_real(const char *text, double *value) {
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && (*end == '\0' || parse_fortran_real(text, end, value));
}

static char *without_digit_separators(const char *text) {
    GString *digits = g_string_new(NULL);
    for (const char *c = text; *c; c++)
        if (*c != '_' || c == text || !g_ascii_isdigit(c[-1]) || !g_ascii_isdigit(c[1]))
            g_string_append_c(digits, *c);
    return g_string_free(digits, false);
}

bool number_parse(const char *text, TypedNumber *number) {
    bool is_true = g_ascii_strcasecmp(text, "true") == 0;
    if (is_true || g_ascii_strcasecmp(text, "false") == 0) {
        *number = (TypedNumber){STN_BOOL, {is_true}};
        return true;
    }
    g_autofree char *digits = without_digit_separators(text);
    number->type = number_parse_integer(digits, &number->value.i) ? STN_I64 : STN_F64;
    return number->type == STN_I64 || number_parse_real(digits, &number->value.f);
}

const char *number_hint(const char *text) {
    if (g_regex_match_simple("\u2212|\u2010|\u2011|\u2012|\u2013|\u2014", text, G_REGEX_RAW, 0))
        return "; it has a Unicode minus sign or dash, write '-'";
    if (g_regex_match_simple("\u00A0|\u2009|\u202F", text, G_REGEX_RAW, 0))
        return "; it has a Unicode space in it";
    const char *comma = strchr(text, ',');
    return comma && g_ascii_isdigit(comma[1]) ? "; write '.' for a decimal point" : "";
}

bool number_fit(TypedNumber number, stn_type type, stn_scalar *result) {
    stn_scalar value = number.value;
    if (element_is_float(type)) {
        // An integer goes straight to f32, since rounding through f64 could round twice.
        if (type == STN_F32)
            result->f = element_is_float(number.type) ? (float)value.f : (float)value.i;
        else
            result->f = element_is_float(number.type) ? value.f : (double)value.i;
        return true;
    }
    if (element_is_float(number.type)) {
        if (!(value.f >= -0x1p63 && value.f < 0x1p63) || value.f != (double)(int64_t)value.f)
            return false;
        value.i = (int64_t)value.f;
    }
    *result = value;
    return type_info[type].min <= value.i && value.i <= type_info[type].max;
}

NumberText number_text(TypedNumber number) {
    if (number.type == STN_BOOL)
        return number.value.i ? (NumberText){"true"} : (NumberText){"false"};
    NumberText result = {"nan"}; // whatever its sign
    if (!element_is_float(number.type))
        g_snprintf(result.text, sizeof result.text, "%" PRId64, number.value.i);
    else if (!isnan(number.value.f))
        number_format(result.text, number.value.f, (Type)number.type);
    return result;
}
