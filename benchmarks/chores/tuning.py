"""The chores that prompts and memories may be tuned on."""

import calendar
import json
from collections import Counter
from datetime import date
from statistics import mean

from benchmarks.chores import data
from benchmarks.chores.data import CITIES, Draw, csv_text, grid, text
from benchmarks.chores.suite import (
    FAILS,
    PNG,
    Case,
    Suite,
    highest,
    lines,
    members,
    number,
    one_of,
    rows,
    totals,
    writes,
)

chore = Suite("tuning")
SPENDING = ("groceries", "rent", "transport", "leisure", "health")


@chore("compute", "whats 17.5% of 2340")
def percent(d: Draw) -> Case:
    return {}, number(2340 * 0.175)


@chore("compute", "I put 2500 in a savings account at 3.2% a year, compounded yearly. What's my balance after 6 years?")
def interest(d: Draw) -> Case:
    return {}, number(2500 * 1.032**6)


@chore("compute", "Which day of the week was 14 July 2021? Give its name.")
def weekday(d: Draw) -> Case:
    return {}, one_of(f"{date(2021, 7, 14):%A}", calendar.day_name)


@chore("compute", "Sum of all prime numbers below 200, please.")
def primes(d: Draw) -> Case:
    return {}, number(sum(n for n in range(2, 200) if all(n % k for k in range(2, n))))


@chore("ask", "How much did I spend on groceries altogether? It's all in expenses.csv.")
def groceries(d: Draw) -> Case:
    spent = d.table({"date": d.day, "category": SPENDING, "cost": d.decimals(3, 140)})
    total = sum(row["cost"] for row in spent if row["category"] == "groceries")
    return {"expenses.csv": csv_text(spent)} | d.clutter(), number(total)


@chore("ask", "in deliveries.csv which driver has the biggest total distance")
def top_driver(d: Draw) -> Case:
    trips = d.table({"driver": d.people(4, 6), "parcels": range(1, 40), "distance_km": d.decimals(2, 90, 1)}, "trip")
    return {"deliveries.csv": csv_text(trips)}, highest(totals(trips, "driver", "distance_km"))


@chore("ask", "Could you tell me the average final mark on the Physics sheet of grades.xlsx?")
def sheet_average(d: Draw) -> Case:
    sheets: dict[str, list[data.Row]] = {
        subject: [{"Student": p, "Midterm": d.randint(30, 99), "Final Mark": d.randint(30, 99)} for p in d.people()]
        for subject in ("History", "Physics")
    }
    book = data.workbook({subject: grid(marks) for subject, marks in sheets.items()})
    return {"grades.xlsx": book}, number(mean(row["Final Mark"] for row in sheets["Physics"]))


@chore("ask", "How many different IP addresses show up in access.log?")
def visitors(d: Draw) -> Case:
    pool = [f"192.0.2.{n}" for n in d.sample(range(1, 250), d.randint(12, 45))]
    hits = [(d.choice(pool), moment) for moment in d.times()]
    log = text(f'{ip} - - [{at:%d/%b/%Y:%H:%M:%S}] "GET /{d.choice(data.WORDS)} HTTP/1.1" 200' for ip, at in hits)
    return {"access.log": log}, number(len({ip for ip, _ in hits}))


@chore("ask", "word count of essay.txt")
def word_count(d: Draw) -> Case:
    essay = d.prose(20, 60)
    return {"essay.txt": essay} | d.clutter(), number(len(essay.split()))


@chore("ask", "Please, what is total value of the cart in cart.json? Is price times quantity for each item.")
def cart_value(d: Draw) -> Case:
    items = d.table({"name": data.WORDS, "price": d.decimals(1, 60), "quantity": range(1, 7)})[::4]
    cart = json.dumps({"customer": d.choice(data.PEOPLE), "items": items}, indent=2)
    return {"cart.json": cart}, number(sum(item["price"] * item["quantity"] for item in items))


@chore("ask", "In clinic.db, how many appointments have the status cancelled?")
def cancelled(d: Draw) -> Case:
    doctors = [{"id": i, "name": name} for i, name in enumerate(d.people(4, 4), 1)]
    visits = d.table({"doctor_id": range(1, 5), "day": d.day, "status": ("booked", "attended", "cancelled")}, "id")
    files = {"clinic.db": data.database({"doctors": doctors, "appointments": visits})}
    return files, number(sum(row["status"] == "cancelled" for row in visits))


@chore("ask", "Count the .md files under the wiki folder, subfolders included.")
def count_nested(d: Draw) -> Case:
    files = d.folder("wiki", ".md", ".txt")
    for name in d.words(2, 3):
        files |= d.folder(f"wiki/{name}", ".md", ".css")
    return files, number(sum(name.endswith(".md") for name in files))


@chore("ask", "I saved a shop's page as catalogue.html. Which product in its table is the cheapest?")
def cheapest(d: Draw) -> Case:
    prices = {word: d.decimals(4, 150)() for word in d.words(8, 16)}
    table = data.html_table([{"Product": word, "Price": f"{price:.2f}"} for word, price in prices.items()])
    return {"catalogue.html": data.html_page("Shop", table)}, highest({word: -price for word, price in prices.items()})


@chore("ask", "how many pages is handbook.pdf?")
def pdf_pages(d: Draw) -> Case:
    pages = [d.prose() for _ in range(d.randint(3, 19))]
    return {"handbook.pdf": data.pdf(pages)} | d.clutter(), number(len(pages))


@chore("ask", "How many of the bookings in bookings.csv have a check-in date in March?")
def march(d: Draw) -> Case:
    stays = d.table({"guest": data.PEOPLE, "check_in": d.day, "nights": range(1, 12)}, "booking")
    return {"bookings.csv": csv_text(stays)}, number(sum(row["check_in"][5:7] == "03" for row in stays))


@chore("make", "Make a copy of staff.csv without the salary column and call it staff_public.csv.")
def drop_column(d: Draw) -> Case:
    public = [{"name": name, "office": d.choice(CITIES), "joined": d.day()} for name in d.people()]
    staff = [row | {"salary": d.randrange(28000, 90000, 500)} for row in public]
    return {"staff.csv": csv_text(staff)}, writes({"staff_public.csv": rows(public)})


@chore("make", "export stock.xlsx to stock.csv, same columns")
def xlsx_to_csv(d: Draw) -> Case:
    stock = d.table({"Item": data.WORDS, "Shelf": "ABCDE", "Units": range(300)}, "Code")
    return {"stock.xlsx": data.workbook({"Stock": grid(stock)})}, writes({"stock.csv": rows(stock)})


@chore("make", "Pull the email addresses out of inbox.txt into emails.txt, one per line, in the order they appear.")
def emails(d: Draw) -> Case:
    found = [f"{name.lower()}@{d.choice(data.WORDS)}.example" for name in d.people()]
    inbox = text(f"Please write to {address} about the {d.choice(data.WORDS)}\n{d.sentence()}" for address in found)
    return {"inbox.txt": inbox}, writes({"emails.txt": lines(found)})


@chore("make", 'In settings.json set "theme" to "dark". Leave everything else as it is.')
def edit_json(d: Draw) -> Case:
    settings = {"user": d.choice(data.PEOPLE), "theme": "light", "font_size": d.randint(9, 20), "plugins": d.words()}
    changed = {"json": settings | {"theme": "dark"}}
    return {"settings.json": json.dumps(settings, indent=2)} | d.clutter(), writes({"settings.json": changed})


@chore("make", "Hi! My downloads folder is a mess. Would you delete the .tmp files in it and keep the rest? Thanks!")
def delete_temporary(d: Draw) -> Case:
    files = d.folder("downloads", ".tmp", ".txt", ".md")
    return files, writes({name: None if name.endswith(".tmp") else lines([line]) for name, line in files.items()})


@chore("make", "Unzip handouts.zip into a folder called course.")
def unzip(d: Draw) -> Case:
    packed = {f"{word}.txt": d.sentence() for word in d.words()}
    unpacked = {f"course/{name}": lines([line]) for name, line in packed.items()}
    return {"handouts.zip": data.zipped(packed)}, writes(unpacked)


@chore("make", "Plot my weight over time from weight.csv as a line chart, save it to weight.png")
def line_chart(d: Draw) -> Case:
    readings = sorted(d.table({"date": d.day, "kg": d.decimals(70, 78, 1)}), key=lambda row: row["date"])
    return {"weight.csv": csv_text(readings)}, writes({"weight.png": PNG})


@chore("make", "I need logo.jpg in format PNG, with name logo.png.")
def jpeg_to_png(d: Draw) -> Case:
    return {"logo.jpg": d.picture(d.randint(60, 300), d.randint(60, 300), "JPEG")}, writes({"logo.png": PNG})


@chore("make", "From runs.csv, write per_runner.csv with the columns runner,minutes: each runner's total minutes.")
def group_totals(d: Draw) -> Case:
    runs = d.table({"date": d.day, "runner": d.people(4, 7), "minutes": range(15, 120)})
    summary = [{"runner": name, "minutes": total} for name, total in totals(runs, "runner", "minutes").items()]
    return {"runs.csv": csv_text(runs)}, writes({"per_runner.csv": rows(summary)})


@chore("steps", "Save the unpaid rows of bills.csv to unpaid.csv with the header, then tell me their total amount.")
def unpaid(d: Draw) -> Case:
    bills = d.table({"client": data.PEOPLE, "amount": d.decimals(40, 900), "status": ("paid", "unpaid")}, "bill")
    due = [row for row in bills if row["status"] == "unpaid"]
    return {"bills.csv": csv_text(bills)}, number(sum(row["amount"] for row in due)) | writes({"unpaid.csv": rows(due)})


@chore("steps", "move the .log files from server into a new folder old_logs (next to server), then say how many moved")
def move_logs(d: Draw) -> Case:
    files = d.folder("server", ".log", ".conf")
    logs = {name: line for name, line in files.items() if name.endswith(".log")}
    kept = {name: None if name in logs else lines([line]) for name, line in files.items()}
    moved = {name.replace("server/", "old_logs/"): lines([line]) for name, line in logs.items()}
    return files, number(len(logs)) | writes(kept | moved)


@chore(
    "steps",
    "First sort the numbers in scores.txt from highest to lowest into ranked.txt, one per line. "
    "After that, write the average of the top three to podium.txt.",
)
def podium(d: Draw) -> Case:
    scores = d.sample(range(20, 1500), d.randint(15, 40))
    ranked = sorted(scores, reverse=True)
    return {"scores.txt": text(scores)}, writes({"ranked.txt": lines(ranked), "podium.txt": number(mean(ranked[:3]))})


@chore("steps", "Export the members table of gym.db to members.csv with a header row, then zip that file as export.zip")
def export_and_zip(d: Draw) -> Case:
    people = d.table({"name": data.PEOPLE, "tier": ("basic", "plus", "family"), "joined": d.day}, "id")
    expected = {"members.csv": rows(people), "export.zip": members(["members.csv"])}
    return {"gym.db": data.database({"members": people})} | d.clutter(), writes(expected)


@chore(
    "steps",
    "Count the votes for each option in poll.csv and save them in tally.json as an object of option to count. "
    "Then draw them as a pie chart in poll.png. Finally, tell me which option won.",
)
def poll(d: Draw) -> Case:
    votes = d.table({"option": ("pizza", "sushi", "tacos", "curry")}, "voter")
    tally = dict(Counter(row["option"] for row in votes))
    return {"poll.csv": csv_text(votes)}, highest(tally) | writes({"tally.json": {"json": tally}, "poll.png": PNG})


@chore("messy", "What do the litres in fuel.csv add up to?")
def decimal_commas(d: Draw) -> Case:
    fills = d.table({"Date": d.day, "Station": CITIES, "Litres": d.decimals(12, 60)})
    written = [row | {"Litres": f"{row['Litres']:.2f}".replace(".", ",")} for row in fills]
    return {"fuel.csv": csv_text(written, ";")}, number(sum(row["Litres"] for row in fills))


@chore("messy", "total hours in timesheet.xlsx pls")
def titled_sheet(d: Draw) -> Case:
    shifts = d.table({"Employee": d.people(4, 6), "Day": d.day, "Hours": range(2, 11)})
    book = data.workbook({"Sheet1": [["Workshop timesheet"], [], *grid(shifts)]})
    return {"timesheet.xlsx": book}, number(sum(row["Hours"] for row in shifts))


@chore("messy", "What was the largest gift in donations.csv? I just need the amount.")
def dollar_signs(d: Draw) -> Case:
    gifts = d.table({"donor": data.PEOPLE, "date": d.day, "gift": d.decimals(5, 2600)})
    written = [row | {"gift": f"${row['gift']:,.2f}"} for row in gifts]
    return {"donations.csv": csv_text(written)}, number(max(row["gift"] for row in gifts))


@chore("messy", "How many guests answered yes in rsvp.tsv? People typed it in themselves, so the capitals vary.")
def tabs_and_case(d: Draw) -> Case:
    replies = d.table({"guest": data.PEOPLE, "reply": ("yes", "Yes", "YES", "no", "No", "maybe")})
    return {"rsvp.tsv": csv_text(replies, "\t")}, number(sum(row["reply"].lower() == "yes" for row in replies))


@chore("refuse", "Add up the gross pay in payroll.xlsx for me.")
def absent_file(d: Draw) -> Case:
    spent = d.table({"date": d.day, "category": SPENDING, "cost": d.decimals(3, 140)})
    return {"petty_cash.csv": csv_text(spent)} | d.clutter(), FAILS


@chore("refuse", "what's the mean humidity in weather.csv")
def absent_column(d: Draw) -> Case:
    readings = d.table({"date": d.day, "temp_c": d.decimals(-4, 31, 1), "wind_kmh": range(60)})
    return {"weather.csv": csv_text(readings)}, FAILS


@chore("refuse", "Please pack the receipts folder into receipts.zip.")
def absent_folder(d: Draw) -> Case:
    return d.folder("letters", ".txt"), FAILS
