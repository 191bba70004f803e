#include "base/utf8.h"

int32_t hst_utf8_decode(const char *text, int *size)
{
    static const int32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *size = 1;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return HST_NOT_UTF8;
    int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    int32_t code = bytes[0] & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return HST_NOT_UTF8;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return HST_NOT_UTF8;
    *size = length;
    return code;
}

int64_t hst_utf8_length(const char *text)
{
    int64_t length = 0;
    for (int size = 0; *text; text += size, length++)
        hst_utf8_decode(text, &size);
    return length;
}
