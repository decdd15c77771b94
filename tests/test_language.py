from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import numpy as np

from mcidesk import language
from mcidesk.language import filled, listed, local_date, local_moment, speaking, tr, trn


def test_english_is_filled_in_as_written():
    assert tr("{name} took {s:,.1f} s", name="{Ann}", s=1234.56) == "{Ann} took 1,234.6 s"
    assert [trn("{n} cat", "{n} cats", n) for n in (0, 1, 2)] == ["0 cats", "1 cat", "2 cats"]
    assert [listed("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]


def test_numbers_are_local_and_users_text_is_not():
    with speaking("es"):
        assert filled("{:,.1f} {:g} {}", 1234.56, np.float32(0.5), "J. M., 1.5") == (
            "1.234,6 0,5 J. M., 1.5"
        )
        assert tr("") == ""


def test_dates_are_local():
    assert local_moment(datetime(2026, 9, 4, 8, 5)) == "4 Sep 2026, 08:05"
    with speaking("es"):
        assert local_date(date(2026, 1, 4)) == "4 ene 2026"
    with speaking("th"):
        assert local_date(date(2024, 2, 29)) == "29 ก.พ. 2567"


def test_a_block_of_work_has_its_language_on_its_thread_alone():
    with speaking("es"), ThreadPoolExecutor() as pool:
        assert pool.submit(listed, "ab").result() == "a and b"
        assert listed("ab") == "a y b"
        with speaking("a site's own"):
            assert language.current() == "en"
    assert listed("ab") == "a and b"
