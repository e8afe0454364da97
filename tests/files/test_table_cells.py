"""Amounts, dates and encodings from around the world."""

import csv

import pandas as pd
import pytest

from babyagi_loop.files.encoding import decode
from babyagi_loop.files.tables.reading import TableError, read_table


@pytest.fixture
def column(tmp_path):
    def column(*cells, **options):
        with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("who", "x"), *(("Ada", cell) for cell in cells)])
        return read_table(tmp_path / "t.csv", **options)["x"]

    return column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["R 4.50", "R 50", "-R 1 200.00"], [4.5, 50, -1200]),
        (["1 200 Ft", "350 Ft"], [1200, 350]),
        (["Rp 15.000,00", "Rp 500"], [15000, 500]),
        (["NGN 4.50", "NGN 7"], [4.5, 7]),
        (["4,50 лв.", "7,00 лв."], [4.5, 7]),
        (["₱4.50", "-₱7"], [4.5, -7]),
        (["1,200円", "350円"], [1200, 350]),
        (["R$ 4,50", "-R$ 7,00"], [4.5, -7]),
        (["Rs. 1,20,000.50", "Rs. 7"], [120000.5, 7]),
        (["12,-", "4,50"], [12, 4.5]),
        (["Rs 75/-", "Rs 4.50"], [75, 4.5]),
        (["1,000원", "25,000원"], [1000, 25000]),
        (["300,00 руб.", "5 руб."], [300, 5]),
        (["\uff11\uff12", "\u0663\u066b\u0665"], [12, 3.5]),
        (["1,200", "▲300", "△50"], [1200, -300, -50]),
        (["\\1,200", "\\500"], [1200, 500]),
        (["'12.50", "'-3.00'"], [12.5, -3]),
        (["20240130", "20240131", "20240132"], [20240130, 20240131, 20240132]),
        (["+ £1,100.00", "£8.20"], [1100, 8.2]),
        (["4,50+", "7,00-"], [4.5, -7]),
        (["4.50 Dr", "9.00Cr", "1.00 (Dr)"], [-4.5, 9, -1]),
        (["4,50 S", "9,00 H"], [-4.5, 9]),
        (["4.50", "9.00 CR"], [4.5, -9]),
        (["4.50 DR", "9.00"], [-4.5, 9]),
        (['="4.50"', "'-7.00"], [4.5, -7]),
        (["000012.50", "000000007"], [12.5, 7]),
    ],
)
def test_amounts_in_any_currency_and_with_debit_marks_are_numbers(column, cells, expected):
    assert column(*cells).tolist() == expected


@pytest.mark.parametrize("cells", [["R12", "R7"], ["TOP10", "TOP20"], ["Q1", "Q2"], ["12C", "4D"], ["INV-1", "INV-2"]])
def test_names_that_resemble_amounts_are_plain_text(column, cells):
    found = column(*cells)
    assert (found.tolist(), found.dtype) == (cells, "str")


@pytest.mark.parametrize(
    "cell",
    [
        *("15. März 2026", "15 Mrz 2026", "15 de marzo de 2026", "15 марта 2026 г.", "15 mrt. 2026", "15 Mart 2026"),
        *(
            "dimanche 15 mars 2026",
            "2026. március 15.",
            "15 marca 2026",
            "15 मार्च 2026",
            "15MAR2026",
            "Sun, 15 Mar 2026",
        ),
        *(
            "2026年3月15日",
            "2026년 3월 15일",
            "2026.03.15.",
            "15. 3. 2026",
            "03/15/2026 as of 03/13/2026",
            "March 15th, 2026",
        ),
    ],
)
def test_dates_in_any_language_become_iso_text(column, cell):
    assert column(cell).tolist() == ["2026-03-15"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("03/15/2026 2:05 pm ET", "2026-03-15 14:05"),
        ("2026-03-15 14:05:09 +0100", "2026-03-15 14:05:09+01:00"),
        ("15.03.2026, 14.05", "2026-03-15 14:05"),
        ("Sun Mar 15 14:05:09 2026", "2026-03-15 14:05:09"),
    ],
)
def test_times_are_kept(column, cell, expected):
    assert column(cell).tolist() == [expected]


def test_a_month_name_of_two_languages_is_settled_by_the_others(column):
    assert column("3 listopada 2026", "4 grudnia 2026")[0] == "2026-11-03"
    assert column("3 listopada 2026", "4 prosinca 2026")[0] == "2026-10-03"


def test_short_dates_that_may_start_with_the_year_are_not_guessed(column):
    assert column("15-03-26", "02-04-26").tolist() == ["2026-03-15", "2026-04-02"]
    with pytest.raises(TableError, match="yearfirst=True"):
        column("26/03/01", "26/03/15")
    assert column("26/03/01", "26/03/15", yearfirst=True).tolist() == ["2026-03-01", "2026-03-15"]
    assert column("20-03-11", "20-03-11").tolist() == ["20-03-11"] * 2


def test_a_word_among_dates_is_never_the_latest(column):
    days = column("2026-03-01", "pending", "2026-03-02")
    with pytest.raises((TableError, TypeError), match="'pending' among its dates"):
        days.max()
    assert pd.to_datetime(days, format="ISO8601", errors="coerce").max() == pd.Timestamp("2026-03-02")


@pytest.mark.parametrize(
    "cells", [["9 kg", "12 kg"], ["$5", "€7"], ["1.5M", "20.25M"], ["9", "12", "5", "open", "late"]]
)
def test_text_that_is_mostly_amounts_is_never_joined(column, cells):
    found = column(*cells)
    assert found.tolist() == cells
    with pytest.raises(TypeError, match="'x' is text"):
        found.sum()


def test_amounts_and_partial_dates_in_text_are_ordered_by_value(column):
    assert column("9 kg", "12 kg").max() == "12 kg"
    assert column("Jan 2026", "Apr 2026", "Dec 2025").sort_values().tolist() == ["Dec 2025", "Jan 2026", "Apr 2026"]
    sizes = column("500 g", "2 kg", "500 g")
    assert sizes.groupby(sizes).size().to_dict() == {"500 g": 2, "2 kg": 1}
    with pytest.raises(TableError, match="units"):
        sizes.max()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("Empfänger;Betrag\nBäckerei Müller;4,50 €\n", each)
            for each in ("cp1252", "utf-16", "utf-16-le", "utf-8-sig")
        ),
        ("Payee,Amount\nTESCO STORES,£4.50\nBOOTS,£12.00\n", "cp1252"),
        ("Date;Libellé;Débit\n15/03/2026;Prélèvement;4,50\n", "cp1252"),
        ("Dato;Tekst;Beløb\n15.03.2026;Købmand;4,50\n", "cp1252"),
        ("Fecha;Descripción;Importe\n15/03/2026;Nómina año;4,50\n", "cp1252"),
        ("name,price\nCafé,4\nCrème,5\n", "cp1252"),
        ("Tytuł;Kwota\nOpłata za kartę;4,50\n", "cp1250"),
        ("Částka;Zpráva pro příjemce\n4,50;Nájem\n", "cp1250"),
        ("Описание;Сумма\nПокупка хлеба;4,50\n", "cp1251"),
        ("Açıklama;İşlem Tutarı\nAlışveriş ödemesi;4,50\n", "cp1254"),
        ("Περιγραφή;Ποσό\nΑγορά με κάρτα;4,50\n", "cp1253"),
        ("תיאור,סכום\nמשכורת חודשית,450\n", "cp1255"),
        ("摘要,金額\n東京でお買い物,450\n", "cp932"),
        ("摘要,金额\n北京超市消费,450\n", "gb18030"),
        ("적요,금액\n서울 마트,450\n", "cp949"),
    ],
)
def test_common_encodings_are_read_and_give_their_bytes_back(text, encoding):
    data = text.encode(encoding)
    found = decode(data)
    assert found.text == text
    assert found.bom + found.text.encode(found.encoding) == data


def test_a_sample_may_break_off_inside_a_character():
    assert decode("größer é".encode()[:-1], whole=False).text == "größer "


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("20240113", "2024-01-13"),
        ("13012024", "2024-01-13"),
        ("20240113151000[0:GMT]", "2024-01-13 15:10:00"),
        ("2024:01:13 15:10:00", "2024-01-13 15:10:00"),
        ("15:10 13/01/2024", "2024-01-13 15:10"),
        ("1/13'24", "2024-01-13"),
        ("'2024-01-13", "2024-01-13"),
        ("\u0662\u0660\u0662\u0664/\u0661/\u0661\u0663", "2024-01-13"),
        ("2024.01.13 오후 3:10:00", "2024-01-13 15:10:00"),
        ("2024/1/13 上午12:10", "2024-01-13 00:10"),
        ("13/1/2024 3:10 μμ", "2024-01-13 15:10"),
        ("13/01/2024 15:10 Europe/London", "2024-01-13 15:10"),
        ("Sat Jan 13 2024 15:10:00 GMT+0100 (Central European Standard Time)", "2024-01-13 15:10:00+01:00"),
    ],
)
def test_a_date_needs_no_help_from_its_column_name(column, cell, expected):
    assert column(cell, expected).tolist() == [expected, expected]


@pytest.mark.parametrize(
    "cells",
    [
        ["03 FEB", "24 FEB", "01 MAR"],
        ["Mar 3", "Mar 31"],
        ["11/10", "27/10", "06/11"],
        ["令和6年3月1日", "令和6年10月2日"],
    ],
)
def test_dates_without_a_western_year_are_in_calendar_order(column, cells):
    assert column(*reversed(cells)).sort_values().tolist() == cells


def test_a_triangle_for_a_rise_is_no_minus(column):
    with pytest.raises((TableError, TypeError)):
        column("▲5.5", "▼3.5", "1.5", "2.5", "0.5").sum()
