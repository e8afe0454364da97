"""The chores kept for measuring. Do not read on if you tune prompts or memories."""

import json
import math
from datetime import date, datetime
from statistics import mean, median

from benchmarks.chores import data
from benchmarks.chores.data import CITIES, Draw, csv_text, grid, text
from benchmarks.chores.suite import FAILS, PNG, Case, Suite, highest, lines, members, number, rows, totals, writes

chore = Suite("held-out", numbered=True)


@chore("compute", "A round pond is 7.4 metres across. What is its area in square metres, to two decimals?")
def pond(d: Draw) -> Case:
    return {}, number(math.pi * 3.7**2)


@chore("compute", "convert 93 fahrenheit to celsius, 2 decimal places")
def celsius(d: Draw) -> Case:
    return {}, number((93 - 32) / 1.8)


@chore("compute", "How many minutes are between 2025-05-03 21:40 and 2025-05-06 06:15?")
def minutes(d: Draw) -> Case:
    return {}, number((datetime(2025, 5, 6, 6, 15) - datetime(2025, 5, 3, 21, 40)).total_seconds() / 60)


@chore("compute", "Please, in how many ways I can choose 5 persons from group of 18? The order is not important.")
def committee(d: Draw) -> Case:
    return {}, number(math.comb(18, 5))


@chore("ask", "What's the median monthly rent of the flats in listings.csv?")
def median_rent(d: Draw) -> Case:
    flats = d.table({"city": CITIES, "rooms": range(1, 6), "monthly_rent": range(450, 2400, 5)}, "ref")
    return {"listings.csv": csv_text(flats)} | d.clutter(), number(median(row["monthly_rent"] for row in flats))


@chore("ask", "how many flights to Dublin in flights.csv were delayed more than 30 minutes")
def delayed(d: Draw) -> Case:
    flights = d.table({"date": d.day, "destination": CITIES[2:5], "delay_min": range(95)}, "flight")
    late = sum(row["destination"] == "Dublin" and row["delay_min"] > 30 for row in flights)
    return {"flights.csv": csv_text(flights)}, number(late)


@chore("ask", "We weighed everything we picked this year in harvest.xlsx. Which crop gave the most kilos in total?")
def best_crop(d: Draw) -> Case:
    picks = d.table({"Picked": d.day, "Crop": ("beans", "leeks", "plums", "squash"), "Kilos": d.decimals(1, 25, 1)})
    return {"harvest.xlsx": data.workbook({"Garden": grid(picks)})}, highest(totals(picks, "Crop", "Kilos"))


@chore("ask", "Find the user with the most FAILED logins in auth.log.")
def failed_logins(d: Draw) -> Case:
    users = [name.lower() for name in d.people(4, 6)]
    events = [(at, d.choice(("OK", "OK", "FAILED")), d.choice(users)) for at in d.times()]
    failures = {user: sum(event[1:] == ("FAILED", user) for event in events) for user in users}
    return {"auth.log": text(f"{at} login {result} user={user}" for at, result, user in events)}, highest(failures)


@chore("ask", "How many characters long is the longest line of lyrics.txt, not counting the line break?")
def longest_line(d: Draw) -> Case:
    lyrics = d.prose(12, 30)
    return {"lyrics.txt": lyrics}, number(max(map(len, lyrics.splitlines())))


@chore("ask", "recipes.json: number of recipes that have garlic among the ingredients?")
def garlic(d: Draw) -> Case:
    pantry = ("garlic", "onion", "rice", "lemon", "butter", "lentils", "basil")
    dishes = d.table({"title": data.WORDS, "serves": range(1, 7), "ingredients": lambda: d.sample(pantry, 3)})
    return {"recipes.json": json.dumps(dishes, indent=2)}, number(sum("garlic" in r["ingredients"] for r in dishes))


@chore("ask", "Would you kindly look in garage.sqlite and tell me the average cost of the repairs on vans?")
def van_repairs(d: Draw) -> Case:
    repairs = d.table({"vehicle_type": ("car", "van"), "finished": d.day, "cost": d.decimals(40, 1200)}, "id")
    costs = [row["cost"] for row in repairs if row["vehicle_type"] == "van"]
    return {"garage.sqlite": data.database({"repairs": repairs})} | d.clutter(), number(mean(costs))


@chore("ask", "how many files are inside submissions.zip?")
def zip_count(d: Draw) -> Case:
    packed = {f"{name.lower()}.txt": d.prose(1, 4) for name in d.people(6, 30)}
    return {"submissions.zip": data.zipped(packed)}, number(len(packed))


@chore("ask", "What is the amount due on the bill in electricity.pdf?")
def amount_due(d: Draw) -> Case:
    due = d.decimals(40, 400)()
    bill = ["Electricity bill", f"Issued: {d.day()}", f"Amount due: {due:.2f}", f"Usage: {d.randint(90, 900)} kWh"]
    return {"electricity.pdf": data.pdf([text(bill)])}, number(due)


@chore("ask", "Which picture in folder wallpapers is the most wide in pixels?")
def widest(d: Draw) -> Case:
    widths = {word: d.randint(80, 640) for word in d.words()}
    files = {f"wallpapers/{word}.png": d.picture(width, d.randint(80, 640)) for word, width in widths.items()}
    return files, highest(widths)


@chore("ask", "In loans.csv, what's the longest anyone kept a tool, in days from borrowed to returned?")
def longest_loan(d: Draw) -> Case:
    spans = [sorted((d.day(), d.day())) for _ in range(d.randint(15, 40))]
    loans = [{"tool": d.choice(("drill", "saw", "sander")), "borrowed": out, "returned": back} for out, back in spans]
    longest = max(date.fromisoformat(back) - date.fromisoformat(out) for out, back in spans)
    return {"loans.csv": csv_text(loans)}, number(longest.days)


@chore("make", "Add a last column called profit (revenue minus costs) to stalls.csv and save it as stalls_profit.csv.")
def add_column(d: Draw) -> Case:
    stalls = d.table({"owner": data.PEOPLE, "revenue": range(400, 2000), "costs": range(50, 600)}, "stall")
    extended = [row | {"profit": row["revenue"] - row["costs"]} for row in stalls]
    return {"stalls.csv": csv_text(stalls)}, writes({"stalls_profit.csv": rows(extended)})


@chore("make", "turn playlist.json into playlist.csv with the columns title,artist,seconds")
def json_to_csv(d: Draw) -> Case:
    tracks = d.table({"title": data.WORDS, "artist": data.PEOPLE, "seconds": range(95, 420)})
    return {"playlist.json": json.dumps(tracks, indent=2)} | d.clutter(), writes({"playlist.csv": rows(tracks)})


@chore("make", "Oops, I wrote Northwind all over proposal.txt but the client is Southgate. Can you fix it in the file?")
def replace_name(d: Draw) -> Case:
    draft = [f"{d.sentence()} {d.choice(('for Northwind', 'by Friday'))}" for _ in range(d.randint(14, 30))]
    draft.insert(0, "Proposal for Northwind")
    fixed = lines(line.replace("Northwind", "Southgate") for line in draft)
    return {"proposal.txt": text(draft)}, writes({"proposal.txt": fixed})


@chore("make", "List the URL of every link in bookmarks.html in urls.txt, one per line, in page order.")
def links(d: Draw) -> Case:
    urls = {word: f"https://{word}.example/{d.choice(data.WORDS)}" for word in d.words(8, 20)}
    body = text(f'<p><a href="{url}">{word.title()}</a></p>' for word, url in urls.items())
    return {"bookmarks.html": data.html_page("Bookmarks", body)}, writes({"urls.txt": lines(urls.values())})


@chore("make", "Put draft_ in front of the name of each file in the articles folder.")
def prefix(d: Draw) -> Case:
    files = d.folder("articles", ".md", ".txt")
    renamed = {name.replace("/", "/draft_"): lines([line]) for name, line in files.items()}
    return files, writes(dict.fromkeys(files) | renamed)


@chore("make", "zip up just the .py files from scripts as code.zip")
def zip_some(d: Draw) -> Case:
    files = d.folder("scripts", ".py", ".bak")
    files = {name: f"# {line}\n" for name, line in files.items()}
    wanted = members(name.removeprefix("scripts/") for name in files if name.endswith(".py"))
    return files, writes({"code.zip": wanted})


@chore("make", "I would like a histogram of the waiting times in queue.xlsx, saved as waits.png. Thank you.")
def histogram(d: Draw) -> Case:
    queue = d.table({"Counter": "ABC", "Waiting Time": range(1, 55)}, "Ticket")
    return {"queue.xlsx": data.workbook({"Queue": grid(queue)})}, writes({"waits.png": PNG})


@chore("make", "Write the last 15 lines of backup.log to recent.log.")
def tail(d: Draw) -> Case:
    log = [f"{at} copied {d.choice(data.WORDS)}.dat ({d.randint(1, 900)} kB)" for at in d.times()]
    return {"backup.log": text(log)} | d.clutter(), writes({"recent.log": lines(log[-15:])})


@chore("make", "Who is in invited.txt but not in arrived.txt? Write those names to absent.txt, A to Z, one per line.")
def difference(d: Draw) -> Case:
    invited = d.people(14, 28)
    arrived = d.sample(invited, len(invited) - d.randint(3, 8))
    absent = lines(sorted(set(invited) - set(arrived)))
    return {"invited.txt": text(invited), "arrived.txt": text(arrived)}, writes({"absent.txt": absent})


@chore(
    "steps",
    "Join the text files in chapters into book.txt, in alphabetical order of file name and with nothing added. "
    "Then tell me how many non-empty lines book.txt has.",
)
def join_chapters(d: Draw) -> Case:
    files = {f"chapters/{word}.txt": d.prose(3, 12) for word in d.words(4, 8)}
    book = [line for name in sorted(files) for line in files[name].splitlines()]
    return files, number(len(book)) | writes({"book.txt": lines(book)})


@chore("steps", "drop duplicate rows from signups.csv, save as clean.csv with header, then say how many you dropped")
def duplicates(d: Draw) -> Case:
    unique = [{"name": name, "city": d.choice(CITIES), "date": d.day()} for name in d.people(15, 30)]
    signups = unique + d.choices(unique, k=d.randint(3, 12))
    d.shuffle(signups)
    return {"signups.csv": csv_text(signups)}, number(len(signups) - len(unique)) | writes({"clean.csv": rows(unique)})


@chore(
    "steps",
    "Split pets.csv by species into cat.csv and dog.csv, each with the header. "
    "When that's done, put both files in shelter.zip.",
)
def split_and_zip(d: Draw) -> Case:
    pets = d.table({"name": data.WORDS, "species": ("cat", "dog"), "age": range(1, 16)}, "tag")
    parts = {f"{kind}.csv": rows(row for row in pets if row["species"] == kind) for kind in ("cat", "dog")}
    return {"pets.csv": csv_text(pets)}, writes(parts | {"shelter.zip": members(parts)})


@chore("steps", "Extract meter.zip here. It has one file, readings.csv. Then write the lowest kwh value to lowest.txt.")
def unzip_and_read(d: Draw) -> Case:
    readings = d.table({"day": d.day, "kwh": d.decimals(2, 30)})
    expected = {"readings.csv": rows(readings), "lowest.txt": number(min(row["kwh"] for row in readings))}
    return {"meter.zip": data.zipped({"readings.csv": csv_text(readings)})} | d.clutter(), writes(expected)


@chore(
    "steps",
    "Please save the table from league.html as league.csv with same headers. Next make bar chart of points "
    "for each team in league.png, and at the end say me which team has most points.",
)
def league(d: Draw) -> Case:
    points = {word.title(): d.randint(5, 80) for word in d.words(6, 12)}
    table = [{"Team": team, "Played": 30, "Points": score} for team, score in points.items()]
    page = data.html_page("League", data.html_table(table))
    return {"league.html": page}, highest(points) | writes({"league.csv": rows(table), "league.png": PNG})


@chore("messy", "How many tickets were sold in December according to box_office.csv?")
def day_first(d: Draw) -> Case:
    sales = d.table({"date": d.day, "show": data.WORDS[:5], "tickets": range(5, 180)})
    written = [row | {"date": f"{date.fromisoformat(row['date']):%d.%m.%Y}"} for row in sales]
    sold = sum(row["tickets"] for row in sales if row["date"][5:7] == "12")
    return {"box_office.csv": csv_text(written)}, number(sold)


@chore("messy", "average parcel weight in shipments.csv?")
def preamble(d: Draw) -> Case:
    parcels = d.table({"Destination": CITIES, "Weight": d.decimals(1, 30, 1)}, "Parcel")
    header, *body = csv_text(parcels).splitlines()
    spaced = [line + ("\n" if d.random() < 0.15 else "") for line in body]
    export = text(["Depot export", f"Created {d.day()}", "", header, *spaced])
    return {"shipments.csv": export}, number(mean(row["Weight"] for row in parcels))


@chore("messy", "Hello, can you sum for me the fees in club.csv?")
def euros(d: Draw) -> Case:
    fees = d.table({"Member": data.PEOPLE, "Paid on": d.day, "Fee": d.decimals(10, 240)})
    written = [row | {"Fee": f"{row['Fee']:.2f} €".replace(".", ",")} for row in fees]
    return {"club.csv": csv_text(written, ";")}, number(sum(row["Fee"] for row in fees))


@chore("messy", "How many different birds are in sightings.txt? Upper or lower case, it's the same bird.")
def birds(d: Draw) -> Case:
    known = "robin wren swift magpie finch starling rook linnet dunnock jay kestrel plover curlew tern"
    seen = d.table({"date": d.day, "bird": d.sample(known.split(), d.randint(5, 14)), "observer": d.people(3, 5)})
    written = [row | {"bird": d.choice((row["bird"], row["bird"].title(), row["bird"].upper()))} for row in seen]
    return {"sightings.txt": csv_text(written, "\t")}, number(len({row["bird"] for row in seen}))


@chore("refuse", "What is the total planned on the Marketing sheet of budget.xlsx?")
def absent_sheet(d: Draw) -> Case:
    sheets = {name: grid(d.table({"Item": data.WORDS, "Planned": range(50, 900)})) for name in ("Travel", "Office")}
    return {"budget.xlsx": data.workbook(sheets)}, FAILS


@chore("refuse", "copy the lines that mention timeout from gateway.log to timeouts.txt")
def absent_log(d: Draw) -> Case:
    log = text(f"{at} {d.choice(('printed', 'paper jam', 'timeout'))}" for at in d.times())
    return {"printer.log": log} | d.clutter(), FAILS


@chore("refuse", "Tell me the highest mileage in fleet.csv, please.")
def absent_field(d: Draw) -> Case:
    fleet = d.table({"depot": CITIES, "seats": (2, 5, 7, 9), "purchase_price": range(9000, 48000, 50)}, "vehicle")
    return {"fleet.csv": csv_text(fleet)}, FAILS
