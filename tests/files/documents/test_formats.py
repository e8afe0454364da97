"""The text and tables of Word and OpenDocument files, slides, e-mail and plain text."""

import io
import sys
import zipfile
from email.message import EmailMessage

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from odf import draw, office, opendocument, style, table, text

from babyagi_loop.files.content import digest
from babyagi_loop.files.documents import DocumentError, tables_in
from babyagi_loop.files.documents import office as reader
from babyagi_loop.files.reading import read_text
from babyagi_loop.files.shape import compatible
from babyagi_loop.files.survey import describe
from tests.files.documents.samples import scan

BOX = "<w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent>"
EDITED = f"""<w:sdt {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
<w:sdtContent><w:p><w:pPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr>
<w:r><w:t>Pay </w:t></w:r><w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins><w:r><w:t>six</w:t></w:r></w:ins>
<w:r><w:instrText>PAGE</w:instrText><mc:AlternateContent>
<mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>
</w:p></w:sdtContent></w:sdt>"""


def holding(parent, *children):
    for child in children:
        parent.addText(child) if isinstance(child, str) else parent.addElement(child)
    return parent


def test_word_is_read_whole_and_in_order(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Head"
    document.sections[0].footer.paragraphs[0].text = "Foot"
    first = document.add_paragraph("Dear Åsa,")
    document.add_comment(first.runs, "Too curt?")
    grid = document.add_table(3, 3)
    for cell, value in zip(grid._cells, ["Zone", "Tool", "Count", "East", "saw", "2", "", "axe", "5"], strict=True):
        cell.text = value
    grid.cell(1, 0).merge(grid.cell(2, 0))
    document.add_paragraph("Yours")._p.addprevious(parse_xml(EDITED))
    document.save(path := tmp_path / "a.docx")
    rows = [("Zone", "Tool", "Count"), ("East", "saw", "2"), ("East", "axe", "5")]
    lines = ["Head", "Dear Åsa,", *map("\t".join, rows), "Pay six", "In a box", "Yours", "Too curt?", "Foot"]
    assert read_text(path).splitlines() == lines
    assert tables_in(path) == [rows]
    shape = describe(path)
    assert shape.summary.startswith("Word document, starting: Head Dear Åsa") and shape.types["Count"] == "int"
    assert compatible('["archive","any"]', shape.signature)


def test_opendocument_text_is_read_whole_and_in_order(tmp_path):
    document = opendocument.OpenDocumentText()
    header = holding(style.Header(), text.P(text="Head"))
    document.masterstyles.addElement(holding(style.MasterPage(name="A", pagelayoutname="B"), header))
    note = holding(
        text.Note(noteclass="footnote"), text.NoteCitation(text="1"), holding(text.NoteBody(), text.P(text="Aside"))
    )
    box = holding(draw.Frame(), holding(draw.TextBox(), text.P(text="In a box")))
    remark = holding(office.Annotation(), text.P(text="Why?"))
    paragraph = holding(text.P(), "One", text.S(c=2), text.Span(text="two"), note, " three", box, remark)
    cells = [holding(table.TableCell(numbercolumnsrepeated=2), text.P(text=value)) for value in ("x", "7")]
    grid = holding(table.Table(), table.TableColumn(), *(holding(table.TableRow(), cell) for cell in cells))
    holding(document.text, text.H(outlinelevel=1, text="Title"), paragraph, grid)
    document.save(path := tmp_path / "a.odt")
    assert read_text(path).splitlines() == [
        "Head",
        "Title",
        "One  two three",
        "Aside",
        "In a box",
        "Why?",
        "x\tx",
        "7\t7",
    ]
    assert tables_in(path) == [[("x", "x"), ("7", "7")]]


def test_slides_are_read_in_the_order_shown_with_groups_tables_and_notes(tmp_path):
    deck = pptx.Presentation()
    for title in ("Last", "First"):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
    deck.slides._sldIdLst.insert(0, deck.slides._sldIdLst[1])
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    for cell, value in zip(slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.iter_cells(), "ab", strict=True):
        cell.text = value
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    deck.save(path := tmp_path / "a.pptx")
    assert read_text(path) == "First\nGrouped\na\tb\nSpeak slowly\n\nLast"
    assert describe(path).summary.startswith("presentation, 2 slides, starting: First")


def test_opendocument_slides_are_read(tmp_path):
    deck = opendocument.OpenDocumentPresentation()
    for words in ("One", "Two"):
        frame = holding(draw.Frame(), holding(draw.TextBox(), text.P(text=words)))
        deck.presentation.addElement(holding(draw.Page(masterpagename="A"), frame))
    deck.save(path := tmp_path / "a.odp")
    assert read_text(path) == "One\n\nTwo"


def test_mail_is_decoded_with_its_attachments_named(tmp_path):
    message, earlier = EmailMessage(), EmailMessage()
    earlier["Subject"] = "Order"
    earlier.set_content("Two crates, bitte schön", charset="latin-1", cte="quoted-printable")
    message["From"], message["Subject"], message["X-Spam"] = "Zoë <z@a.test>", "Reçu", "no"
    message.set_content("See HTML")
    page = "<style>p {}</style><p>We have <b>re</b>ceived:</p><table><tr><th>Item<th>Sum<tr><td>Tea<td>3.50</table>"
    message.add_alternative(page, subtype="html", cte="base64")
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="reçu 1.pdf")
    message.add_attachment(earlier, filename="order.eml")
    (path := tmp_path / "a.eml").write_bytes(bytes(message))
    assert read_text(path).splitlines() == [
        *("From: Zoë <z@a.test>", "Subject: Reçu", "Attachment: reçu 1.pdf", "Attachment: order.eml", ""),
        *("We have received:", "Item\tSum", "Tea\t3.50", "Subject: Order", "", "Two crates, bitte schön"),
    ]
    assert tables_in(path) == [[("Item", "Sum"), ("Tea", "3.50")]]
    assert describe(path).summary.startswith("e-mail with 2 attachments (reçu 1.pdf, order.eml), starting: From: Zoë")
    assert compatible('["text","any"]', describe(path).signature)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_is_read_in_any_common_encoding(tmp_path, encoding):
    (tmp_path / "a.md").write_bytes("Le café coûte 3 € à Genève.\r\nTrès cher.\r\n".encode(encoding))
    assert read_text(tmp_path / "a.md") == "Le café coûte 3 € à Genève.\nTrès cher.\n"


def test_a_picture_alone_or_in_word_is_a_scan(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    scan("Receipt").save(tmp_path / "a.png")
    document = docx.Document()
    document.add_picture(str(tmp_path / "a.png"))
    document.save(tmp_path / "a.docx")
    assert read_text(tmp_path / "a.png") == "[not read: the picture is a scan]"
    assert read_text(tmp_path / "a.docx") == "[not read: picture 1 is a scan]"
    assert describe(tmp_path / "a.docx").unread == ("picture 1 is a scan",)


def test_documents_agree_by_their_text(tmp_path):
    for name, words, bold in (("a", "Paid", False), ("b", "Paid", True), ("c", "Owed", False)):
        document = docx.Document()
        document.add_paragraph().add_run(words).bold = bold
        document.save(tmp_path / f"{name}.docx")
    assert digest(tmp_path / "a.docx") == digest(tmp_path / "b.docx") != digest(tmp_path / "c.docx")


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def content(body):
    return {"content.xml": f"<a><body>{body}</body></a>"}


REPEATED = "<table-row number-rows-repeated='999'><table-cell number-columns-repeated='999'/></table-row>"
REFUSED = {
    "a.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "b.docx": (zipped(**content(""))[:40], "damaged"),
    "c.docx": (b"", "empty"),
    "a.pptx": (zipped(other="x"), "not what its name says"),
    "a.odt": (zipped(**content(""), **{"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
    "b.odt": (zipped(**content("<p>x</p>" * 200_000)), "limit of 1 MB"),
    "c.odt": (zipped(**content("<s>" * 5000 + "</s>" * 5000)), "nested too deeply"),
    "d.odt": (zipped(**content(f"<table>{REPEATED * 20}</table>")), "5,000,000 cells"),
    "a.eml": (b"Content-Type: multipart/encrypted; boundary=x\n\n--x--", "encrypted"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, monkeypatch, name):
    monkeypatch.setattr(reader, "MAX_XML", 1_000_000)
    data, cause = REFUSED[name]
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DocumentError, match=f"{name}: .*{cause}"):
        read_text(tmp_path / name)
    assert cause in describe(tmp_path / name).summary


def test_an_old_format_is_refused_with_the_error_that_programs_catch(tmp_path):
    (tmp_path / "a.doc").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    with pytest.raises(UnicodeDecodeError, match=r"a\.doc: \.doc files cannot be read\. Save it as \.docx"):
        read_text(tmp_path / "a.doc")
    with pytest.raises(FileNotFoundError):
        read_text(tmp_path / "absent.pdf")
