#include "formats/json.h"

#include "formats/number.h"

#include <math.h>
#include <stdio.h>

static void put_string(const char *text)
{
    putchar('"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            printf("\\%c", *text);
        else if ((unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    }
    putchar('"');
}

static void begin_value(json *out, const char *key)
{
    if (out->needs_comma)
        fputs(out->depth == 1 ? "," : ", ", stdout);
    if (out->depth == 1)
        fputs("\n  ", stdout);
    if (key) {
        put_string(key);
        fputs(": ", stdout);
    }
    out->needs_comma = true;
}

void json_open(json *out, const char *key, char bracket)
{
    begin_value(out, key);
    putchar(bracket);
    out->depth++;
    out->needs_comma = false;
}

void json_close(json *out, char bracket)
{
    out->depth--;
    out->needs_comma = true;
    if (out->depth == 0)
        printf("\n%c\n", bracket);
    else
        putchar(bracket);
}

void json_text(json *out, const char *key, const char *text)
{
    begin_value(out, key);
    if (text)
        put_string(text);
    else
        fputs("null", stdout);
}

void json_number(json *out, const char *key, double number)
{
    char text[NUMBER_SIZE] = "null";
    if (isfinite(number))
        number_format(number, HST_F64, text);
    begin_value(out, key);
    fputs(text, stdout);
}

void json_bool(json *out, const char *key, bool value)
{
    begin_value(out, key);
    fputs(value ? "true" : "false", stdout);
}
