"""Which rows of a file are a table's records."""

import random
import sys

import pytest

from babyagi_loop.files.survey import describe
from babyagi_loop.files.tables.layout import Reason
from babyagi_loop.files.tables.reading import TableError, locate, read_table

BANK = "day,payee,amount\n2026-05-13,Baker,12.00\n2026-05-14,Tram,8.00\n2026-05-15,Cinema,20.00\n"
RUNNING = "2026-05-13,Baker,-12.00,88.00\n2026-05-14,Tram,-8.00,80.00\n2026-05-15,Wages,20.00,100.00\n"
SHOP = "item,kind,amount\nsaw,tool,12\nnail,part,8\nrope,part,20\n"


@pytest.fixture
def save(tmp_path):
    def save(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


NOT_RECORDS = {
    **{f"total {label}": BANK + f"{label},,40.00\n" for label in ("Итого", "合計", "Yhteensä", "المجموع")},
    "label among the payees": BANK + ",Razem,40.00\n",
    "no label": BANK + ",,40.00\n",
    "stale total": BANK + "Toplam,,77.00\n",
    "short row": BANK + "Saldo,140.00\n",
    "count and total": BANK + "Antal,3,\nSumma,,40.00\n",
    "several closing lines": BANK + "\n,Soll,31.00\n,Haben,9.00\n,Saldo,140.00\n",
    "opening and closing": BANK.replace("amount\n", "amount\n,Alter Stand,100.00\n") + ",Neuer Stand,140.00\n",
    "labels for dates": BANK.replace("amount\n", "amount\nSolde initial,,100.00\n") + "Solde final,,140.00\n",
    "dated balances": BANK.replace("amount\n", "amount\n2026-05-01,Saldo inicial,100.00\n")
    + "2026-05-31,Saldo final,140.00\n",
    "opening among the titles": "Beginsaldo:,100.50\n\n" + BANK + ",Eindstand,140.50\n",
    "subtotals": BANK.replace("2026-05-15", ",Viikko 1,20.00\n2026-05-15") + ",Viikko 2,20.00\n,Kaikki,40.00\n",
    "total first": BANK.replace("amount\n", "amount\nAlle,,40.00\n"),
    "sections": BANK.replace("2026-05-13", "Vorgemerkt\nGebucht\n2026-05-13").replace(
        "2026-05-15", "Mai,,\n2026-05-15"
    ),
    "continued lines": BANK.replace("12.00\n", "12.00\n,card 1234 London,\n"),
    "notes with commas": BANK + "Angaben ohne Gewähr, Irrtum vorbehalten, Stand Mai, Seite eins\n",
    "facts above": "Konto,Giro\nInhaber,A. Muster\nVon,2026-05-01\nSaldo,140.00\n" + BANK,
    "wide facts above": "0042,2026-05-01,2026-05-31,3,140.00\n\n" + BANK,
    "summary above": "Posten,,Summe\nAnfang,,100.00\nEnde,,140.00\n\n" + BANK,
    "facts below": BANK + "\nErstellt am,2026-06-01\nSeiten,1\n",
    "lines of stars": BANK.replace("amount\n", "amount\n****,****,****\n") + "****,****,****\n",
    "an account with nothing": SHOP + "Conto,,40\n\nitem,kind,amount\nConto,,0\n",
    "a balance with its date": BANK + "Stand,2026-05-31,140\n",
    "trailer": BANK + "9,3,40.00\n",
    "balances between the days": "day,payee,amount\n2026-05-01,Saldo anterior,100.25\n2026-05-13,Baker,12.00\n"
    "2026-05-13,Tram,8.00\n2026-05-13,Saldo do dia,120.25\n2026-05-15,Cinema,20.00\n2026-05-31,S A L D O,140.25\n",
    "shop total": SHOP + "Celkem,,40\n",
    "shop total with dashes": SHOP + "Alles,--,40\n",
    "shop total after a gap": SHOP + "\nÖsszesen,,40\n",
    "shop sections": "item,kind,amount\nWerkzeug,,\nsaw,tool,12\nTeile,,\nnail,part,8\nrope,part,20\n",
    "shop note": SHOP + '"Les prix sont donnés hors taxes, et peuvent",,\nchanger,,\n',
    "shop mean": SHOP + "Summa,,40\nMedel,,13.33\n",
    "two accounts": SHOP.replace("rope,", "Konto 1,,20\n\nZweites\nitem,kind,amount\nrope,") + "Konto 2,,20\n",
    "joined files": SHOP.replace("rope,", "\ufeffitem,kind,amount\nrope,"),
}


@pytest.mark.parametrize("case", NOT_RECORDS)
def test_what_is_no_record_is_set_aside_in_any_language(save, case):
    assert read_table(save(NOT_RECORDS[case]))["amount"].tolist() == [12, 8, 20]


RECORDS = {
    "one, two, three": ("who,amount\nAda,1\nBo,2\nCy,3\n", [1, 2, 3]),
    "a sum in the middle": ("who,amount\nAda,10\nBo,25\nCy,35\nDi,4\n", [10, 25, 35, 4]),
    "a kind that others have": (SHOP + "glue,part,40\n", [12, 8, 20, 40]),
    "a payee that others have": (BANK + "2026-05-16,Tram,40.00\n", [12, 8, 20, 40]),
    "a card that is paid off": (BANK + "2026-05-16,Payment,-40.00\n", [12, 8, 20, -40]),
    "numbered rows": ("no,who,amount\n1,Ada,10\n2,Bo,15\n3,Cy,20\n4,Di,45\n", [10, 15, 20, 45]),
    "the same amount twice": ("item,kind,amount\nsaw,tool,12.99\nnail,,12.99\nrope,part,3\n", [12.99, 12.99, 3]),
    "pending": (BANK.replace("2026-05-13", "Pending"), [12, 8, 20]),
    "pending with no header": (BANK.replace("day,payee,amount", "Pending,Kiosk,3.50"), [3.5, 12, 8, 20]),
    "dates written once a day": (BANK.replace("2026-05-14", "") + ",Kiosk,3.00\n", [12, 8, 20, 3]),
    "a small last row with no date": (BANK + ",Kiosk,3.00\n", [12, 8, 20, 3]),
    "a last row with no kind": (SHOP + "glue,,55\n", [12, 8, 20, 55]),
    "a balance that equals those before": (
        "day,text,to,iban,amount,left\n2026-05-13,a,Bo,X1,1,1\n2026-05-14,b,Cy,X2,2,3\n2026-05-15,interest,,,1,4\n",
        [1, 2, 1],
    ),
    "an undated first record in a total": (
        "item,n,day,amount\nrod,7,,14\nhook,40,2026-05-15,20\nnet,8,2026-05-16,248\nSumma,,,282\n",
        [14, 20, 248],
    ),
    "a gap before a missing value": ("n,item,amount\n1,a,x4\n2,b,x5\n\nN/A,c,x6\n4,d,x7\n", ["x4", "x5", "x6", "x7"]),
    "records with a balance and no amount": (
        "day,payee,amount,left\n2026-05-12,Sweep,,100.00\n"
        + RUNNING.replace("2026-05-15", "2026-05-14,Sweep,,80.00\n2026-05-15"),
        [-12, -8, 20],
    ),
    "a firm called Total": (BANK + "2026-05-16,Total,61.20\n", [12, 8, 20, 61.2]),
    "a gap between records": (SHOP.replace("rope", "\nrope"), [12, 8, 20]),
    "a gap after every line": (SHOP.replace("\n", "\n\n"), [12, 8, 20]),
    "an index and mixed codes": (",amount,code\n0,4,A 1\n1,5,301\n2,9,B 2\n3,1,302\n4,2,303\n", [4, 5, 9, 1, 2]),
    "a mark in a column with no name": (BANK + "2026-05-16,Refund,5.00,CR\n", [12, 8, 20, 5]),
}


@pytest.mark.parametrize("case", RECORDS)
def test_a_record_that_resembles_a_total_stays(save, case):
    text, amounts = RECORDS[case]
    table = read_table(save(text))
    assert table["amount" if "amount" in table else "column3"].dropna().tolist() == amounts


def test_a_record_with_only_a_name_stays(save):
    table = read_table(save(SHOP.replace("nail", "glue,,\nnail") + "tape,,\n"))
    assert table["item"].tolist() == ["saw", "glue", "nail", "rope", "tape"]


@pytest.mark.parametrize(
    "text",
    [
        "item,amount\nsaw,12\nnail,8\nrope,20\nYekun,40\n",
        BANK + "2026-05-31,Kokku,40.00\n",
        BANK + ",Loppusaldo,951.00\n",
    ],
)
def test_a_row_that_could_be_either_is_named_with_the_cure(save, text):
    path = save(text)
    with pytest.raises(TableError, match=r"Row 5 \(.*\) may be a total.*totals=True"):
        read_table(path)["amount"]
    assert "totals=True" in describe(path).summary
    assert read_table(path, totals=True)["amount"].sum() == 40
    assert len(read_table(path, totals=False)["amount"]) == 4


def test_a_sum_of_many_digits_is_no_coincidence(save):
    assert len(read_table(save("item,amount\nsaw,112.37\nnail,8.15\nrope,20.99\nYekun,141.51\n"))) == 3


def test_subtotals_that_look_like_records_are_not_added_in(save):
    path = save("item,amount\nbread,10\nmilk,20\nRuoka,30\nbus,5\ntrain,15\nMatkat,20\nKaikki,50\n")
    with pytest.raises(TableError, match="totals=True"):
        read_table(path)["amount"]
    assert read_table(path, totals=True)["amount"].tolist() == [10, 20, 5, 15]


def test_a_label_that_every_subtotal_shares_names_them(save):
    rows = "A,saw,10\nA,nail,25\nA,Toplam,35\nB,rope,7\nB,Toplam,7\nC,glue,4\nC,tape,12\nC,Toplam,16\n"
    assert read_table(save("shop,item,amount\n" + rows))["amount"].tolist() == [10, 25, 7, 4, 12]


def test_rows_that_only_state_the_running_balance_are_set_aside(save):
    path = save("day,text,amount,left\n2026-05-01,Ingående,,100.00\n" + RUNNING + "2026-05-31,Utgående,,100.00\n")
    assert [each.reason for each in locate(path).set_aside] == [Reason.BALANCE] * 2


def test_random_records_are_never_dropped(save):
    chance = random.Random(1)
    for _ in range(300):
        top = chance.choice([5, 20, 100])
        amounts = [chance.randint(1, top) * chance.choice([1, 10]) for _ in range(chance.randint(2, 9))]
        rows = [f"n{n},{chance.choice(['a', 'b', 'c', ''])},{amount}\n" for n, amount in enumerate(amounts)]
        assert len(read_table(save("name,group,amount\n" + "".join(rows)))) == len(amounts), rows


def test_columns_with_no_header_keep_their_names_when_one_is_empty(save):
    may = read_table(save("2026-05-13,Baker,4.50,,95.50\n2026-05-14,Tram,2.00,,93.50\n"))
    june = read_table(save("2026-06-13,Wages,,9.00,102.50\n2026-06-14,Tram,2.00,,100.50\n"))
    assert list(may.columns) == list(june.columns)
    assert may["column5"].tolist() == [95.5, 93.5]


def test_one_column_of_sentences_is_not_split(save):
    lines = ["feed the cat", "ring Bo; ask for the key", "pay rent; file it"]
    assert read_table(save("\n".join(["chore", *lines])))["chore"].tolist() == lines


def test_two_rows_of_names_make_one_header(save):
    table = read_table(save("town,Sales,,Costs,\n,May,June,May,June\nOslo,1,2,3,5\nRome,5,6,7,9\n"))
    assert list(table.columns) == ["town", "Sales May", "Sales June", "Costs May", "Costs June"]
    assert table["Costs May"].tolist() == [3, 7]


def test_a_stray_quote_swallows_no_records(save):
    with pytest.raises(TableError, match="row 2 opens a quote"):
        read_table(save('item,amount\n"saw,1\nnail,2\n"rope",3\n'))


TOWNS = "town,people\nOslo,7\nRome,28\nBern,1\n"


def test_of_two_like_sized_tables_neither_is_picked_unasked(save):
    path = save(TOWNS + "\nriver,length\nRhine,1233\nPo,652\nAare,288\n")
    with pytest.raises(TableError, match="table=0 has town, people; table=1 has river, length"):
        read_table(path)
    assert read_table(path, table=1)["length"].sum() == 2173
    assert "table=1 (river, length)" in describe(path).summary
    with pytest.raises(TableError, match="there is no table 2"):
        read_table(path, table=2)


@pytest.mark.parametrize("gap", ["\n", "", "Rivers\n"])
def test_a_small_table_beside_the_main_one_is_named(save, gap):
    path = save(TOWNS + gap + "day,payee,amount,left\n" + RUNNING)
    table = read_table(path)
    assert table["left"].tolist() == [88, 80, 100]
    assert table.attrs["decisions"]["other_tables"] == ["table=0: town, people (3 rows)"]
    assert "table=0 (town, people)" in describe(path).summary
    assert read_table(path, table=0)["people"].sum() == 36


def test_tables_side_by_side_are_told_from_one_with_a_spacer(save):
    path = save("town,people,,river,length\nOslo,7,,Rhine,1233\nRome,28,,Po,652\nBern,1,,,\n")
    assert read_table(path, table=1).to_dict("list") == {"river": ["Rhine", "Po"], "length": [1233, 652]}
    assert read_table(save("town,people,,river,length\nOslo,7,,Aker,10\nRome,28,,Tiber,406\n")).shape == (2, 4)


def test_decisions_are_recorded_and_announced(save):
    events = []
    sys.addaudithook(lambda name, arguments: events.append(arguments) if name == "babyagi.read_table" else None)
    path = save("Auszug\nTag;Text;Betrag\n13/05/2026;Brot;1,50\n14/05/2026;;2,00\nZusammen;;3,50\n")
    table = read_table(path)
    assert events == [(str(path), table.attrs["decisions"])]
    assert table.attrs["decisions"] == {
        "encoding": "utf-8",
        "separator": ";",
        "date_order": "day first",
        "decimal": ",",
        "sheet": None,
        "other_sheets": [],
        "other_tables": [],
        "rows": 2,
        "set_aside_count": 2,
        "set_aside": [
            {"row": 1, "reason": "title", "text": "Auszug"},
            {"row": 5, "reason": "total", "text": "Zusammen 3,50"},
        ],
        "unsure": [],
        "columns": {
            "Tag": {"kind": "date", "filled": 2},
            "Text": {"kind": "text", "filled": 1},
            "Betrag": {"kind": "float", "filled": 2},
        },
    }
    found = locate(**table.attrs["source"])
    assert (list(found.rows), found.header_rows, list(found.positions)) == ([2, 3], (1,), [0, 1, 2])


def test_totals_of_the_debits_and_the_credits_go_with_their_balances(save):
    records = [("Baker", 14.34, "D"), ("Tram", 21.1, "D"), ("Wages", 1600, "K"), ("Fee", 1.25, "D"), ("Gas", 30, "D")]
    lines = [f"2026-05-1{n},{payee},{amount},{side},T{n}" for n, (payee, amount, side) in enumerate(records)]
    closing = ["2026-05-31,Käive,66.69,D,", "2026-05-31,Käive,1600,K,", "2026-05-31,Lõpp,2033.41,K,"]
    text = "\n".join(["day,payee,amount,side,entry", "2026-05-01,Algus,500.10,K,", *lines, *closing])
    assert read_table(save(text))["amount"].tolist() == [amount for _, amount, _ in records]
    assert len(read_table(save(text.replace("66.69", "70.15")))) == 9
