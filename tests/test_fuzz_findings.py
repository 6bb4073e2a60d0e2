import pytest

from tests import fuzz

FINDINGS = [("html", b"\x04<meta")]


@pytest.mark.parametrize(
    ("kind", "content"), [*FINDINGS, *((kind, seed.encode()) for kind, seed in fuzz.SEEDS.items())]
)
def test_a_parser_gives_a_result_or_one_of_its_own_errors(tmp_path, kind, content):
    assert fuzz.parse(kind, content, tmp_path) == (
        "refused" if content == fuzz.SEEDS["svg"].encode() else "read"
    )
