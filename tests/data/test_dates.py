from datetime import date, datetime

import numpy as np
import pytest

from antitone import InputError
from antitone.data.dates import DateColumn


def read(cells, order=None, note=pytest.fail):
    column = DateColumn("when", order)
    column.extend(cells)
    return [str(day) for day in column.dates(note)]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-31",
        "2024-03-31T23:30:00.123-08:00",
        "2024/3/31 9:05",
        "31/03/2024",
        "3/31/24 11:59 PM",
        "31.03.2024",
        "March 31st, 2024",
        "31-Mar-24",
        "Sun Mar 31 20:19:24 +0000 2024",
        "Sun, 31 Mar 2024 10:00:00 GMT",
        "Reviewed in the United States on March 31, 2024",
        "31 de marzo de 2024",
        "31. März 2024",
        "2024年3月31日",
        "20240331",
        1711886400,
        "1711886400000",
        45382.5,
        date(2024, 3, 31),
        datetime(2024, 3, 31, 8),
        np.datetime64("2024-03-31T08:00"),
    ],
)
def test_exports_spellings_give_one_day(cell):
    assert read([cell, "", None, "NA"]) == ["2024-03-31", "NaT", "NaT", "NaT"]


def test_a_month_alone_is_its_first_day():
    assert read(["2024-03", "03/2024", "March 2024"]) == ["2024-03-01"] * 3


def test_one_date_decides_the_order_of_all():
    assert read(["03/04/2024", "13/04/2024"])[0] == "2024-04-03"
    assert read(["03/04/2024", "04/13/2024"])[0] == "2024-03-04"
    assert read(["03/04/2024"], "mdy") == ["2024-03-04"]
    assert read(["04/04/2024"]) == ["2024-04-04"]


@pytest.mark.parametrize(
    ("cells", "order", "message"),
    [
        (["03/04/2024", "2024-01-20"], None, "'03/04/2024' could have the day first or the month first"),
        (["24/12/18"], None, "--date-order dmy or ymd"),
        (["13/04/2024", "04/13/2024"], None, "different orders"),
        (["04/13/2024"], "dmy", "cannot read 1 of 1 dates, such as '04/13/2024'"),
        (["2 weeks ago"], None, "such as '2 weeks ago'"),
        (["4", "5"], None, "cannot read 2 of 2"),
        (["", ""], None, "is empty"),
    ],
)
def test_dates_that_would_be_guessed_are_refused(cells, order, message):
    with pytest.raises(InputError, match=message):
        read(cells, order)


def test_a_stray_cell_is_left_out_and_counted():
    notes = []
    assert read([*["2024-03-31"] * 30, "2024-02-30"], note=notes.append)[-1] == "NaT"
    assert "1 of 31" in notes[0]
