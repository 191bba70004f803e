"""The draws of docs/randomness.md in Python's integers, with nothing of the library."""

import itertools
import math

WORD = 2**32


def philox(seed, purpose, index, path):
    a, b, c, d = purpose << 24, index, path % WORD, path // WORD
    low, high = seed % WORD, seed // WORD
    for _ in range(10):
        first, second = divmod(0xD2511F53 * a, WORD), divmod(0xCD9E8D57 * c, WORD)
        a, b, c, d = second[0] ^ b ^ low, second[1], first[0] ^ d ^ high, first[1]
        low, high = (low + 0x9E3779B9) % WORD, (high + 0xBB67AE85) % WORD
    return a, b, c, d


def parameter_word(seed, name, draw):
    code = 0x811C9DC5
    for byte in name.encode():
        code = (code ^ byte) * 0x01000193 % WORD
    return philox(seed, 4, code, draw)[0]


def member_seed(seed, member):
    low, high, _, _ = philox(seed, 7, member, 0)
    return low + WORD * high


def _block(seed, ends, block):
    words = [word for index in range(4) for word in philox(seed, 6, index, block)]
    tables = [words[2 * i] + WORD * words[2 * i + 1] for i in range(6)]
    for position in range(256):
        left, right = divmod(position, 16)
        for table in tables:
            left, right = right, left ^ (table // 16**right % 16)
        point = (16 * left + right) * 2**24 + words[12] // 256
        yield next(member for member, end in enumerate(ends) if point < end)


def places(seed, weights, draws):
    """Each draw's model, and that model's own number for it."""
    sums = list(itertools.accumulate(map(float, weights)))
    ends = [math.floor(each / sums[-1] * WORD + 0.5) for each in sums]
    rooms = [-((begin - end) // 2**24) for begin, end in itertools.pairwise([0, *ends])]
    blocks = {block: list(_block(seed, ends, block)) for block in {draw // 256 for draw in draws}}
    for draw in draws:
        block, position = divmod(draw, 256)
        member = blocks[block][position]
        yield member, block * rooms[member] + blocks[block][:position].count(member)
