"""What the tests of the loop tell a scripted model, and ask of what happened."""

import json

SUM = 'print(sum(int(line) for line in read_lines("n.txt")))'
SUM_TASK = "What is the sum of the numbers in n.txt?"


def py(code):
    """A reply that holds a program."""
    return f"```python\n{code}\n```"


def by_task(programs, review=None):
    """Replies with the program whose key comes last in the prompt, as the task at hand does.

    `review` answers the change-propagation agent.
    """

    def reply(prompt):
        if review and '"finish"' in prompt:
            return review(prompt)
        key = max(programs, key=prompt.rfind)
        assert key in prompt, prompt
        return py(programs[key])

    return reply


def edits(**fields):
    return json.dumps({"finish": False, "add": [], **fields})


def never(prompt):
    raise AssertionError(f"the model was asked:\n{prompt}")


def interrupt(*arguments):
    raise KeyboardInterrupt


def heard(agent, kind):
    return [event for event in agent.heard if event.kind == kind]


def notices(agent):
    return "\n".join(event.text for event in heard(agent, "Notice"))


def learned(agent):
    return [entry["name"] for entry in agent.memory.list() if entry["origin"] == "learned"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def one_shot(task, code, front=""):
    return (f"---\n{front}\n---\n" if front else "") + f"# {task}\n\n{py(code)}\n"
