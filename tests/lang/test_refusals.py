"""Each refusal's position and wording. In a case, ` stands just before where the caret must be."""

import pytest
from running import REFUSED, probe

HEADER = "#include <hurstle/stage.h>\n"
HELPERS = "typedef struct { int a, b; } P; static int h(int n, float v[n]) { return n; }\n"
STAGE = "HST_STAGE void s(int n, const float x[n], float y[n]) {\n"
LOOP = "HST_PARALLEL for (int i = 0; i < n; i++)"

IN_FILE = r"""
`/* open | comment never ends
#`defin X | unknown directive '#defin'; did you mean 'define'?
#`error no good | #error no good
#`if 1 | this #if has no #endif
#`endif | #endif without #if
#if 0\n#else\n#`else\n#endif | #else after #else
#if 1 `/ 0\n#endif | division by zero
#if `1.5\n#endif | integers only
#if 1 `2\n#endif | expected an operator
#if `defined(\n#endif | 'defined' needs a macro's name
#define `3 | needs a macro's name
#define A 1\n#define `A 2 | macro 'A' is redefined
#define F(a, `a) a | already has a parameter 'a'
#define F(a) `# b | must be followed by a macro parameter
#define F(a) a `## | needs a token on each side
#define F(a) a\n`F(1, 2) | takes 1 argument, but is given 2
#define F(a) a\n`F(1 | no closing ')'
#define F(a, b) a##b\nF(`+, /) | does not give one token
#include `"absent.h" | 'absent.h' was not found; name its folder with -I
#include `<stdnt.h> | did you mean 'stdint.h'?
#include `<pthread.h> | is not one of Stage C's headers
#`include math.h | #include needs
#`pragma STDC FP_CONTRACT ON | call fma
int `count; | no mutable globals
`extern const int k; | no extern
static const int k = `1 / 0; | must be a constant
static const int t[2] = {1, 2, `3}; | too many items for 'int[2]'
static const int t[2] = {[`2] = 1}; | designator is outside
static const int t[`0] = {0}; | must be positive
static const char t[] = `"abc"; | no strings
`union u { int a; }; | no unions
struct s { int a `: 3; }; | no bit-fields
struct s { int a, `a; }; | duplicate member 'a'
struct s { struct s `inner; }; | 'struct s' is not complete
struct s { int a; }; static `s f(void); | write 'struct s'
enum { `BIG = 3000000000 }; | does not fit an int
static long `double f(void); | no long double
static short `char f(void); | does not go with
`_Static_assert(sizeof(long) == 4, "no"); | static assertion failed: "no"
static `flaot f(void); | unknown type name 'flaot'; did you mean 'float'?
int `f(void) { return 1; } | must be 'static', as a helper, or 'HST_STAGE'
static float `sqrt(float v) { return v; } | is a built-in function
static int f(int `*p); | no pointers
static int f(int `v[]); | needs its extent
static void f(int n, int v[`1 + (int)powf(n, 0.5f)]) {} | an extent cannot call <math.h>
static int f(int n, `...); | no variable arguments
static int f(int v[2], int w[`v[0]]); | only earlier scalar parameters
static int g(int); static int f(int n, int v[`g(n)]); | cannot call a helper
static int f(int); static int `f(float); | conflicts with an earlier one
static void f(void) {} static void `f(void) {} | redefinition of 'f'
static int f(int); static int g(void) { return `f(1); } | 'f' is never defined
static int f(int a) { return `f(a); } | 'f' calls itself, and Stage C has no recursion
static void f(); static void g() { `f(); } static void f() { g(); } | itself through 'g'
static int f(void) { `return; } | must return a value
static void f(void) { return `1; } | cannot return a value
static void f(void) { `break; } | not inside a loop or a switch
static void f(void) { `continue; } | not inside a loop
static void f(void) { `HST_PARALLEL for (;;); } | a helper runs within one iteration
static void f(int v[3]) {} static void g(void) { int w[2]; f(`w); } | has the extent 2 where
HST_STAGE int `s(void) { return 1; } | a stage returns void
HST_STAGE void `s(int n) {} | has no parallel loop
struct p { int a; }; HST_STAGE void s(struct p `v); | takes scalars and arrays of scalars
HST_STAGE void s(int n); static void f(void) { `s(1); } | only the host can launch
HST_MODEL void `m(hst_real x[1]) {} | has too few parameters
HST_MODEL int `m(hst_real x[1]) {} | a model returns void
HST_MODEL void m(hst_real `x) {} | first parameter is its state
HST_MODEL void m(const hst_real `x[1]) {} | but this is 'const double[1]'
HST_MODEL void m(hst_real x[1], hst_real `dw[1]) {} | second parameter is its noise
HST_MODEL void m(hst_real x[1], const float `dw[1]) {} | second parameter is its noise
HST_MODEL void m(hst_real x[1], const hst_real dw[1], int `t) {} | third parameter is the time
HST_STAGE `HST_MODEL void m(void) {} | a stage or a model, not both
`HST_MODEL int m; | HST_MODEL marks a function
static void f(void) __attribute__((`aligned)); | no attribute 'aligned'
"""

IN_STAGE = r"""
`for (int t = 0; t < n; t++) {} | put HST_PARALLEL before this loop
`if (n) {} | only HST_REQUIRE and scalar declarations
`n = 3; | cannot change 'n'
float first = `x[0]; | only inside a parallel loop
int `k; | declare it inside the loop
float `w[2] = {n, n}; | only scalars and constant tables
float sum = 0; LOOP `sum += x[i]; | HST_ADD(element, value)
LOOP { float w[2]; HST_PARALLEL for (int j = 0; j < 2; j++) `w[j] = 0; } | cannot write 'w'
HST_PARALLEL for (`n = 0; n < 3; n++); | the counter's declaration
HST_PARALLEL for (float `t = 0; t < 3; t++); | must be an integer
HST_PARALLEL for (int i = n; i `>= 0; i--); | counts upwards
HST_PARALLEL for (int i = 0; i < n `&& n; i++); | ';' after the one limit
HST_PARALLEL for (int i = 0; i < n; i `*= 2); | '++' or '+='
HST_PARALLEL for (int i = 0; i < n; i += `0); | step must be positive
HST_PARALLEL for (int i = 0; i < n - `i; i++); | must stay the same
HST_PARALLEL for (int i = 0; i < `n / 2.0; i++); | limit must be an integer
HST_PARALLEL `for (uint8_t i = 0; i < 256; i++); | give it a wider type
LOOP LOOP\nLOOP `LOOP; | at most three parallel loops
"""

IN_LOOP = r"""
`goto end; | no goto; use break
`end: ; | no labels
`printf("%f", x[i]); | no I/O
y[i] = `malloc(4); | no allocation
y[i] = `rand(); | hst_uniform
y[i] = `frexp(x[i], i); | through a pointer
y[i] = `*x; | no pointers
h(1, `&y[i]); | no pointers
y[i] = `x + 1; | 'x' is an array
P p = {0}; p`->a = 1; | no pointers
`volatile int v; | no volatile
static int `calls = 0; | no mutable globals or statics
`break; | cannot break out of a parallel loop
`return; | end an iteration with 'continue'
`i++; | the counter of a parallel loop
`n--; | cannot write 'n' from a parallel loop
`x[i] = 0; | drop the const to make it an output
`y = 0; | write its elements one by one
`i + 1 = 2; | not a variable, an element or a member
int k = 0; y[k] = `k++; | in an order that C does not define
int k = 0; k = k++ + `k; | in an order that C does not define
int k = `k + 1; | its own initialiser
int k; int `k; | redefinition of 'k'
float w[`n]; | only a parameter's extent may vary
float `w[100000]; | more than 32768 scalars
int total = 0; y[i] = `totl; | undeclared identifier 'totl'; did you mean 'total'?
y[i] = `sqrft(2); | did you mean 'sqrt
y[i] = `mystery(2); | define it above, as a static helper
y[i] = `INT_MAX; | #include <limits.h>
struct { int width; } r; r.`widht = 1; | did you mean 'width'?
y[i] = i`.a; | '.' needs a struct
y[i] = i`[0]; | 'i' is not an array
y[i] = i`(0); | 'i' is not a function
y[i] = `h; | 'h' is a function
y[`x[i]] = 0; | an index must be an integer
y[i] = x[i] `% 2; | call fmod
P p = {0}; y[i] = `p + 1; | use its members
P p = `1; | cannot convert 'int' to 'struct P'
P p = {0}; p = i `? p : 1; | different types
y[i] = `(P)i; | cannot cast to 'struct P'
y[i] = `(void)0; | has no value
y[i] = h(n`); | too few arguments for 'h', which takes 2
y[i] = sqrt(1, `2); | too many arguments for 'sqrt', which takes 1
y[i] = h(n, `x); | make the parameter const
int w[2]; h(2, `w); | cannot pass 'int[2]' for 'v', which is 'float[*]'
y[i] = `isnan(i); | needs a float or a double
y[i] = sizeof `x; | the size of a pointer
y[i] = (`{ 1; }); | no statement expressions
`HST_REQUIRE(i > 0); | use HST_ASSERT
bool b = 0; HST_ADD(`b, 1); | needs an integer or a float
switch (i) { case 1: `case 1: ; } | duplicate 'case 1'
switch (i) { case `n: ; } | must be a constant
switch (i) { case 0: if (n) { `case 1: ; } } | directly inside the braces
if (i) `int k; | put it in braces
y[i] = 1`\ny[i] = 2; | expected ';' after the expression
y[i] = (1 + 2`; | expected ')'
y[i] = `; | expected an expression before ';'
y[i] = `09; | invalid digit '9' in an octal constant
y[i] = `1f; | a float needs a point
y[i] = `1.0L; | no long double
y[i] = `1e999; | too large for a double
y[i] = `99999999999999999999; | does not fit in 64 bits
y[i] = `'ab'; | exactly one byte
y[i] = `'\q'; | unknown escape
y[i] = `'a; | not closed on its line
y[i] = 1 `@ 2; | stray '@'
y[i] = `é; | stray byte 0xC3
"""


def cases(table, before="", after=""):
    for line in table.strip().splitlines():
        text, words = line.replace(r"\n", "\n").replace("LOOP", LOOP).rsplit(" | ", 1)
        yield pytest.param(HEADER + before + text + after, words, id=words)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        *cases(IN_FILE),
        *cases(IN_STAGE, STAGE, "\n}"),
        *cases(IN_LOOP, f"{HELPERS}{STAGE}{LOOP} {{\n", "\n}}"),
        ("`HST_STAGE void s(void) {}", "this needs #include <hurstle/stage.h>"),
    ],
)
def test_refusal(source, words):
    lines = source.split("`")[0].split("\n")
    status, message = probe(source.replace("`", ""))
    heading, shown, caret = message.splitlines()[:3]
    assert status == REFUSED
    assert heading.startswith(f"s.c:{len(lines)}:{len(lines[-1]) + 1}: error: ")
    assert words in heading
    assert shown.startswith(f"{len(lines):5} | {lines[-1]}")
    assert caret.index("^") == len("      | ") + len(lines[-1])


WRITER = "static int next(int s[1]) { return s[0]++; } typedef struct { int v[1]; } Q;\n"
STATE = "static int use(Q q, int a) { int s[1] = {0}, t[2] = {0};\n"


@pytest.mark.parametrize(
    "line",
    [
        "a = atan2(next(s), next(`s));",
        "a = s[0] + next(`s);",
        "a = next(s) * `s[0]++;",
        "t[next(s)] = next(`s);",
        "a = (s[0] = 1) + next(`s);",
        "int u[2] = {next(s), next(`s)};",
        "a = use(q, next(`q.v));",
        "a = next(q.v) - `q.v[0];",
    ],
)
def test_a_helpers_write_needs_a_defined_order(line):
    test_refusal(WRITER + STATE + line + " return a; }", "in an order that C does not define")


def test_a_fault_in_a_macro_is_traced_to_its_body():
    source = "#define INNER (width)\n#define OUTER(a) a + INNER\n\tenum { A = OUTER(1) };\n"
    assert probe(source)[1] == (
        "s.c:3:13: error: use of undeclared identifier 'width'\n"
        "    3 | \tenum { A = OUTER(1) };\n"
        "      | \t           ^~~~~\n"
        "s.c:2:22: note: expanded from macro 'OUTER'\n"
        "    2 | #define OUTER(a) a + INNER\n"
        "      |                      ^~~~~\n"
        "s.c:1:16: note: expanded from macro 'INNER'\n"
        "    1 | #define INNER (width)\n"
        "      |                ^~~~~\n"
    )


def test_a_long_line_is_shown_around_the_fault():
    _, shown, caret = probe("enum { A = " + "1 + " * 200 + "oops" + " + 1" * 200)[1].splitlines()
    assert len(shown) < 200
    assert shown[caret.index("^") :].startswith("oops")
