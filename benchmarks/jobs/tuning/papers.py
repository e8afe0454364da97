"""Questions on Word files and PDFs, and folders of invoices."""

from benchmarks.chores.suite import highest, number
from benchmarks.jobs.office import UK, Office, documents, word
from benchmarks.jobs.suite import Case, Jobs, table
from benchmarks.jobs.tuning.locales import FRENCH, GERMAN

job = Jobs()


@job("document", "How many days' holiday does a full-timer get once they've been with us more than five years?")
def handbook(d: Office) -> Case:
    def edition(year: int, first: int, later: int) -> dict[str, str]:
        return word(
            f"Staff handbook, {year} edition",
            "This edition replaces all earlier ones.",
            "# Hours",
            "The full-time week is 37 hours. Probation lasts 90 days.",
            "# Annual leave",
            f"Full-time staff start on {first} days a year. After five years of service this rises to {later} days.",
            "Up to 3 days may be carried over. Part-time staff get a share in line with their hours.",
            "# Sickness",
            "A doctor's note is needed after 7 days.",
        )

    first, later = d.randint(21, 25), d.randint(27, 34)
    files = {
        "HR/Staff handbook.docx": edition(2025, first, later),
        "HR/archive/Staff handbook FINAL.docx": edition(2021, 20, later - 1),
    }
    return files, number(later), number(later - 1)


@job("document", "On a eu un dégât des eaux à la boutique. C'est combien, la franchise ?", FRENCH)
def assurance(d: Office) -> Case:
    fire, water, theft, car = d.sample(range(150, 950, 10), 4)
    shop = f"""Assurance multirisque de la boutique
Conditions particulières
Cotisation annuelle : {d.randint(1100, 1900)} euros
\fArticle 4 - Incendie
Garantie jusqu'à 200 000 euros, avec une franchise de {fire} euros.
Article 5 - Dégâts des eaux
Les fuites et infiltrations sont garanties jusqu'à 45 000 euros.
Une franchise de {water} euros reste à la charge de l'assuré.
Article 6 - Vol
La franchise est de {theft} euros par sinistre."""
    texts = {
        "Assurances/contrat 88412.pdf": shop,
        "Assurances/contrat 90377.pdf": f"Assurance de la camionnette\nFranchise : {car} euros",
    }
    return documents(texts), number(water), number(fire)


@job("document", "Which firm's quote for the marquee works out cheapest with everything included? Just the name.")
def wedding_planner(d: Office) -> Case:
    quotes = {
        firm: (d.randrange(1800, 2300, 10), d.randrange(0, 600, 150))
        for firm in ("Canvasback", "Highpole", "Fairweather")
    }
    texts = {
        f"Quotes/quote {d.randint(100, 999)}{firm[0]}.pdf": (
            f"{firm} Ltd\nQuotation\nMarquee hire for the weekend: £{hire:,}\n"
        )
        + (f"Delivery and putting up cost a further £{extra}." if extra else "Delivery and putting up are included.")
        + "\nAll prices include VAT. Valid for 30 days."
        for firm, (hire, extra) in quotes.items()
    }
    right = highest({firm: -sum(parts) for firm, parts in quotes.items()})
    return documents(texts), right, highest({firm: -hire for firm, (hire, _) in quotes.items()})


@job(
    "invoices",
    "Can you go through the supplier invoices and give me invoices.csv: number, supplier, total. I mean the "
    "total we have to pay.",
)
def restaurant(d: Office) -> Case:
    bills = d.rows(
        d.serials("A"), ("Harbour Fish", "Greenacre Veg", "Crisp Linen"), range(60, 1500), d.dates(), count=7
    )
    texts = {"Supplier invoices/Christmas opening hours.pdf": "Harbour Fish\nWe are closed from 24 to 28 December."}
    for place, (ref, firm, net, day) in enumerate(bills, start=1):
        label, due = ("Invoice no.", "Total due") if firm == "Harbour Fish" else ("Invoice number:", "Amount payable")
        sums = f"Subtotal £{UK.show(net * 1.0)}\nVAT at 20% £{UK.show(net * 0.2)}\n{due} £{UK.show(net * 1.2)}"
        texts[f"Supplier invoices/scan{place:04}.pdf"] = (
            f"{firm}\n{label} {ref}\nDate: {UK.show(day)}\nTo: The Copper Pot\n{sums}"
        )
    header = ("number", "supplier", "total")
    right, careless = (
        table("invoices.csv", header, [(ref, firm, round(net * rate, 2)) for ref, firm, net, _ in bills])
        for rate in (1.2, 1)
    )
    return documents(texts), right, careless


@job("invoices", "Was haben uns die Lieferanten insgesamt brutto berechnet? Gutschriften bitte abziehen.", GERMAN)
def malerbetrieb(d: Office) -> Case:
    bills = d.rows(d.serials("R"), ("Farben Brückner", "Gerüstbau Öztürk"), range(200, 2400), d.dates(), count=7)
    texts, gross = {}, []
    for place, (ref, firm, net, day) in enumerate(bills):
        kind, net = ("Gutschrift", net // 5) if place in (2, 5) else ("Rechnung", net)
        gross.append(net * (1.19 if kind == "Rechnung" else -1.19))
        amounts = (
            f"{name} {GERMAN.show(net * share)} €"
            for name, share in (("Netto", 1.0), ("MwSt. 19 %", 0.19), ("Gesamtbetrag", 1.19))
        )
        texts[f"Eingangsrechnungen/{ref}.pdf"] = "\n".join([firm, f"{kind} Nr. {ref} vom {GERMAN.show(day)}", *amounts])
    return documents(texts), number(sum(gross)), number(sum(map(abs, gross)))
