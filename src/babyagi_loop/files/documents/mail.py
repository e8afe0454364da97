"""Reads saved e-mail: its main headers, the names of its attachments, and its body."""

import email
import email.policy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .document import Document, DocumentError, counted, rectangular

MAX_MAIL = 150_000_000
_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_BLOCKS = "p div br li tr table h1 h2 h3 h4 h5 h6 blockquote pre dt dd hr".split()


def read_mail(path: Path) -> Document:
    """The text has the form of a plain message, with an `Attachment:` line for each attachment."""
    if path.stat().st_size > MAX_MAIL:
        raise DocumentError(f"it is over the limit of {MAX_MAIL // 1_000_000} MB for an e-mail.")
    document = Document("e-mail")
    try:
        message = email.message_from_bytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
        if not message.keys():
            raise DocumentError("it has no headers, so it is not a saved e-mail.")
        document.text = _message(message, document)
    except RecursionError:
        raise DocumentError("it is nested too deeply.") from None
    except UnicodeDecodeError:
        raise DocumentError("its text is damaged. Save it again.") from None
    if names := _attachments(message):
        document.label += f" with {counted(len(names), 'attachment')} ({', '.join(names)})"
    return document


def _message(message: Any, document: Document) -> str:
    if message.get_content_type() in _ENCRYPTED:
        raise DocumentError("it is encrypted or sealed. Open it in your mail program, and save its text.")
    lines = [f"{name}: {_header(raw)}" for name, raw in message.raw_items() if name.title() in _HEADERS]
    lines += [f"Attachment: {name}" for name in _attachments(message)]
    return "\n".join([*lines, "", *_bodies(message, document)])


def _header(raw: str) -> str:
    """Decodes a header as plain text, because the parser of addresses drops what it finds malformed."""
    return " ".join(str(email.policy.default.header_fetch_parse("Subject", raw)).split())


def _is_attached(part: Any) -> bool:
    return bool(part.get_filename() or part.is_attachment() or part.get_content_maintype() not in ("text", "message"))


def _attachments(part: Any) -> list[str]:
    if part.get_content_maintype() == "multipart":
        return [name for inner in part.iter_parts() for name in _attachments(inner)]
    return [" ".join((part.get_filename() or part.get_content_type()).split())] if _is_attached(part) else []


def _bodies(part: Any, document: Document) -> Iterator[str]:
    kind = part.get_content_type()
    if kind == "message/rfc822":
        yield from (_message(inner, document) for inner in part.get_payload())
    elif part.is_multipart():
        texts = ["\n".join(_bodies(inner, document)) for inner in part.get_payload()]
        if kind == "multipart/alternative" and texts:
            # The plain form comes first, but may say only that the message is in HTML.
            texts = [next(text for text in texts if 2 * len(text) >= max(map(len, texts)))]
        yield from filter(None, texts)
    elif kind.startswith(("multipart/", "text/")) and not part.is_attachment():
        text = _decoded(part)
        yield (_page_text(text, document) if kind == "text/html" else text.replace("\r\n", "\n")).strip()


def _decoded(part: Any) -> str:
    from ..encoding import decode

    data: bytes = part.get_payload(decode=True) or b""
    try:
        return data.decode(part.get_content_charset() or "ascii")
    except (LookupError, ValueError):  # Mail programs often leave the character set out, or name a wrong one.
        return decode(data, True).text


def _page_text(html: str, document: Document) -> str:
    from bs4 import BeautifulSoup

    page: Any = BeautifulSoup(re.sub(r"\s+", " ", html), "lxml")
    for hidden in page.find_all(["head", "script", "style"]):
        hidden.extract()
    for block in page.find_all(_BLOCKS):
        block.insert(0, "\n")
        block.append("\n")
    for table in page.find_all("table"):
        # Mail is laid out with tables too. Those hold other tables, or have one row or column.
        if not table.find("table"):
            rows = [row.find_all(["td", "th"]) for row in table.find_all("tr")]
            found = rectangular([[" ".join(cell.get_text().split()) for cell in row] for row in rows])
            if len(found) > 1 and len(found[0]) > 1:
                document.tables.append(found)
                table.string = "".join("\n" + "\t".join(row) for row in found) + "\n"
    for cell in page.find_all(["td", "th"]):
        cell.append(" ")
    return "\n".join(line.strip(" \xa0") for line in page.get_text().split("\n") if line.strip())
