"""The question about the extra that reads scans."""

import pytest

from babyagi_loop.sandbox import ocr
from tests.scripting import notices

MEETS_A_SCAN = 'import sys\nsys.audit("babyagi.unread", "lease.pdf", "page 2 is a scan", "ocr")\nprint(1)'


@pytest.mark.parametrize(
    ("answer", "settings", "installs"),
    [(True, {}, 1), (False, {}, 0), (None, {}, 0), (None, {"yes": True}, 1), (None, {"allow": "ocr"}, 1)],
)
def test_ocr_is_installed_only_with_consent_and_an_unread_page_is_named(
    make_agent, monkeypatch, answer, settings, installs
):
    installed, questions = [], []
    monkeypatch.setattr(ocr, "install_ocr", lambda sandbox, **_: installed.append(sandbox.name))
    ask = None if answer is None else lambda question: questions.append(question) or answer
    agent = make_agent(ask=ask, **settings)
    assert agent.try_script(MEETS_A_SCAN).answer == "1"
    assert len(installed) == installs
    assert ["lease.pdf: page 2" in question for question in questions] == [True] * (answer is not None)
    assert notices(agent).count("Not read in lease.pdf: page 2 is a scan.") == 1
