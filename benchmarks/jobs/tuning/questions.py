"""Questions on one table, on several, and on dates and times."""

from datetime import date, datetime, time, timedelta
from statistics import mean

from benchmarks.chores.data import workbook
from benchmarks.chores.suite import highest, number
from benchmarks.jobs.office import UK, US, Office
from benchmarks.jobs.suite import Case, Jobs, listing, sums, table
from benchmarks.jobs.tuning.locales import FRENCH, GERMAN, ITALIAN, SPANISH

job = Jobs()


@job("table", "What did we really take on bouquets in May, once the refunds are taken off?")
def florist(d: Office) -> Case:
    goods, kinds = ("Bouquet", "Bouquet", "Wreath", "Pot plant"), ("Sale", "Sale", "Sale", "Refund")
    rows = d.rows(d.dates("2025-04-01", "2025-06-30"), goods, kinds, d.decimals(12, 95))
    top = [["Petal & Stem - till export"], ["April to June 2025"], [], ["Date", "Item", "Type", "Amount"]]
    may = sums((kind, paid) for day, item, kind, paid in rows if day.month == 5 and item == "Bouquet")
    files = {"Shop/till export Q2.csv": UK.csv(top + rows)}
    return files, number(may.get("Sale", 0) - may.get("Refund", 0)), number(sum(may.values()))


@job("table", "How much has Timberline cost us in 2025? They paid some back, so knock that off.")
def joiner(d: Office) -> Case:
    payees = ("TIMBERLINE LTD", "Timberline Ltd Leeds", "FIXINGS DIRECT", "CITY FUELS", "VAN LEASE CO")
    moves = d.rows(d.dates(), payees, d.decimals(40, 1900), (1, 1, 1, 1, -1))
    rows, balance = [], 90_000.0
    for day, payee, amount, sign in moves:
        balance -= sign * amount
        rows.append([day, payee, *((amount, None) if sign > 0 else (None, amount)), balance])
    top = [["Account", "Joinery current account"], [], ["Date", "Description", "Debit", "Credit", "Balance"]]
    files = {
        "Bank/statement 2025.csv": UK.csv(top + rows),
        "Bank/old/statement 2025 partial.csv": UK.csv(top + rows[:20]),
    }
    paid = sums((sign, amount) for _, payee, amount, sign in moves if payee in payees[:2])
    return files, number(paid[1] - paid.get(-1, 0)), number(paid[1])


@job("table", "which of our dentists gets stood up by patients most often")
def dentist(d: Office) -> Case:
    outcomes = ("Attended", "Attended", "Attended", "No show", "No show", "Rescheduled")
    visits = d.rows(d.dates(), ("Dr Okoro", "Dr Lindt", "Dr Shah", "Dr Byrne"), d.names(25), outcomes, count=180)
    rows = [[*visit[:3], d.retyped(visit[3])] for visit in visits]
    # The same number of visits each, so that a count and a rate name the same dentist.
    for place, row in enumerate(rows):
        row[1] = ("Dr Okoro", "Dr Lindt", "Dr Shah", "Dr Byrne")[place % 4]
    files = {"Reception/appointments.xlsx": workbook({"Diary": [["Date", "Dentist", "Patient", "Outcome"], *rows]})}
    missed = sums((row[1][3:], row[3].strip().lower() == "no show") for row in rows)
    return files, highest(missed), highest(sums((row[1][3:], row[3] == "No show") for row in rows))


@job(
    "table", "Wie viel ist im März unterm Strich in der Kasse hängen geblieben, also Einnahmen minus Ausgaben?", GERMAN
)
def baeckerei(d: Office) -> Case:
    days = d.dates("2025-02-01", "2025-04-30")
    rows = d.rows(days, ("Ladenverkauf", "Marktstand"), d.decimals(400, 1800), (None,))
    rows += d.rows(days, ("Mehl", "Butter und Eier", "Tüten"), (None,), d.decimals(30, 600), count=40)
    rows.sort(key=lambda row: row[0])
    total = ["Summe", None, *(sum(row[at] or 0 for row in rows) for at in (2, 3))]
    top = [["Kassenbuch Bäckerei Sonnenlaib"], [], ["Datum", "Buchungstext", "Einnahme", "Ausgabe"]]
    came, went = (sum(row[at] or 0 for row in rows if row[0].month == 3) for at in (2, 3))
    return {"Buchhaltung/Kassenbuch 2025.csv": GERMAN.csv([*top, *rows, total])}, number(came - went), number(came)


@job("table", "How many PT sessions did Keira give over the whole quarter?")
def gym(d: Office) -> Case:
    months = {
        name: d.rows(d.names(20), ("Keira", "Tom", "Adil"), range(1, 9), count=25) for name in ("Jan", "Feb", "Mar")
    }
    book = {
        name: [
            [f"Personal training, {name} 2025"],
            ["Member", "Trainer", "Sessions"],
            *rows,
            ["Total", None, sum(row[2] for row in rows)],
        ]
        for name, rows in months.items()
    }
    hers = [sum(count for _, trainer, count in rows if trainer == "Keira") for rows in months.values()]
    return {"PT log Q1.xlsx": workbook(book)}, number(sum(hers)), number(hers[0])


@job("table", "Quelle appellation nous a rapporté le plus d'argent à la cave ?", FRENCH)
def caviste(d: Office) -> Case:
    prices = {name: round(d.uniform(8, 34), 2) for name in ("Chinon", "Sancerre", "Morgon", "Cahors", "Bandol")}
    rows = [[*row, prices[row[1]]] for row in d.rows(d.dates(), list(prices), (1, 2, 3, 6, 12))]
    files = {"Cave/ventes 2025.csv": FRENCH.csv([["Date", "Appellation", "Bouteilles", "Prix unitaire (€)"], *rows])}
    earned = sums((name, count * price) for _, name, count, price in rows)
    return files, highest(earned), highest(sums((row[1], row[2]) for row in rows))


@job(
    "table",
    "The trustees want to know how many different people actually gave to the winter appeal. Failed payments "
    "don't count.",
)
def charity(d: Office) -> Case:
    emails = [name.replace(" ", ".") + "@example.org" for name in d.names(30)]
    gifts = d.rows(
        d.dates(), emails, ("Winter appeal", "Roof fund"), (5.0, 10.0, 25.0, 50.0), ("Paid", "Paid", "Failed")
    )
    rows = [[day, d.retyped(email), *rest] for day, email, *rest in gifts]
    files = {"Fundraising/donations_export.csv": UK.csv([["Date", "Donor email", "Campaign", "Gift", "Status"], *rows])}
    right, typed = ({row[1] for row in some if row[2::2] == ["Winter appeal", "Paid"]} for some in (gifts, rows))
    return files, number(len(right)), number(len(typed))


@job("table", "Across everything we bought, what has a pound of coffee beans cost us? To the cent.", US)
def cafe(d: Office) -> Case:
    bought = d.rows(
        d.dates(), ("Coffee beans", "Coffee beans", "Loose tea", "Cocoa"), (5, 10, 25, 80), d.decimals(7, 16)
    )
    rows = [[day, item, pounds, f"${pounds * price:,.2f}"] for day, item, pounds, price in bought]
    beans = [(pounds, price) for _, item, pounds, price in bought if item == "Coffee beans"]
    right = sum(pounds * price for pounds, price in beans) / sum(pounds for pounds, _ in beans)
    files = {"Purchasing/dry goods.csv": US.csv([["Delivered", "Product", "Weight (lb)", "Line total"], *rows])}
    return files, number(right), number(mean(price for _, price in beans))


@job("join", "What are the parts we fitted to the vans worth at our current prices?")
def garage(d: Office) -> Case:
    code = d.serials("P")
    parts = [
        [code(), name, round(d.uniform(6, 140), 2)] for name in ("Brake pads", "Oil filter", "Wiper", "Battery", "Bulb")
    ]
    old = [[part, name, round(price * 0.9, 2)] for part, name, price in parts]
    used = d.rows(d.serials("J"), ("Van", "Car", "Motorbike"), [part[0] for part in parts], range(1, 5))
    files = {
        "Parts/price list 2025.xlsx": workbook(
            {"Prices": [["Prices from 1 January 2025"], [], ["Part no", "Part", "Price"], *parts]}
        ),
        "Parts/superseded/price list 2024.xlsx": workbook({"Prices": [["Part no", "Part", "Price"], *old]}),
        "Workshop/parts fitted.csv": UK.csv([["Job", "Vehicle", "Part no", "Qty"], *used]),
    }
    vans = sums((part, count) for _, vehicle, part, count in used if vehicle == "Van")
    right, careless = (sum(vans.get(part, 0) * price for part, _, price in prices) for prices in (parts, old))
    return files, number(right), number(careless)


@job(
    "join",
    "Who among the current pupils still hasn't handed in a consent form? Just their names in missing.txt "
    "please, a line each.",
)
def music_school(d: Office) -> Case:
    ref = d.serials("S")
    pupils = [
        [ref(), name, d.choice(("Piano", "Cello")), d.choice(("Current",) * 4 + ("Left",))] for name in d.names(28)
    ]
    forms = [[pupil[0], d.dates("2025-09-01", "2025-09-30")()] for pupil in d.sample(pupils, 19)]
    files = {
        "Pupils/register.xlsx": workbook({"Register": [["Pupil ID", "Name", "Instrument", "Status"], *pupils]}),
        "Concert/consent forms received.csv": UK.csv([["Pupil", "Received on"], *forms]),
    }
    without = [pupil for pupil in pupils if pupil[0] not in dict(forms)]
    current = [pupil[1] for pupil in without if pupil[3] == "Current"]
    return files, listing("missing.txt", current), listing("missing.txt", (pupil[1] for pupil in without))


@job("join", "¿Cuánto hemos vendido a clientes de Málaga? Los pedidos anulados no cuentan.", SPANISH)
def almazara(d: Office) -> Case:
    ref = d.serials("C")
    clients = [[ref(), name, ("Málaga", "Jaén", "Córdoba")[at % 3]] for at, name in enumerate(d.names(15))]
    states = ("Servido", "Servido", "Servido", "Anulado")
    orders = d.rows(d.dates(), [client[0] for client in clients], d.decimals(80, 2600), states)
    files = {
        "Ventas/pedidos aceite.csv": SPANISH.csv([["Fecha", "Cód. cliente", "Importe", "Estado"], *orders]),
        "Maestros/clientes.xlsx": workbook({"Clientes": [["Código", "Nombre", "Provincia"], *clients]}),
    }
    local = {client[0] for client in clients if client[2] == "Málaga"}
    sold = sums((state, amount) for _, client, amount, state in orders if client in local)
    return files, number(sold["Servido"]), number(sum(sold.values()))


@job(
    "join",
    "Some tenants are behind with June's rent. I'd like arrears.csv with tenant and owed, only for those who "
    "owe something.",
)
def landlord(d: Office) -> Case:
    flats = [[f"Flat {at}", name, d.randrange(600, 1300, 50)] for at, name in enumerate(d.names(14), start=1)]
    days = d.dates("2025-06-01", "2025-06-28")
    plans = ((1,), (1,), (0.5, 0.5), (0.5,), ())
    paid = sorted([days(), flat, rent * share] for flat, _, rent in flats for share in d.choice(plans))
    book = {
        "Tenancies": [["Unit", "Tenant", "Monthly rent"], *flats, ["Total", None, sum(flat[2] for flat in flats)]],
        "June receipts": [["Date", "Unit", "Received"], *paid],
    }
    got = sums(row[1:] for row in paid)
    owing = [(flat, name, rent - got.get(flat, 0)) for flat, name, rent in flats if got.get(flat, 0) < rent]
    right, careless = [row[1:] for row in owing], [row[1:] for row in owing if row[0] in got]
    header = ("tenant", "owed")
    return (
        {"Lettings/Mill Court.xlsx": workbook(book)},
        table("arrears.csv", header, right),
        table("arrears.csv", header, careless),
    )


@job("dates", "How many hours do I have to pay Odile for? Breaks are unpaid.")
def care_home(d: Office) -> Case:
    rows, hours = [], []
    for day in range(1, 31):
        for carer in d.sample(("Odile", "Grace", "Marek", "Sunil"), 2):
            start, length, pause = (
                datetime(2025, 9, day, d.choice((7, 14, 21))),
                d.randrange(28, 42) / 4,
                d.choice((0, 30, 45)),
            )
            end = start + timedelta(hours=length)
            rows.append([start.date(), carer, f"{start:%H:%M}", f"{end:%H:%M}", pause])
            hours += [(length - pause / 60, end.day != day)] * (carer == "Odile")
    files = {"Rota/September timesheet.csv": UK.csv([["Date", "Carer", "In", "Out", "Break (min)"], *rows])}
    return (
        files,
        number(sum(paid for paid, _ in hours)),
        number(sum(paid - 24 * overnight for paid, overnight in hours)),
    )


@job("dates", "Total nights booked by guests arriving in August? Ignore anyone who cancelled.")
def guest_house(d: Office) -> Case:
    stays = d.rows(d.dates("2025-07-01", "2025-09-30"), range(1, 9), d.names(30), ("Confirmed",) * 4 + ("Cancelled",))
    rows = [[guest, day, day + timedelta(nights), state] for day, nights, guest, state in stays]
    files = {
        "Bookings summer.xlsx": workbook(
            {"Bookings": [["Heron House"], [], ["Guest", "Arrival", "Departure", "Status"], *rows]}
        )
    }
    nights = [nights for day, nights, _, state in stays if day.month == 8 and state == "Confirmed"]
    return files, number(sum(nights)), number(sum(nights) + len(nights))


@job("dates", "Al 15 ottobre 2025, a quanto ammontano le fatture già scadute e non ancora incassate?", ITALIAN)
def tipografia(d: Office) -> Case:
    bills = d.rows(d.dates("2025-06-01", "2025-10-10"), (30, 60, 90), d.decimals(150, 4200), ("sì", "no"))
    today, ref = date(2025, 10, 15), d.serials("FT")
    bills = [bill for bill in bills if bill[0] + timedelta(bill[1]) != today]
    rows = [[ref(), *bill] for bill in bills]
    files = {
        "Amministrazione/fatture emesse.csv": ITALIAN.csv(
            [["Numero", "Data fattura", "Termini (giorni)", "Importo", "Incassata"], *rows]
        )
    }
    unpaid = sums((day + timedelta(terms) < today, amount) for day, terms, amount, paid in bills if paid == "no")
    return files, number(unpaid.get(True, 0)), number(sum(unpaid.values()))


@job("dates", "On average, how many hours does it take us to close an urgent ticket? Two decimals is fine.", US)
def help_desk(d: Office) -> Case:
    tickets = d.rows(d.dates(), ("Urgent", "Normal", "Low"), range(20, 5000), (True, True, True, False))
    rows, ref = [], d.serials("T")
    for day, priority, minutes, closed in tickets:
        opened = datetime.combine(day, time(d.randint(7, 18), d.randrange(60)))
        stamps = [f"{moment:%m/%d/%Y %I:%M %p}" for moment in (opened, opened + timedelta(minutes=minutes))]
        rows.append([ref(), priority, stamps[0], stamps[1] if closed else None])
    urgent = [minutes / 60 * closed for _, priority, minutes, closed in tickets if priority == "Urgent"]
    files = {"exports/tickets (3).csv": US.csv([["Ticket", "Priority", "Opened", "Closed"], *rows])}
    return files, number(mean(filter(None, urgent))), number(mean(urgent))
