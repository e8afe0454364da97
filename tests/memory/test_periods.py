"""The days for which a program with a date in it is right."""

from datetime import date

import pytest

from babyagi_loop.memory.periods import period_of

CONFIRMED = date(2031, 8, 20)
DAY = (CONFIRMED, CONFIRMED)
WEEK = (date(2031, 8, 18), date(2031, 8, 24))
MONTH = (date(2031, 8, 1), date(2031, 8, 31))
QUARTER = (date(2031, 7, 1), date(2031, 9, 30))
YEAR = (date(2031, 1, 1), date(2031, 12, 31))


@pytest.mark.parametrize(
    ("objective", "code", "period"),
    [
        ("the current day's sales", 'df["day"] == "2031-08-20"', DAY),
        ("ventes d'hier", 'row["day"] == "19/08/31"', DAY),
        ("the last 30 days", "day >= date(2031, 7, 21)", DAY),
        ("heute", 'row["day"].endswith("08-20")', DAY),
        ("today", 'line.startswith("Aug 20")', DAY),
        ("today's shifts", 'row["weekday"] == "Wednesday"', DAY),
        ("deze week", "days.dt.isocalendar().week == 34", WEEK),
        ("Umsatz in diesem Monat", 'row["Datum"].startswith("2031-08")', MONTH),
        ("Umsatz in diesem Monat 2031", 'row["Datum"].endswith(".08.2031")', MONTH),
        ("Umsatz in diesem Monat", 'df["Monat"] == 8', MONTH),
        ("Umsatz im letzten Monat", 'wanted = "Juli"\nrow["Monat"] == wanted', MONTH),
        ("el mes pasado", "days.dt.month == 7", MONTH),
        ("the top 8 of the month", "df[days.dt.month == 8].head(8)", MONTH),
        ("this month", """db.execute("SELECT 1 FROM t WHERE strftime('%m', day) = '08'")""", MONTH),
        ("this month", 'read_table("sales/2031_08.csv")', MONTH),
        ("this quarter", "days.dt.month.isin([7, 8, 9])", MONTH),
        ("this quarter of 2031", '"2031-07-01" <= day <= "2031-09-30"', MONTH),
        ("this quarter", "days.dt.quarter == 3", QUARTER),
        ("ce trimestre", 'row["trimestre"] == "Q3"', QUARTER),
        ("in August", 'day.startswith("2031-08")', YEAR),
        ("last year, in sales_2030.csv", "days.dt.year == 2030", YEAR),
        ("in August", "days.dt.month == 8", None),
        ("en août 2031", '"2031-08-01" <= day < "2031-09-01"', None),
        ("в августе 2031, за август", 'day.startswith("2031-08")', None),
        ("2031年8月の売上", 'day.startswith("2031-08")', None),
        ("in 2031", '"2031-01-01" <= day < "2032-01-01"', None),
        ("after 10 June 2031", 'day > "2031-06-10"', None),
        ("after 2031-08-20", 'day >= "2031-08-21"', None),
        ("in Q3 2031", '"2031-07-01" <= day <= "2031-09-30"', None),
        ("this month", "days.dt.month == today().month", None),
        ("this year", "day >= date(today().year, 1, 1)", None),
        ("add up sales_2031-08.csv", 'read_table("sales_2031-08.csv")', None),
        ("count the full rows", "len(parts) == 8 and number % 3 == 2 and size > 20", None),
    ],
)
def test_a_value_that_the_objective_does_not_state_ties_a_program_to_its_period(objective, code, period):
    assert period_of(code, objective, CONFIRMED) == period
