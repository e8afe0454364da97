"""Both sandboxes have the same libraries, fonts and OCR."""

import ast
import json
import sys
from importlib import metadata
from pathlib import Path

import pytest
from PIL import Image

from babyagi_loop import files
from babyagi_loop.sandbox import Job, Mount, image, open_sandbox
from babyagi_loop.sandbox.libraries import LIBRARIES, installed_versions
from babyagi_loop.sandbox.ocr import install_ocr
from tests import sandboxes
from tests.docker_engine import CACHE
from tests.files.documents.samples import at, pdf, scan
from tests.sandboxes import printed

sandbox, folder, run = sandboxes.sandbox, sandboxes.folder, sandboxes.run

LISTEN = "import sys\nsys.addaudithook(lambda event, args: event == {!r} and print('heard', *args, sep='|'))\n"
USES = {
    "babel.dates": ("babel.dates.get_month_names(locale='de')[3]", "März"),
    "bs4": ("bs4.BeautifulSoup('<p>a<b>c', 'lxml').b.text", "c"),
    "chardet": ("chardet.detect('Grüße'.encode('utf-16'))['encoding'].lower()[:6]", "utf-16"),
    "cryptography.fernet": ("len(cryptography.fernet.Fernet.generate_key())", 44),
    "duckdb": ("duckdb.sql('select sum(range) from range(5)').fetchall()[0][0]", 10),
    "docx": ("docx.Document().add_paragraph('a').text", "a"),
    "jinja2": ("jinja2.Template('{{ 1 + 2 }}').render()", "3"),
    "lxml.etree": ("lxml.etree.fromstring('<a><b/><b/></a>').xpath('count(b)')", 2),
    "matplotlib.colors": ("matplotlib.colors.to_hex('red')", "#ff0000"),
    "noto_cjk_sans_jp_regular": ("len(glob.glob(noto_cjk_sans_jp_regular.__path__[0] + '/*.otf'))", 1),
    "numpy": ("numpy.arange(4).sum()", 6),
    "openpyxl": ("openpyxl.Workbook().save('a.xlsx')", None),
    "pandas": ("pandas.Timestamp('2030-07-01', tz='Europe/Paris').tz_convert('UTC').hour", 22),
    "pdfplumber": ("pdfplumber.open('locked.pdf').pages[0].extract_text()", "Paid in full"),
    "PIL.Image": ("PIL.Image.new('L', (2, 3)).rotate(90, expand=True).width", 3),
    "pptx": ("len(pptx.Presentation().slides)", 0),
    "pymupdf_fonts": ("list(pymupdf_fonts.myfont('figo')[:4])", [0, 1, 0, 0]),
    "pypdf": ("pypdf.PdfReader('locked.pdf').pages[0].extract_text()", "Paid in full"),
    "pypdfium2": ("read_text('locked.pdf')", "Paid in full"),
    "python_calamine": ("python_calamine.load_workbook('a.xlsx').sheet_names", ["Sheet"]),
    "scipy.stats": ("scipy.stats.norm.cdf(0)", 0.5),
    "sklearn.linear_model": ("round(sklearn.linear_model.LinearRegression().fit([[1], [2]], [3, 5]).coef_[0])", 2),
    "yaml": ("yaml.safe_load('a: [1]')", {"a": [1]}),
}


@pytest.mark.slow
def test_each_library_works_and_has_the_version_on_the_host(run, folder):
    assert {module.partition(".")[0] for module in USES} == set(LIBRARIES.values())
    locked = pdf(at(50, 50, "Paid in full"))
    locked.encrypt("", "owner", algorithm="AES-256")
    locked.write(folder / "locked.pdf")
    names = [*LIBRARIES, "pdfminer-six", "python-dateutil"]
    code = f"import glob, json, importlib.metadata\nprint(json.dumps([*map(importlib.metadata.version, {names})]))\n"
    code += "".join(f"import {module}\nprint(json.dumps({use}))\n" for module, (use, _) in USES.items())
    versions, *results = map(json.loads, printed(run(code)))
    assert results == [expected for _, expected in USES.values()]
    assert versions == [metadata.version(name) for name in names]


def test_the_list_has_all_that_the_file_helpers_import():
    imported = set()
    for file in Path(files.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                imported |= {name.partition(".")[0] for name in names}
    assert imported - sys.stdlib_module_names - set(LIBRARIES.values()) == {"rapidocr"}


@pytest.mark.slow
def test_a_chart_shows_any_script_and_says_where_it_cannot(run, folder):
    # Every character that a font lacks is drawn as the same box for its script, so these pairs would look alike.
    pairs = ["東京", "서울", "あい", "مب", "של", "कम", "กข", "Жя"]
    code = f"""
import matplotlib.pyplot as plt
plt.style.use('ggplot')
plt.rcParams['font.family'] = 'serif'
figure = plt.figure(figsize=(1, 1))
label = figure.text(0.3, 0.3, '', size=30)
for letter in {"".join(pairs)!r}:
    label.set_text(letter)
    figure.savefig(f'{{letter}}.png')
figure.savefig('vector.pdf')
label.set_text('a\\U00013460')
figure.savefig('rare.png')
"""
    outcome = run(LISTEN.format("babyagi.notice") + code)
    for one, other in pairs:
        assert Image.open(folder / f"{one}.png").tobytes() != Image.open(folder / f"{other}.png").tobytes()
    (notice,) = printed(outcome)
    assert notice.startswith("heard|rare.png shows boxes in place of \U00013460,") and "fonts-noto-core" in notice
    assert outcome.stderr.count("missing from") == 1


READERS = """
import pdfplumber, pypdf
print(repr(read_text('lease.pdf')))
for reader in pypdf.PdfReader('lease.pdf'), pdfplumber.open('lease.pdf'):
    print(repr('\\n'.join(page.extract_text() for page in reader.pages)))
"""


def test_without_ocr_no_reader_passes_over_a_scan(run, folder):
    pdf(at(50, 50, "Terms"), scan("Rent is due monthly")).write(folder / "lease.pdf")
    lines = printed(run(LISTEN.format("babyagi.unread") + "sys.modules['rapidocr'] = None" + READERS))
    assert lines == ["heard|lease.pdf|page 2 is a scan|ocr", repr("Terms\n[not read: page 2 is a scan]")] * 3


@pytest.mark.slow
def test_with_ocr_every_reader_reads_a_scan(run, folder):
    pdf(at(50, 50, "Terms"), scan("Rent is due monthly")).write(folder / "lease.pdf")
    assert printed(run(LISTEN.format("babyagi.unread") + READERS)) == [repr("Terms\nRent is due monthly")] * 3


@pytest.mark.slow
def test_ocr_reaches_a_docker_sandbox_that_is_already_open(docker_engine, folder, monkeypatch):
    settings = {"base_image": docker_engine.base_image, "cache": CACHE / "sandbox", "notify": print}
    job = Job("import importlib.util\nprint(bool(importlib.util.find_spec('rapidocr')))", Mount(folder))
    without = {name: version for name, version in installed_versions().items() if name != "rapidocr"}
    with monkeypatch.context() as patch:
        patch.setattr(image, "installed_versions", lambda: without)
        opened = open_sandbox("docker", **settings)
    assert printed(opened.run(job)) == ["False"]
    install_ocr(opened, **settings)
    assert printed(opened.run(job)) == ["True"]
