"""What help() shows."""

import hurstle


def test_every_public_name_has_a_docstring_of_its_own():
    for name in hurstle.__all__:
        text = getattr(hurstle, name).__doc__
        assert text and not text.startswith(f"{name}("), name
