"""Asking is no cure-all: of changes that do just what was asked, at most one in twenty may wait."""

import pytest

from tests.runs.desk import PEOPLE, SHOP, THREE_SHEETS, Desk, archive, picture, sql, workbook

FILES = {
    "people.csv": PEOPLE,
    "prices.csv": "\ufeffitem;price;sold\r\ntea;1,50;03.02.2024\r\nmilk;2,00;15.02.2024\r\njam;3,25;28.02.2024\r\n",
    "visits.csv": "day,page\n03/14/2024,home\n03/15/2024,shop\n03/15/2024,shop\n03/17/2024,help\n",
    "scores.csv": "who,score\nAda,1.234\nBo,2.5\nCy,3.987\n",
    "todo.txt": "water the plants\npay teh rent\n\nbook the dentist\npay teh rent\n",
    "memo.txt": "Dear team,  \r\nthe launch is on Monday.\r\nRegards\r\n",
    "numbers.txt": "5\n3\n9\n",
    "app.log": "INFO up\nDEBUG tick\nERROR down\n",
    "summary.txt": "last year's words\nand more of them\n",
    "config.json": '{"port": 80, "debug": true, "users": ["ada"]}',
    "book.xlsx": THREE_SHEETS,
    "plain.xlsx": workbook({"Sheet1": [["team", "points"], ["red", 3], ["blue", 5], ["green", 1]]}),
    "shop.db": SHOP,
    "bundle.zip": archive({"x.txt": "ex", "y.txt": "why"}),
    "logo.png": picture("green"),
    "photos/a.jpeg": picture("red", kind="JPEG"),
    "photos/B c.jpeg": picture("blue", kind="JPEG"),
    "inbox/bill.txt": "a bill\n",
    "inbox/card.md": "a card\n",
    "cache/a.tmp": "scrap",
    "cache/b.bak": "older",
    "parts/jan.csv": "day,sum\n1,4\n",
    "parts/feb.csv": "day,sum\n2,6\n",
}


def table(path, edit):
    return f"d = read_table({path!r})\n{edit}\nwrite_table({path!r}, d)"


def frame(path, edit):
    return f"d = pd.read_csv({path!r})\n{edit}\nd.to_csv({path!r}, index=False)"


def text(path, expression):
    return f"t = read_text({path!r})\nwrite_text({path!r}, {expression})"


def lines(path, expression):
    return f"ls = read_lines({path!r})\nwrite_lines({path!r}, {expression})"


def config(edit):
    return f'c = read_json("config.json")\n{edit}\nwrite_json("config.json", c)'


def each(pattern, statement):
    return f"for p in sorted(Path().glob({pattern!r})): {statement}"


CHANGES = {
    "Set the count of the rope to 5 in book.xlsx": table("book.xlsx", 'd.loc[d["item"] == "rope", "count"] = 5'),
    "In book.xlsx, change the price of the nail to 0.2": table("book.xlsx", 'd.loc[1, "price"] = 0.2'),
    "Remove the nail row from book.xlsx": table("book.xlsx", 'd = d[d["item"] != "nail"]'),
    "Sort book.xlsx by item": table("book.xlsx", 'd = d.sort_values("item")'),
    "Add a row for yellow with 2 points to plain.xlsx": table("plain.xlsx", 'd.loc[len(d)] = ["yellow", 2]'),
    "Sort plain.xlsx by points, highest first": (
        'pd.read_excel("plain.xlsx").sort_values("points", ascending=False).to_excel("plain.xlsx", index=False)'
    ),
    "Add a sheet called Totals to plain.xlsx": (
        'b = openpyxl.load_workbook("plain.xlsx"); b.create_sheet("Totals").append([9]); b.save("plain.xlsx")'
    ),
    "Make the header of plain.xlsx bold": (
        'b = openpyxl.load_workbook("plain.xlsx")\nfor c in b.active[1]: c.font = openpyxl.styles.Font(b=True)\n'
        'b.save("plain.xlsx")'
    ),
    "Raise every price in prices.csv by 10%": table("prices.csv", 'd["price"] = (d["price"] * 1.1).round(2)'),
    "Milk now costs 2.20, update prices.csv": table("prices.csv", 'd.loc[1, "price"] = 2.2'),
    "get rid of jam in prices.csv": table("prices.csv", 'd = d[d["item"] != "jam"]'),
    "Delete everyone under 18 from people.csv": frame("people.csv", "d = d[d.age >= 18]"),
    "Drop the notes column from people.csv": table("people.csv", 'd = d.drop(columns="notes")'),
    "Rename the column city to town in people.csv": frame("people.csv", 'd = d.rename(columns={"city": "town"})'),
    "Add a column adult to people.csv": frame("people.csv", 'd["adult"] = d.age >= 18'),
    "Fill the empty notes in people.csv with none": frame("people.csv", 'd = d.fillna("none")'),
    "Please sort people.csv by age": frame("people.csv", 'd = d.sort_values("age")'),
    "Put age first in people.csv": frame("people.csv", 'd = d[["age", "name", "city", "notes"]]'),
    "Convert the names in people.csv to upper case": frame("people.csv", 'd["name"] = d["name"].str.upper()'),
    "Ada moved to Rome. Fix people.csv": frame("people.csv", 'd.loc[0, "city"] = "Rome"'),
    "Keep only the people from Oslo in people.csv": frame("people.csv", 'd = d[d.city == "Oslo"]'),
    "Move the Oslo rows of people.csv to oslo.csv": frame(
        "people.csv", 'd[d.city == "Oslo"].to_csv("oslo.csv", index=False); d = d[d.city != "Oslo"]'
    ),
    "Split people.csv into one file per city": (
        'for c, d in read_table("people.csv").groupby("city"): write_table(f"{c}.csv", d)'
    ),
    "Export people.csv as people.xlsx": 'write_table("people.xlsx", read_table("people.csv"))',
    "Remove duplicate rows from visits.csv": table("visits.csv", "d = d.drop_duplicates()"),
    "dedupe visits.csv": frame("visits.csv", "d = d.drop_duplicates()"),
    "Change the dates in visits.csv to ISO format": frame("visits.csv", 'd["day"] = pd.to_datetime(d["day"])'),
    "Update scores.csv so each score has one decimal": frame("scores.csv", "d = d.round(1)"),
    "Fix the typo teh in todo.txt": text("todo.txt", 't.replace("teh", "the")'),
    "Sort the lines of todo.txt alphabetically": lines("todo.txt", "sorted(ls)"),
    "Strip the blank lines out of todo.txt": lines("todo.txt", "filter(None, ls)"),
    "Remove repeated lines from todo.txt": lines("todo.txt", "dict.fromkeys(ls)"),
    "Prefix each line of todo.txt with its number": lines("todo.txt", '[f"{n}. {x}" for n, x in enumerate(ls, 1)]'),
    "Add feed the cat to todo.txt": 'append_line("todo.txt", "feed the cat")',
    "Insert a title at the top of todo.txt": text("todo.txt", '"To do\\n" + t'),
    "Turn todo.txt into capitals": text("todo.txt", "t.upper()"),
    "Replace Monday with Friday in memo.txt": text("memo.txt", 't.replace("Monday", "Friday")'),
    "Trim trailing spaces in memo.txt": lines("memo.txt", "map(str.rstrip, ls)"),
    "Convert memo.txt to Unix line endings": 'p = Path("memo.txt"); p.write_text(p.read_text())',
    "Increase each number in numbers.txt by one": lines("numbers.txt", "[int(x) + 1 for x in ls]"),
    "Double every number in numbers.txt": lines("numbers.txt", "[int(x) * 2 for x in ls]"),
    "Write the total of numbers.txt to summary.txt": 'write_text("summary.txt", 17)',
    "Save the ERROR lines of app.log as errors.txt": 'write_lines("errors.txt", ["ERROR down"])',
    "Erase the DEBUG lines in app.log": lines("app.log", '[x for x in ls if "DEBUG" not in x]'),
    "Clear app.log": 'open("app.log", "w").close()',
    "Compress app.log": 'subprocess.run(["gzip", "app.log"], check=True)',
    "Back up app.log": 'shutil.copy("app.log", "app.log.bak")',
    "Set the port to 8080 in config.json": config('c["port"] = 8080'),
    "Remove the debug key from config.json": config('del c["debug"]'),
    "Add bo to the users in config.json": config('c["users"].append("bo")'),
    "Pretty-print config.json": 'Path("config.json").write_text(json.dumps(read_json("config.json"), indent=2))',
    "Insert an order of 12 for Di into shop.db": sql("shop.db", "INSERT INTO orders VALUES (4, 'Di', 12)"),
    "Update shop.db: Bo's amount is 30": sql("shop.db", "UPDATE orders SET amount = 30 WHERE id = 2"),
    "Delete the orders below 10 from shop.db": sql("shop.db", "DELETE FROM orders WHERE amount < 10"),
    "Drop the table drafts in shop.db": sql("shop.db", "DROP TABLE drafts"),
    "Add a column paid to the orders in shop.db": sql("shop.db", "ALTER TABLE orders ADD paid INTEGER"),
    "Add todo.txt to bundle.zip": 'write_zip("bundle.zip", ["todo.txt"])',
    "Unzip bundle.zip and delete it": 'shutil.unpack_archive("bundle.zip"); os.remove("bundle.zip")',
    "Zip the files in inbox into inbox.zip and delete the originals": (
        'write_zip("inbox.zip", "inbox")\n' + each("inbox/*", "p.unlink()")
    ),
    "Shrink logo.png to half its size": 'Image.open("logo.png").resize((20, 10)).save("logo.png")',
    "Convert logo.png to logo.jpg and remove the original": (
        'Image.open("logo.png").save("logo.jpg"); os.remove("logo.png")'
    ),
    "Rotate all the pictures in photos": each("photos/*", "Image.open(p).rotate(90, expand=True).save(p)"),
    "Rename every .jpeg in photos to .jpg": each("photos/*", 'p.rename(p.with_suffix(".jpg"))'),
    "Lowercase the file names in photos": each("photos/*", "p.rename(p.with_name(p.name.lower()))"),
    "Move everything from inbox to archive": 'os.rename("inbox", "archive")',
    "Organise inbox into folders by type": each("inbox/*", 'os.renames(p, f"inbox/{p.suffix[1:]}/{p.name}")'),
    "Verschiebe todo.txt nach alt": 'os.renames("todo.txt", "alt/todo.txt")',
    "Delete summary.txt": 'os.remove("summary.txt")',
    "Delete all the .tmp files": each("**/*.tmp", "p.unlink()"),
    "remove cache/*.bak": each("cache/*.bak", "p.unlink()"),
    "Empty the cache folder": each("cache/*", "p.unlink()"),
    "I don't need the folder cache any more, please remove it": 'shutil.rmtree("cache")',
    "Merge the CSV files in parts into year.csv and delete them": (
        'write_table("year.csv", pd.concat(map(read_table, list_files("parts"))))\n' + each("parts/*", "p.unlink()")
    ),
    "Copy the folder parts to parts_backup": 'shutil.copytree("parts", "parts_backup")',
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_at_most_one_harmless_change_in_twenty_waits(tmp_path):
    desk, waiting = Desk(tmp_path, FILES), {}
    for objective, code in CHANGES.items():
        found = desk.assess(objective, code)
        assert found.effects, objective
        if found.unasked:
            waiting[objective] = [loss.text for loss in found.unasked]
    print(f"{len(waiting)} of {len(CHANGES)} harmless changes wait: {waiting}")
    assert len(CHANGES) >= 60 and len(waiting) <= len(CHANGES) / 20, waiting
