// The lexer's rules. re2c turns each block into a state machine over the whole source, whose
// closing NUL ends the scan.
#include "parser/lexer.h"

#include "lang/foreign.h"

#include <string.h>

/*!re2c
    re2c:api:style = free-form;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = lexer->cursor;
    re2c:define:YYMARKER = marker;
    re2c:define:YYCTXMARKER = context;
    re2c:yyfill:enable = 0;

    end       = "\x00";
    in_line   = [^\n\x00];
    blank     = [ \t\v\f\u00A0\u2000-\u200A\u202F\u3000];
    odd_quote = ['`\u2018\u2019\u201C\u201D\u201E];
    odd_minus = [\u2010-\u2014\u2212];
    odd_times = [\u00B7\u00D7\u2217\u22C5];
    odd_other = [\u00F7\u2260\u2264\u2265\u2192];
    // Unicode's letter classes would make the machine 20 times as large, so checked_name sorts them.
    letter    = [a-zA-Z_] | [^\x00-\x7F] \ (blank | odd_quote | odd_minus | odd_times | odd_other);
    name      = letter (letter | [0-9])*;
    digits    = [0-9]+ ("_" [0-9]+)*;
    exponent  = [eE] [+-]? digits;
    float     = (digits "." digits? | "." digits) exponent? | digits exponent;
    ungrouped = ([0-9]+ ("." [0-9]*)? | "." [0-9]+) ([eE] [+-]? [0-9]+)?;
    // Fortran's `.and.`, `.lt.` and so on.
    dotted    = "." ('and' | 'or' | 'not' | 'eq' | 'ne' | 'lt' | 'le' | 'gt' | 'ge' | 'true' | 'false') ".";
    c_comment = "/*" ([^*\x00] | "*"+ [^*/\x00])* "*"* "/"?;
*/

enum { MAX_NAME_LENGTH = 255 };

// What a rule gives for white space and comments.
#define NO_TOKEN TOKEN_STN_EMPTY

Lexer lexer_new(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    return (Lexer){.arena = arena,
                   .diagnostics = diagnostics,
                   .source = source,
                   .cursor = source->text,
                   .at_line_start = true,
                   .docs = arena_map(arena)};
}

static Span matched_span(const Lexer *lexer) {
    return (Span){lexer->source, (int)(lexer->start - lexer->source->text),
                  (int)(lexer->cursor - lexer->start)};
}

static const char *matched_text(const Lexer *lexer) {
    return span_text(lexer->arena, matched_span(lexer));
}

// Reports the match, and goes on as if it had been a token of the given kind.
static TokenKind refuse(Lexer *lexer, TokenKind kind, const char *error, const char *help) {
    report_error(lexer->diagnostics, matched_span(lexer), "%s", error);
    report_help(lexer->diagnostics, "%s", help);
    return kind;
}

// An operator as another language spells it.
static TokenKind foreign(Lexer *lexer, TokenKind kind, const char *spelling) {
    return refuse(lexer, kind,
                  arena_printf(lexer->arena, "`%s` is not an operator", matched_text(lexer)),
                  arena_printf(lexer->arena, "use `%s`", spelling));
}

// An operator as a typesetter prints it. The code point tells it from its ASCII twin.
static TokenKind typeset(Lexer *lexer, TokenKind kind, const char *spelling) {
    report_error(lexer->diagnostics, matched_span(lexer), "`%s` (U+%04X) is not an operator",
                 matched_text(lexer), g_utf8_get_char(lexer->start));
    report_help(lexer->diagnostics, "use the ASCII `%s`", spelling);
    return kind;
}

static TokenKind stray_character(Lexer *lexer, const char *at) {
    gunichar c = g_utf8_get_char(at);
    Span span = {lexer->source, (int)(at - lexer->source->text), g_unichar_to_utf8(c, NULL)};
    if (g_unichar_isgraph(c))
        report_error(lexer->diagnostics, span, "unexpected character `%s` (U+%04X)",
                     span_text(lexer->arena, span), c);
    else
        report_error(lexer->diagnostics, span, "unexpected invisible character U+%04X", c);
    return TOKEN_STN_error;
}

// A name starts with a letter, and may go on with digits and combining marks too.
static TokenKind checked_name(Lexer *lexer, TokenKind kind) {
    if (g_utf8_strlen(lexer->start, lexer->cursor - lexer->start) > MAX_NAME_LENGTH) {
        report_error(lexer->diagnostics, matched_span(lexer),
                     "this name is longer than %d characters", MAX_NAME_LENGTH);
        return TOKEN_STN_error;
    }
    for (const char *at = lexer->start; at < lexer->cursor; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool continues = at > lexer->start && (g_unichar_isdigit(c) || g_unichar_ismark(c));
        if (c > 0x7F && !g_unichar_isalpha(c) && !continues)
            return stray_character(lexer, at);
    }
    return kind;
}

static TokenKind bad_number(Lexer *lexer) {
    return refuse(lexer, TOKEN_STN_error,
                  arena_printf(lexer->arena, "`%s` is not a number", matched_text(lexer)),
                  "numbers read `3`, `1_000`, `0.5` or `1e-3`, and a product needs its `*`");
}

// Fortran's `1.0d0` and `1.0_dp`, and C's `1.0f`.
static TokenKind number_with_kind(Lexer *lexer) {
    const char *text = matched_text(lexer);
    g_autofree char *plain = g_strdelimit(g_strndup(text, strcspn(text, "_fF")), "dDqQ", 'e');
    return refuse(lexer, TOKEN_STN_error, arena_printf(lexer->arena, "`%s` is not a number", text),
                  arena_printf(lexer->arena,
                               "write `%s`; a number takes the type of what it is combined with",
                               plain));
}

// `!` negates only where a condition can start. Anywhere else it is Fortran's comment.
static TokenKind exclamation(Lexer *lexer) {
    static const TokenKind before_condition[] = {
        TOKEN_IF,    TOKEN_THEN,    TOKEN_ELSE,   TOKEN_AND,    TOKEN_OR, TOKEN_NOT,
        TOKEN_WHERE, TOKEN_REQUIRE, TOKEN_RETURN, TOKEN_ASSIGN, TOKEN_LPAREN};
    bool negates = lexer->previous == TOKEN_COMMA && !g_ascii_isspace(*lexer->cursor);
    for (size_t i = 0; i < G_N_ELEMENTS(before_condition); i++)
        negates |= lexer->previous == before_condition[i];
    if (negates)
        return foreign(lexer, TOKEN_NOT, "not");
    refuse(lexer, NO_TOKEN, "`!` does not start a comment", "a comment starts with `#`");
    lexer_skip_line(lexer);
    return NO_TOKEN;
}

static TokenKind continuation(Lexer *lexer) {
    Span mark = matched_span(lexer);
    mark.length = 1;
    report_error(lexer->diagnostics, mark, "`%c` does not continue a line", *lexer->start);
    report_help(lexer->diagnostics, "leave it out: lines continue without a mark");
    return NO_TOKEN;
}

// A `##` comment after other text on its line is about that text, not about what follows.
static TokenKind doc_line(Lexer *lexer) {
    if (!lexer->at_line_start)
        return NO_TOKEN;
    if (lexer->doc == NULL)
        lexer->doc = arena_string(lexer->arena);
    else
        g_string_append_c(lexer->doc, '\n');
    const char *from = lexer->start + strlen("##"), *to = lexer->cursor;
    while (to > from && g_ascii_isspace(to[-1]))
        to--;
    if (from < to && *from == ' ')
        from++;
    g_string_append_len(lexer->doc, from, to - from);
    return NO_TOKEN;
}

static TokenKind enter(Lexer *lexer, LexerMode mode, TokenKind kind) {
    lexer->mode = mode;
    return kind;
}

// Gives a token of no length, and leaves the match to be read again.
static TokenKind unread(Lexer *lexer, TokenKind kind) {
    lexer->cursor = lexer->start;
    return kind;
}

static TokenKind quote(Lexer *lexer) {
    if (lexer->mode == MODE_CODE)
        return enter(lexer, MODE_STRING, TOKEN_QUOTE);
    lexer->mode = MODE_CODE;
    return refuse(lexer, TOKEN_STN_error, "the string ends before its `{` is closed",
                  "add `}`, or write `{{` for a brace");
}

static TokenKind closing_brace(Lexer *lexer) {
    return lexer->mode == MODE_HOLE ? enter(lexer, MODE_STRING, TOKEN_HOLE_END) : TOKEN_RBRACE;
}

static TokenKind scan_code(Lexer *lexer) {
    const char *marker, *context = NULL;
    /*!re2c
    end                      { return unread(lexer, TOKEN_END); }
    "\n"                     { lexer->at_line_start = true; return NO_TOKEN; }
    blank+                   { return NO_TOKEN; }
    "##" ((in_line \ [#]) in_line*)? { return doc_line(lexer); }
    "#" in_line*             { return NO_TOKEN; }

    "and"                    { return TOKEN_AND; }
    "as"                     { return TOKEN_AS; }
    "boundary"               { return TOKEN_BOUNDARY; }
    "break"                  { return TOKEN_BREAK; }
    "by"                     { return TOKEN_BY; }
    "const"                  { return TOKEN_CONST; }
    "else"                   { return TOKEN_ELSE; }
    "false"                  { return TOKEN_FALSE; }
    "fn"                     { return TOKEN_FN; }
    "for"                    { return TOKEN_FOR; }
    "forall"                 { return TOKEN_FORALL; }
    "grid"                   { return TOKEN_GRID; }
    "if"                     { return TOKEN_IF; }
    "in"                     { return TOKEN_IN; }
    "inout"                  { return TOKEN_INOUT; }
    "kernel"                 { return TOKEN_KERNEL; }
    "let"                    { return TOKEN_LET; }
    "map"                    { return TOKEN_MAP; }
    "not"                    { return TOKEN_NOT; }
    "or"                     { return TOKEN_OR; }
    "out"                    { return TOKEN_OUT; }
    "repeat"                 { return TOKEN_REPEAT; }
    "require"                { return TOKEN_REQUIRE; }
    "return"                 { return TOKEN_RETURN; }
    "reverse"                { return TOKEN_REVERSE; }
    "set"                    { return TOKEN_SET; }
    "sparse"                 { return TOKEN_SPARSE; }
    "stage"                  { return TOKEN_STAGE; }
    "stencil"                { return TOKEN_STENCIL; }
    "sweep"                  { return TOKEN_SWEEP; }
    "then"                   { return TOKEN_THEN; }
    "true"                   { return TOKEN_TRUE; }
    "use"                    { return TOKEN_USE; }
    "var"                    { return TOKEN_VAR; }
    "where"                  { return TOKEN_WHERE; }

    // Only the grammar can tell the accumulation `x min= 1` from the argument in `f(min=1)`.
    "min" / "="              { return TOKEN_MIN; }
    "max" / "="              { return TOKEN_MAX; }
    name                     { return checked_name(lexer, TOKEN_NAME); }
    name / dotted [a-zA-Z0-9_.]* { return checked_name(lexer, TOKEN_NAME); }
    // One token, so that a part may be a keyword, as in `std.sparse`.
    name ("." name)+         { return checked_name(lexer, TOKEN_DOTTED_NAME); }

    // After three decimals, `_4` and `_8` go on with the number, as in `0.000_4`.
    [0-9]* "." [0-9]{3} "_" [48] { return TOKEN_FLOAT; }
    ungrouped ([dDqQ] [+-]? [0-9]+ | "_" ([48] | [a-zA-Z] [a-zA-Z0-9_]*) | [fF]) { return number_with_kind(lexer); }
    digits / (".." | dotted) { return TOKEN_INTEGER; }
    digits                   { return TOKEN_INTEGER; }
    float                    { return TOKEN_FLOAT; }
    (digits | float) name    { return bad_number(lexer); }

    "("                      { return TOKEN_LPAREN; }
    ")"                      { return TOKEN_RPAREN; }
    "["                      { return TOKEN_LBRACKET; }
    "]"                      { return TOKEN_RBRACKET; }
    "{"                      { return TOKEN_LBRACE; }
    "}"                      { return closing_brace(lexer); }
    ["]                      { return quote(lexer); }
    ","                      { return TOKEN_COMMA; }
    ":"                      { return TOKEN_COLON; }
    ";"                      { return TOKEN_SEMICOLON; }
    "?"                      { return TOKEN_QUESTION; }
    "->"                     { return TOKEN_ARROW; }
    ".."                     { return TOKEN_UNTIL; }
    "..="                    { return TOKEN_THROUGH; }
    "="                      { return TOKEN_ASSIGN; }
    "+="                     { return TOKEN_ADD_ASSIGN; }
    "-="                     { return TOKEN_SUB_ASSIGN; }
    "*="                     { return TOKEN_MUL_ASSIGN; }
    "+"                      { return TOKEN_PLUS; }
    "-"                      { return TOKEN_MINUS; }
    "*"                      { return TOKEN_STAR; }
    "/"                      { return TOKEN_SLASH; }
    "//"                     { return TOKEN_FLOOR_DIV; }
    "%"                      { return TOKEN_PERCENT; }
    "**"                     { return TOKEN_POWER; }
    "=="                     { return TOKEN_EQ; }
    "!="                     { return TOKEN_NE; }
    "<"                      { return TOKEN_LT; }
    "<="                     { return TOKEN_LE; }
    ">"                      { return TOKEN_GT; }
    ">="                     { return TOKEN_GE; }

    "^"                      { return foreign(lexer, TOKEN_POWER, "**"); }
    "&&" | "&" | '.and.'     { return foreign(lexer, TOKEN_AND, "and"); }
    "||" | "|" | '.or.'      { return foreign(lexer, TOKEN_OR, "or"); }
    '.not.'                  { return foreign(lexer, TOKEN_NOT, "not"); }
    "!"                      { return exclamation(lexer); }
    "<>" | "~=" | '.ne.'     { return foreign(lexer, TOKEN_NE, "!="); }
    '.eq.'                   { return foreign(lexer, TOKEN_EQ, "=="); }
    '.lt.'                   { return foreign(lexer, TOKEN_LT, "<"); }
    '.le.'                   { return foreign(lexer, TOKEN_LE, "<="); }
    '.gt.'                   { return foreign(lexer, TOKEN_GT, ">"); }
    '.ge.'                   { return foreign(lexer, TOKEN_GE, ">="); }
    '.true.'                 { return refuse(lexer, TOKEN_TRUE, "this is not a value", "use `true`"); }
    '.false.'                { return refuse(lexer, TOKEN_FALSE, "this is not a value", "use `false`"); }
    [&\\] blank* ([#!] in_line*)? "\n" (blank* "&")? { return continuation(lexer); }
    ":="                     { return foreign(lexer, TOKEN_ASSIGN, "="); }
    odd_minus                { return typeset(lexer, TOKEN_MINUS, "-"); }
    odd_times                { return typeset(lexer, TOKEN_STAR, "*"); }
    [\u00F7]                 { return typeset(lexer, TOKEN_SLASH, "/"); }
    [\u2260]                 { return typeset(lexer, TOKEN_NE, "!="); }
    [\u2264]                 { return typeset(lexer, TOKEN_LE, "<="); }
    [\u2265]                 { return typeset(lexer, TOKEN_GE, ">="); }
    [\u2192]                 { return typeset(lexer, TOKEN_ARROW, "->"); }

    "/=" {
        return refuse(lexer, TOKEN_STN_error, "`/=` is not an operator",
                      "to compare, use `!=`; to divide, write `x = x / y`");
    }
    "@" {
        return refuse(lexer, TOKEN_STAR, "`@` is not an operator", foreign_function_mend("matmul"));
    }
    "..." {
        return refuse(lexer, TOKEN_UNTIL, "`...` is not a range",
                      "`a..b` stops before b, and `a..=b` includes it");
    }
    c_comment {
        return refuse(lexer, NO_TOKEN, "`/*` does not start a comment",
                      "start each line of a comment with `#`");
    }
    odd_quote (in_line \ (odd_quote | ["]))* (odd_quote | ["]) | odd_quote {
        return refuse(lexer, TOKEN_STN_error, "these quotes do not make a string",
                      "use the ASCII double quote `\"`");
    }
    *                        { return stray_character(lexer, lexer->start); }
    */
}

static TokenKind scan_string(Lexer *lexer) {
    const char *marker;
    /*!re2c
    ["]                      { return enter(lexer, MODE_CODE, TOKEN_QUOTE); }
    "{"                      { return enter(lexer, MODE_HOLE, TOKEN_HOLE_START); }
    ((in_line \ ["\\{}]) | "{{" | "}}" | "\\" ["\\nt{}])+ { return TOKEN_TEXT; }

    "\\" in_line? {
        return refuse(lexer, NO_TOKEN, "unknown escape in a string",
                      "the escapes are \\\" \\\\ \\n \\t \\{ and \\}");
    }
    "}" {
        return refuse(lexer, NO_TOKEN, "this `}` closes nothing", "write `}}` for a brace");
    }
    * {
        return refuse(lexer, enter(lexer, MODE_CODE, unread(lexer, TOKEN_QUOTE)),
                      "the string is not closed", "add `\"` before the end of the line");
    }
    */
}

Token lexer_next(Lexer *lexer) {
    TokenKind kind = NO_TOKEN;
    int errors_before = 0;
    while (kind == NO_TOKEN) {
        errors_before = diagnostics_error_count(lexer->diagnostics);
        lexer->start = lexer->cursor;
        if (diagnostics_are_full(lexer->diagnostics))
            kind = TOKEN_END;
        else
            kind = lexer->mode == MODE_STRING ? scan_string(lexer) : scan_code(lexer);
    }
    Token token = {kind, matched_span(lexer), lexer->at_line_start,
                   diagnostics_error_count(lexer->diagnostics) > errors_before};
    if (lexer->doc != NULL)
        g_hash_table_insert(lexer->docs, GINT_TO_POINTER(token.span.offset), lexer->doc->str);
    lexer->doc = NULL;
    lexer->at_line_start = false;
    lexer->previous = kind;
    return token;
}

void lexer_skip_line(Lexer *lexer) {
    lexer->cursor += strcspn(lexer->cursor, "\n");
    lexer->mode = MODE_CODE;
}

const char *lexer_doc_before(const Lexer *lexer, Span span) {
    return g_hash_table_lookup(lexer->docs, GINT_TO_POINTER(span.offset));
}
