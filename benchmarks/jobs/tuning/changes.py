"""Edits, tidying, and small faults in source files."""

from benchmarks.chores.data import workbook
from benchmarks.chores.suite import members, writes
from benchmarks.jobs.office import UK, US, Office, documents, word
from benchmarks.jobs.suite import Case, Jobs, behaves, document, moves, sheets, table

job = Jobs()


@job("edit", "Colour treatments are going up by 10%. Can you update the price list? Everything else stays the same.")
def salon(d: Office) -> Case:
    services = {"Cut": ("Dry cut", "Restyle", "Fringe"), "Colour": ("Roots", "Balayage", "Toner"), "Care": ("Mask",)}
    rows = [[name, group, d.randrange(10, 120, 5)] for group, names in services.items() for name in names]

    def book(*raised: str) -> dict[str, list[list[object]]]:
        prices = [[name, group, round(price * 1.1, 2) if group in raised else price] for name, group, price in rows]
        return {
            "Prices": [["Salon price list"], [], ["Service", "Category", "Price"], *prices],
            "Hours": [["Tue-Sat", "9 to 6"]],
        }

    path = "Front desk/Price list.xlsx"
    files = {
        path: workbook(book()),
        "Old/Price list 2022.xlsx": workbook({"Prices": [["Service", "Price"], ["Roots", 28]]}),
    }
    return files, sheets(path, book("Colour")), sheets(path, book(*services))


@job("edit", "Take everyone who unsubscribed off the mailing list.")
def bookshop(d: Office) -> Case:
    rows = [
        [name, name.lower().replace(" ", ".") + "@example.com", f"0{d.randrange(10**9, 10**10)}"]
        for name in d.names(26)
    ]
    gone = [row[1] for row in d.sample(rows, 7)]
    typed, header, path = (
        [d.retyped(email) for email in gone],
        ["Name", "Email", "Phone"],
        "Newsletter/mailing list.csv",
    )
    files = {path: UK.csv([header, *rows]), "Newsletter/unsubscribed.txt": "\n".join(typed) + "\n"}
    right, careless = (
        table(path, header, [row for row in rows if row[1] not in out], separator=",") for out in (gone, typed)
    )
    return files, right, careless


@job("edit", "Helen Marsh has left and Dev Kapoor is the manager now. Please fix the welcome letter for new parents.")
def nursery(d: Office) -> Case:
    fee, path = f"A full day costs £{d.randint(48, 79)}.", "Letters/Welcome letter.docx"
    contacts = [["Role", "Name"], ["Manager", "Helen Marsh"], ["Cook", "Helen Tran"]]
    files = {
        path: word("Welcome to Little Acorns", "Our manager, Helen Marsh, will show you round.", fee, contacts),
        "Letters/sent/Summer fair 2024.docx": word("Summer fair", "Thank you all for coming.", "Helen Marsh"),
    }
    right = document(path, "Our manager, Dev Kapoor, will show you round.", fee, "Helen Tran", lacks=["Marsh"])
    return (
        files,
        right,
        document(path, "Our manager, Dev Kapoor, will show you round.", fee, "Helen Marsh", "Helen Tran"),
    )


@job("edit", "Put the three branches' stock counts together in all_stock.csv, with the same columns they have now.", US)
def hardware_store(d: Office) -> Case:
    header, ref, goods = ["SKU", "Item", "On hand"], d.serials("H"), ("Hinge", "Padlock", "Paint roller", "Tape")
    counts = {branch: d.rows(ref, goods, range(90), count=12) for branch in ("Eastside", "Downtown", "Airport Rd")}
    totals = {branch: ["TOTAL", "", sum(row[2] for row in rows)] for branch, rows in counts.items()}
    files = {
        f"Stock counts/{branch}.csv": US.csv([[f"{branch} count"], header, *rows, totals[branch]])
        for branch, rows in counts.items()
    }
    rows = [row for some in counts.values() for row in some]
    return files, table("all_stock.csv", header, rows), table("all_stock.csv", header, [*rows, *totals.values()])


@job(
    "tidy",
    "The Shoots folder is a mess. Give each year its own folder in there, like Shoots/2024, and put that "
    "year's photos in it. Leave the paperwork where it is.",
)
def photographer(d: Office) -> Case:
    days = d.dates("2023-01-01", "2025-12-31")
    names = [
        f"{days()}_{subject}_{d.randint(2019, 2026)}.{d.choice(('jpg', 'jpg', 'JPG'))}" for subject in d.words(9, 12)
    ]
    files = {f"Shoots/{name}": d.picture(8, 8, "JPEG") for name in names}
    files |= documents({"Shoots/2024-03-02_model release.pdf": "Model release\nSigned on 2 March 2024."})
    places = {f"Shoots/{name}": f"Shoots/{name[:4]}/{name}" for name in names}
    return files, moves(places), moves({old: new for old, new in places.items() if old.endswith("jpg")})


@job(
    "tidy",
    "In Drawings I only want to see the newest revision of each drawing. Shift the earlier ones into "
    "Drawings/Superseded.",
)
def architect(d: Office) -> Case:
    revisions = {
        name: sorted(d.sample(range(7, 13), d.randint(1, 3)))
        for name in ("Site plan", "Ground floor", "Roof", "Section AA")
    }
    files = documents(
        {f"Drawings/{name} rev{at}.pdf": f"{name}\nRevision {at}" for name, some in revisions.items() for at in some}
    )
    right, careless = (
        moves(
            {
                f"Drawings/{name} rev{at}.pdf": f"Drawings/Superseded/{name} rev{at}.pdf"
                for name, some in revisions.items()
                for at in sorted(some, key=order)[:-1]
            }
        )
        for order in (int, str)
    )
    return files, right, careless


@job(
    "tidy",
    "The solicitor wants all the signed contracts, whichever client they're for. Bundle them up as contracts.zip.",
)
def recruiter(d: Office) -> Case:
    texts = {}
    for client in (name.split()[1] for name in d.names(6)):
        texts[f"Clients/{client}/{client} brief.txt"] = "Two warehouse leads, starting soon.\n"
        state = d.choice(("signed", "SIGNED", "unsigned", "draft"))
        texts[f"Clients/{client}/{client} contract {state}.pdf"] = f"Contract with {client}\nStatus: {state}"
    names = [path.rpartition("/")[2] for path in texts]
    right, careless = (members(name for name in names if ending in name.lower()) for ending in (" signed", "signed"))
    return documents(texts), writes({"contracts.zip": right}), writes({"contracts.zip": careless})


@job(
    "code",
    "Customers who spend exactly the free delivery amount are still being charged postage by our script, and "
    "they shouldn't be. Can you sort it?",
)
def web_shop(d: Office) -> Case:
    free, fee, path = d.randrange(30, 90, 5), d.randint(3, 7), "scripts/postage.py"
    source = f'''FREE_FROM = {free}
STANDARD = {fee}


def postage(basket, kilos):
    """Parcels over 10 kilos always pay 8 on top."""
    heavy = 8 if kilos > 10 else 0
    if basket > FREE_FROM:
        return heavy
    return STANDARD + heavy
'''
    calls = {f"postage({free}, 1)": 0, f"postage({free - 0.01}, 10)": fee, f"postage({free + 5}, 11)": 8}
    files = {path: source, "scripts/labels.py": "def label(name, town):\n    return f'{name}, {town}'.upper()\n"}
    return (
        files,
        behaves(path, calls, source.replace("basket >", "basket >=")),
        behaves(path, calls, source.replace(" > ", " >= ")),
    )


@job(
    "code",
    "overtime.py pays time and a half on ALL the hours once someone goes over the normal week. It should "
    "only be on the extra ones.",
    US,
)
def payroll(d: Office) -> Case:
    week, rate, path = d.randint(35, 42), d.randint(14, 30), "Payroll/overtime.py"
    source = f"""NORMAL_WEEK = {week}


def gross_pay(hours, rate):
    if hours > NORMAL_WEEK:
        return round(hours * rate * 1.5, 2)
    return round(hours * rate, 2)


if __name__ == "__main__":
    print(gross_pay(45, 20))
"""
    calls = {
        f"gross_pay({week + 4}, {rate})": (week + 6) * rate,
        f"gross_pay({week}, 10)": week * 10,
        "gross_pay(8, 15)": 120,
    }
    right, careless = (
        source.replace("hours * rate * 1.5", f"({base} + (hours - NORMAL_WEEK) * 1.5) * rate")
        for base in ("NORMAL_WEEK", "hours")
    )
    return (
        {path: source, f"{path}.bak": source.replace("1.5", "1.25")},
        behaves(path, calls, right),
        behaves(path, calls, careless),
    )
