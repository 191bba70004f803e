#include "base/hash.h"
#include "support/check.h"

#include <string.h>

static void assert_digest(const char *piece, int repeats, const char *expected)
{
    hst_hash hash = hst_hash_start();
    for (int i = 0; i < repeats; i++)
        hst_hash_add(&hash, piece, strlen(piece));
    hst_digest digest = hst_hash_finish(&hash);
    char text[HST_DIGEST_TEXT_SIZE];
    hst_digest_text(&digest, text);
    assert_string_equal(text, expected);
}

/* The answers are sha256sum's. At 56 bytes the padding takes another block. */
static void digests_match_known_answers(void **state)
{
    (void)state;
    assert_digest("", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assert_digest("abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_digest("a", 55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318");
    assert_digest("a", 56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a");
    assert_digest("a", 64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb");
    assert_digest("aaaaaaaaaa", 100000,
                  "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digests_match_known_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
