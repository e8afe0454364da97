"""Requests as different people word them: the right program is accepted, and a fitting example is shown."""

import pytest

from tests.scripting import never, py
from tests.starter_files import lay_out

ROWS = 'len(read_table("trips.csv"))'


@pytest.fixture(autouse=True)
def _files(work):
    lay_out(work)


@pytest.mark.parametrize(
    "objective",
    [
        "Write a file n.txt that holds the number of rows in trips.csv",
        "Create n.txt with the number of rows in trips.csv",
        "I'd like a file n.txt with the number of rows in trips.csv",
        "Give me n.txt: the number of rows of trips.csv",
        "n.txt should contain the number of rows of trips.csv",
        "Write a summary of how many rows trips.csv has to n.txt",
    ],
)
@pytest.mark.slow
def test_an_output_may_be_named_before_its_source_which_must_exist(make_agent, work, objective):
    assert make_agent(py(f'write_text("n.txt", {ROWS})')).run(objective).status == "done"
    assert (work / "n.txt").read_text() == "6"
    refused = make_agent(never).run(objective.replace("trips", "absent"))
    assert refused.status == "failed" and "absent.csv is not in the workspace" in refused.reason


@pytest.mark.parametrize(
    ("objective", "code"),
    [
        ("According to trips.csv, how many rows are there?", f"print({ROWS})"),
        ("Sum everything in the units column of parts.csv", 'print(read_table("parts.csv")["units"].sum())'),
        (
            "What is the average response time in clicks.jsonl?",
            'print(mean(c["ms"] for c in read_json("clicks.jsonl")))',
        ),
        ("Pretty-print rooms.json into nice.json", 'write_json("nice.json", read_json("rooms.json"))'),
        ("Pull x.txt out of bundle.zip", 'ZipFile("bundle.zip").extract("x.txt")'),
        (
            "According to app.ini, how many retries does mail have?",
            'print(int(read_lines("app.ini")[1].split()[-1]) * 1)',
        ),
        ("A coat costs 80 before 21% tax. What is the price?", "print(80 * 1.21)"),
        ("On average, how many days is a loan in loans.csv?", 'print(read_table("loans.csv")["days"].mean())'),
        ("Empty the drafts folder", 'for file in list_files("drafts"):\n    file.unlink()'),
        ("When is 90 days after 2024-03-05?", "print(date(2024, 3, 5) + timedelta(days=90))"),
        (
            "Save trips.csv with only the Lyon rows in l.csv",
            'df = read_table("trips.csv")\nwrite_table("l.csv", df[df["city"] == "Lyon"])',
        ),
        (
            "Give trips.csv a tip column worth 10% of the fare. Output: t.csv",
            'df = read_table("trips.csv")\nwrite_table("t.csv", df.assign(tip=df["fare"] * 0.1))',
        ),
        (
            "Save fruit.txt without repeats as once.txt",
            'write_lines("once.txt", dict.fromkeys(read_lines("fruit.txt")))',
        ),
    ],
)
@pytest.mark.slow
def test_a_right_program_is_confirmed_with_no_tool_on_offer(make_agent, objective, code):
    agent = make_agent(py(code))
    result = agent.run(objective)
    assert result.status == "done", result.reason
    assert not any(tool in prompt for prompt in agent.model.prompts for tool in ("ask_model", "wikipedia"))


@pytest.mark.parametrize(
    ("objective", "starter"),
    [
        ("How many numbers between 1 and 500 are divisible by both 4 and 6?", "maths-range-count"),
        ("trips.csv: average fare for Lyon, two decimals please", "table-average-where"),
        ("Update parts.csv so the gear costs 8", "table-set-where"),
        ("Who is the oldest pet in pets.json?", "json-top"),
        ("mean seats in rooms.json", "json-list-average"),
        ("how many drama films are in cinema.db", "sqlite-count-where"),
        ("In farm.db, which field has produced the most across all harvests?", "sqlite-join-top"),
    ],
)
@pytest.mark.slow
def test_an_example_of_the_same_operation_is_among_the_first_two(make_agent, objective, starter):
    recalled = []
    make_agent("No.", on_event=lambda event: recalled.extend(getattr(event, "similarities", ()))).run(objective)
    assert f"starter/{starter}" in recalled[:2]


def test_the_place_to_unpack_into_must_be_used(make_agent):
    result = make_agent(py('ZipFile("bundle.zip").extractall()')).run("unzip bundle.zip into raw")
    assert result.status == "failed" and "must write raw" in result.reason


@pytest.mark.parametrize(
    ("objective", "code", "doubt"),
    [
        ("What is the largest number in values.txt?", 'print(max(read_lines("values.txt")))', 'not text such as "8"'),
        ("Sort values.txt into up.txt", 'write_lines("up.txt", sorted(read_lines("values.txt")))', "not text"),
        (
            "Which wing has the most entries in rooms.json?",
            'print(max(read_json("rooms.json"), key=lambda room: room["wing"])["wing"])',
            "not text",
        ),
        (
            "Which part is the most common in parts.csv?",
            'print(read_table("parts.csv")["part"].value_counts().idxmax())',
            "Each value occurs once",
        ),
        ("What comes first alphabetically in fruit.txt?", 'print(min(read_lines("fruit.txt")))', ""),
        ("What is the latest day in visits.csv?", 'print(max(read_table("visits.csv")["day"]))', ""),
        ("Sort fruit.txt into up.txt", 'write_lines("up.txt", sorted(read_lines("fruit.txt")))', ""),
        ("Show the range of fare in trips.csv", 'print(read_table("trips.csv")["fare"].agg([min, max])["max"])', ""),
    ],
)
@pytest.mark.slow
def test_a_ranking_by_the_alphabet_or_among_equals_is_doubted(make_agent, objective, code, doubt):
    result = make_agent(py(code)).run(objective)
    assert result.status == ("unconfirmed" if doubt else "done") and doubt in result.reason


def test_a_file_name_does_not_count_as_the_operation(make_agent):
    agent = make_agent(py('write_lines("unique.txt", read_lines("fruit.txt"))'))
    result = agent.run("Write the unique lines of fruit.txt to unique.txt")
    assert result.status == "unconfirmed" and '"unique"' in result.reason
