"""A long sweep runs whole in `make test-exhaustive`, and as a sample in `make test`."""

import pytest


def sampled(cases, every):
    """Parameters, of which all but one in `every` are marked exhaustive."""
    return [
        pytest.param(case, marks=[pytest.mark.exhaustive] if place % every else [])
        for place, case in enumerate(cases)
    ]
