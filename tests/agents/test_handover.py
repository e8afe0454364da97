"""What a later step of an objective is shown of the earlier ones."""

import re

import pytest

from tests.scripting import by_task
from tests.starter_files import lay_out

STEPS = {
    "Copy loans.csv to all.csv": 'shutil.copy("loans.csv", "all.csv")',
    "Save the late ones as late.csv": 'df = read_table("all.csv")\nwrite_table("late.csv", df[df["state"] == "late"])',
    "Draw the days as a bar chart in late.png": 'read_table("late.csv")["days"].plot.bar()\nplt.savefig("late.png")',
    "Unzip bundle.zip into raw": 'ZipFile("bundle.zip").extractall("raw")\nwrite_text("raw/z.txt", "zed")',
}
COPY, FILTER, DRAW, UNZIP = STEPS


def last_step(make_agent, work, *steps):
    """The files that the last step is shown, and the whole of its request."""
    lay_out(work)
    agent = make_agent(by_task({**STEPS, steps[-1]: "print(1 + 1)"}))
    agent.run(". Then ".join(steps), no_memory=True)
    prompt = next(prompt for prompt in agent.model.prompts if f"Task: {steps[-1]}" in prompt)
    return re.findall(r"(\S+): (?:table|folder|image|PNG)", prompt), prompt


@pytest.mark.parametrize(
    ("steps", "shown"),
    [
        ((COPY, FILTER, "Tell me their total days"), ["late.csv"]),
        ((COPY, FILTER, DRAW, "Tell me the highest days"), ["late.csv"]),
        ((COPY, FILTER, "Zip both as out.zip"), ["all.csv", "late.csv"]),
        ((COPY, UNZIP, "Tell me the number of lines in there"), ["raw"]),
    ],
)
@pytest.mark.slow
def test_a_step_that_names_no_input_goes_on_with_what_was_written(make_agent, work, steps, shown):
    files, prompt = last_step(make_agent, work, *steps)
    assert files == shown and "Already done" not in prompt


@pytest.mark.slow
def test_a_question_about_what_a_step_did_sees_that_step_and_its_input(make_agent, work):
    files, prompt = last_step(make_agent, work, COPY, FILTER, "Tell me how many rows were left out")
    assert files == ["late.csv", "all.csv"] and f"Already done: {FILTER}" in prompt
