"""Held out: not to be read while tuning."""

from benchmarks.chores.suite import number, one_of
from benchmarks.jobs.held_out.locales import PORTUGUESE
from benchmarks.jobs.office import UK, US, Office, documents, word
from benchmarks.jobs.suite import Case, Jobs, table

job = Jobs()


@job("document", "Who's meant to be getting the playground gate fixed, as things stand? Just the name.")
def parish_council(d: Office) -> Case:
    first, second, chair, other = people = [name.split()[1] for name in d.names(4)]
    texts = {
        "Minutes/2025-05 minutes.docx": (
            f"Minutes, 13 May 2025\nCllr {chair} took the chair.\n# Playground\n"
            f"The gate no longer shuts. Cllr {first} will arrange the repair.\n# Bus shelter\n"
            f"Cllr {other} will ask for quotes."
        ),
        "Minutes/2025-07 minutes.docx": (
            f"Minutes, 8 July 2025\nCllr {chair} took the chair.\n# Matters arising\n"
            f"Cllr {first} is away until the autumn, so Cllr {second} takes over the repair of the playground gate.\n"
            f"# Finance\nCllr {other} presented the accounts."
        ),
    }
    return documents(texts), one_of(second, people), one_of(first, people)


@job("document", "What are we paying per pallet per week for storage these days?", US)
def importer(d: Office) -> Case:
    first, handling = round(d.uniform(3, 5), 2), round(d.uniform(7, 9), 2)
    later = round(first + d.uniform(0.2, 1.2), 2)
    texts = {
        "Contracts/Warehousing agreement.pdf": (
            "Warehousing agreement, January 9, 2023\n1. The term is 60 months.\n"
            f"2. Storage costs ${first:.2f} per pallet per week.\n"
            f"3. Handling costs ${handling:.2f} per pallet, in or out.\f"
            "4. Either party may end this agreement on 90 days of notice."
        ),
        "Contracts/Warehousing amendment 1.pdf": (
            "Amendment to the warehousing agreement\nFrom March 1, 2024, the weekly storage rate in clause 2\n"
            f"is ${later:.2f} per pallet. All other terms stand.\nSigned by both parties."
        ),
    }
    return documents(texts), number(later), number(first)


@job("document", "Quanto custa hospedar um cão de porte grande por 4 diárias na alta temporada?", PORTUGUESE)
def canil(d: Office) -> Case:
    prices = {
        size: (low := d.randint(50, 70) + 20 * at, low + d.randint(15, 40))
        for at, size in enumerate(("Pequeno", "Médio", "Grande"))
    }
    grid = [
        ["Porte", "Baixa temporada", "Alta temporada"],
        *([size, *(f"R$ {price},00" for price in both)] for size, both in prices.items()),
    ]
    files = {
        "Clientes/Tabela de preços.docx": word(
            "Hotel para cães Pata Feliz",
            "Valores por diária, com ração incluída.",
            grid,
            "O banho é opcional e custa R$ 45,00.",
        )
    }
    return files, number(4 * prices["Grande"][1]), number(4 * prices["Grande"][0])


@job(
    "invoices",
    "The hauliers' bills are all in one folder. I need haulage.xlsx with a row for each bill: ticket, "
    "tonnes, charge. It's the weight of the load I'm after.",
)
def quarry(d: Office) -> Case:
    bills = d.rows(d.serials("WB"), d.decimals(11, 14), d.decimals(8, 26), d.decimals(180, 1400), count=6)
    texts = {
        f"Hauliers/bill {ticket}.pdf": (
            f"Ridgeway Haulage\nBill for weighbridge ticket {ticket}\nGross weight {tare + load:.2f} t\n"
            f"Empty lorry {tare:.2f} t\nNet load {load:.2f} t\nCharge: £{UK.show(charge)}"
        )
        for ticket, tare, load, charge in bills
    }
    texts[f"Hauliers/bill {bills[2][0]} (1).pdf"] = texts[f"Hauliers/bill {bills[2][0]}.pdf"]
    rows, header = [(ticket, load, charge) for ticket, _, load, charge in bills], ("ticket", "tonnes", "charge")
    return documents(texts), table("haulage.xlsx", header, rows), table("haulage.xlsx", header, [*rows, rows[2]])


@job(
    "invoices",
    "From the invoices our freelancers sent, make words.csv so I can see how many words each one translated "
    "altogether. Columns: translator, words.",
)
def translation_agency(d: Office) -> Case:
    files, ref, everything, first_lines = {}, d.serials("No. "), {}, {}
    for place, name in enumerate(d.names(3) * 2, start=1):
        items = d.rows(("Manual", "Website", "Brochure"), range(400, 9000, 10), count=d.randint(1, 3))
        grid = [["Text", "Words", "Fee"], *([text, f"{words:,}", f"£{words / 10:.2f}"] for text, words in items)]
        due = f"Please pay £{sum(words for _, words in items) / 10:.2f} within 30 days."
        files[f"Freelancers/invoice {place}.docx"] = word(f"Invoice {ref()}", f"Translator: {name}", grid, due)
        everything[name] = everything.get(name, 0) + sum(words for _, words in items)
        first_lines[name] = items[0][1]
    return files, *(table("words.csv", ("translator", "words"), found.items()) for found in (everything, first_lines))
