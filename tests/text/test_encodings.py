import pytest

from recon.text.encodings import SAMPLE_BYTES, decode

TEXT = "Empfänger;Größe;Expédié\nMüller;Cañada;Genève\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman", "cp850"]
)
def test_the_encoding_is_told_from_the_content(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


@pytest.mark.parametrize("start", ["é\n", "x" * SAMPLE_BYTES], ids=["appended", "beyond the sample"])
def test_windows_text_in_a_utf8_file_is_read_too(start):
    assert decode(start.encode() + "12 € für".encode("cp1252")) == f"{start}12 € für"


def test_every_line_end_becomes_a_newline():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"
