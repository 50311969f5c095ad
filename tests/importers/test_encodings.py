import pytest

from beanrecon_importers.model import Answers, StatementError

TABLE = "Date,Description,Amount\n2026-01-02,{},-4.00\n2026-01-03,STORE 1234,-5.00\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Straße", "cp1252"),
        ("€12 voucher", "cp1252"),
        ("Señor", "cp1252"),
        ("Żabka Łódź opłata", "cp1250"),
        ("Příchozí platba", "cp1250"),
        ("Пятёрочка", "cp1251"),
        ("Сільпо Київ", "cp1251"),
        ("ŞOK market alışveriş", "cp1254"),
        ("青禾面馆", "gb18030"),
        ("全家便利商店", "big5"),
        ("セブンイレブン", "cp932"),
        ("스타벅스", "cp949"),
        ("Café", "utf-16-le"),
    ],
)
def test_the_code_page_is_detected(read, text, encoding):
    statement = read(TABLE.format(text).encode(encoding))
    assert (statement.lines[0].description, statement.encoding) == (text, None)


@pytest.mark.parametrize("plain_rows", [0, 60])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("CAFÉ NERO", "José", "£5 FEE", "BÄCKEREI", "PEÑA", "N° 12")),
        *((text, "cp1252") for text in ("SOCIÉTÉ GÉNÉRALE", "PÃO DE AÇÚCAR", "Größe", "BØGER PÅ NETTET")),
        ("Výběr z bankomatu", "cp1250"),
        ("Магнит", "cp1251"),
        ("美团外卖", "gb18030"),
        ("이마트", "cp949"),
        ("アマゾン", "cp932"),
        ("青禾面馆", "utf-16"),
        ("青禾面馆", "utf-8-sig"),
    ],
)
def test_plain_rows_do_not_change_how_one_name_is_read(read, text, encoding, plain_rows):
    content = TABLE.format(text) + "2026-01-04,TESCO STORES,-2.00\n" * plain_rows
    assert read(content.encode(encoding)).lines[0].description == text


def test_a_letter_far_into_the_file_counts(read):
    content = TABLE.format("x") + "2026-01-04,A SHOP WITH A LONG PLAIN NAME,-1.00\n" * 5000
    assert read(f"{content}2026-01-05,Café,-2.00\n".encode()).lines[-1].description == "Café"


def test_the_users_encoding_is_used_and_reported(read):
    statement = read(TABLE.format("Ærø").encode("cp865"), encoding="cp865")
    assert (statement.lines[0].description, statement.encoding) == ("Ærø", "cp865")


@pytest.mark.parametrize(("saved_as", "reported"), [("cp865", "cp865"), ("utf-8", None), ("utf-16", None)])
def test_an_earlier_encoding_holds_until_the_bank_changes_to_unicode(read, saved_as, reported):
    statement = read(TABLE.format("Ærø").encode(saved_as), earlier=(Answers("any", encoding="cp865"),))
    assert (statement.lines[0].description, statement.encoding) == ("Ærø", reported)


def test_a_layouts_encoding_holds_for_its_own_files_only(read, tmp_path):
    layouts = tmp_path / "layouts.toml"
    layouts.write_text('[[layout]]\nheader = ["Dato", "Tekst", "Beløb"]\nencoding = "cp865"\n', "utf-8")
    own = read("Dato,Tekst,Beløb\n2026-01-02,Ærø,-4.00\n".encode("cp865"), layout_files=(layouts,))
    other = read(TABLE.format("Müller").encode("cp1252"), layout_files=(layouts,))
    assert (own.lines[0].description, other.lines[0].description) == ("Ærø", "Müller")


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-8", "row 2 is not valid utf-8"), ("klingon", "no encoding called"), ("hex", "no encoding called")],
)
def test_a_wrong_encoding_is_refused(read, encoding, message):
    with pytest.raises(StatementError, match=message):
        read(TABLE.format("Müller").encode("cp1252"), encoding=encoding)
