"""The text, tables and scans of PDFs."""

import sys

import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont
from pypdf import Transformation
from pypdf.annotations import Text
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject, TextStringObject

from babyagi_loop.files.content import digest
from babyagi_loop.files.documents import DocumentError, tables_in
from babyagi_loop.files.documents import pdf as reader
from babyagi_loop.files.reading import read_text
from babyagi_loop.files.survey import describe
from tests.files.documents.samples import HEIGHT, at, pdf, rows_at, rules, scan

HEADER = ("Day", "Payee", "Out", "In")
MARCH = [("02/03", "Baker", "4.20", ""), ("03/03", "Wages", "", "1,900.00"), ("05/03", "Gas works", "61.00", "")]
APRIL = [("01/04", "Baker", "3.80", ""), ("09/04", "Dentist", "120.00", "")]
LEFTS = (50, 110, -350, -450)
PROSE = "The committee met on the first floor and"


@pytest.fixture
def saved(tmp_path):
    def saved(writer, name="a.pdf"):
        writer.write(tmp_path / name)
        return tmp_path / name

    return saved


@pytest.fixture
def heard(monkeypatch):
    events = []
    monkeypatch.setattr(sys, "audit", lambda *event: events.append(event))
    return events


def page(number, rows, ruled=False):
    margins = rows_at(30, (50, 400), [("Hill Bank", "Statement 9")])
    margins += rows_at(770, (50, 320, 420), [("Hill Bank", "Private", f"Sheet {number}")])
    grid = rules((45, 105, 280, 355, 455), [88 + 18 * n for n in range(len(rows) + 1)]) if ruled else ""
    return margins + rows_at(100, LEFTS, rows) + grid


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_a_table_over_several_pages_is_one(saved, ruled, repeated):
    last = [("30/04", "Baker", "1.10", "")]
    pages = [[HEADER, *MARCH], [*repeated, *APRIL], [*repeated, *last]]
    path = saved(pdf(*(page(number, rows, ruled) for number, rows in enumerate(pages, 1))))
    assert tables_in(path) == [[HEADER, *MARCH, *APRIL, *last]]


def test_other_names_on_the_next_page_start_another_table(saved):
    fees = [("From", "Fee", "Low", "High"), ("01/01", "Card", "1.00", "2.00")]
    assert tables_in(saved(pdf(page(1, [HEADER, *MARCH]), page(2, fees)))) == [[HEADER, *MARCH], fees]


def test_wrapped_cells_and_section_lines_do_not_break_a_table(saved):
    content = rows_at(100, LEFTS, [HEADER, MARCH[0]]) + at(110, 129, "of Mill Lane") + rows_at(147, LEFTS, MARCH[1:])
    content += at(50, 190, "Payments that were made with the second card") + rows_at(210, LEFTS, APRIL)
    wrapped = ("02/03", "Baker of Mill Lane", "4.20", "")
    assert tables_in(saved(pdf(content))) == [[HEADER, wrapped, *MARCH[1:], *APRIL]]


@pytest.mark.parametrize(
    "lines",
    [
        rules((45, 105, 280, 355, 455), (88, 106, 160)),
        "".join(rules((45, 455), (y, y)) for y in (88, 106, 124, 142, 160)) + rules((105, 280, 355), (88, 160)),
    ],
    ids=["no rules between the rows", "no rules at the sides"],
)
def test_a_table_that_is_partly_ruled_is_whole(saved, lines):
    assert tables_in(saved(pdf(rows_at(100, LEFTS, [HEADER, *MARCH]) + lines))) == [[HEADER, *MARCH]]


def test_a_table_that_is_drawn_column_by_column_is_read_row_by_row(saved):
    columns = (rows_at(100, [left], [[row[n]] for row in [HEADER, *MARCH]]) for n, left in enumerate(LEFTS))
    text = read_text(saved(pdf(at(50, 40, "Before") + "".join(columns) + at(50, 300, "After"))))
    assert text == "Before\nDay Payee Out In\n02/03 Baker 4.20\n03/03 Wages 1,900.00\n05/03 Gas works 61.00\nAfter"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_that_is_stored_turned_is_read_as_it_is_shown(saved, degrees):
    writer = pdf(page(1, [HEADER, *MARCH], ruled=True))
    writer.pages[0].add_transformation(Transformation().rotate(degrees))
    writer.pages[0].mediabox = RectangleObject([-HEIGHT, -HEIGHT, HEIGHT, HEIGHT + 50])
    writer.pages[0].rotate(degrees)
    assert tables_in(saved(writer)) == [[HEADER, *MARCH]]


def test_newspaper_columns_and_lists_are_text(saved):
    left, right = ([f"{PROSE} {side}{n}" for n in range(4)] for side in "LR")
    content = rows_at(100, [20], zip(left), 12) + rows_at(100, [320], zip(right), 12)
    content += rows_at(300, (20, 50), [("1.", "Nails"), ("2.", "Rope")])
    path = saved(pdf(content))
    assert read_text(path).splitlines() == [*left, *right, "1. Nails", "2. Rope"]
    assert tables_in(path) == []


def test_form_fields_and_comments_are_read(saved):
    writer = pdf(at(50, 50, "Claim"))
    writer.add_annotation(0, Text(rect=(9, 9, 20, 20), text="Check the date"))
    field = {"/Subtype": NameObject("/Widget"), "/FT": NameObject("/Tx"), "/Rect": RectangleObject([50, 50, 90, 70])}
    field |= {"/T": TextStringObject("Town"), "/V": TextStringObject("Łódź")}
    added = writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in field.items()}))
    form = DictionaryObject({NameObject("/Fields"): ArrayObject([added.indirect_reference])})
    writer.root_object[NameObject("/AcroForm")] = form
    assert read_text(saved(writer)) == "Claim\nCheck the date\nTown: Łódź"


def test_a_description_has_the_table_and_keeps_its_signature(saved):
    shape = describe(saved(pdf(page(1, [HEADER, *MARCH]))))
    assert shape.summary.startswith("PDF, 1 page, starting: Hill Bank") and shape.fields == HEADER
    assert (shape.signature, shape.unread, shape.complete) == ('["pdf","any"]', (), True)


def test_without_ocr_each_scan_is_named_and_a_blank_page_is_not(saved, heard, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    writer = pdf(at(50, 50, "Cover"), scan("Signed"), "", scan(), scan("Sealed"))
    writer.pages[4].merge_page(pdf(at(50, 790, "Scanned at desk 4")).pages[0])
    path = saved(writer)
    assert describe(path).unread == ("page 2 is a scan", "page 5 is a scan")
    assert "not read: page 2 is a scan, page 5 is a scan" in describe(path).summary and not heard
    assert read_text(path) == "Cover\n[not read: page 2 is a scan]\n\n\nScanned at desk 4\n[not read: page 5 is a scan]"
    assert heard == [("babyagi.unread", str(path), f"page {number} is a scan", "ocr") for number in (2, 5)]


def test_a_scan_that_carries_its_text_is_not_read_twice(saved):
    writer = pdf(scan("ignored", size=(600, 800)))
    writer.pages[0].merge_page(pdf("3 Tr " + rows_at(100, [20], [[PROSE]] * 4)).pages[0])
    assert read_text(saved(writer)).splitlines() == [PROSE] * 4


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [2, 90, 180])
def test_ocr_reads_a_table_however_the_page_lay(saved, heard, degrees):
    rows = [("Item", "Count", "Price"), ("Garden hose", "12", "34.50"), ("Steel rake", "40", "18.75")]
    path = saved(pdf(scan(*map("\t".join, rows)).rotate(degrees, Image.BICUBIC, expand=True, fillcolor=245)))
    assert describe(path).unread == () and "read by OCR: page 1" in describe(path).summary
    assert tables_in(path) == [rows]
    assert [event[0] for event in heard if event[0].startswith("babyagi")] == ["babyagi.notice"]


@pytest.mark.slow
def test_a_script_that_ocr_does_not_know_is_named_as_unread(saved, heard):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 30)
    ImageDraw.Draw(image := scan()).text((40, 40), "Оплата до пятого числа каждого месяца", 20, font)
    path = saved(pdf(image))
    what = "page 1 is a scan with text that OCR cannot make out"
    assert read_text(path) == f"[not read: {what}]"
    assert ("babyagi.unread", str(path), what, "") in heard


def test_scans_with_the_same_cover_have_different_digests(saved):
    one, same, other = (saved(pdf(at(9, 9, "A"), scan(text)), f"{n}.pdf") for n, text in enumerate(["x", "x", "y"]))
    assert digest(one) == digest(same) != digest(other)


def test_a_password_damage_and_too_many_pages_are_refused(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 2)
    locked = pdf("")
    locked.encrypt("secret")
    (tmp_path / "cut.pdf").write_bytes(saved(pdf("")).read_bytes()[:90])
    cases = {saved(locked): "password", tmp_path / "cut.pdf": "damaged", saved(pdf("", "", ""), "b.pdf"): "2 pages"}
    for path, cause in cases.items():
        with pytest.raises(DocumentError, match=f"{path.name}: .*{cause}"):
            read_text(path)
        assert describe(path).kind == "broken" and cause in describe(path).summary
