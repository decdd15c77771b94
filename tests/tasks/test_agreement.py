from tests.support import measures_check


def test_the_points_agree_with_a_reading_of_real_drawings(real_data):
    people = measures_check.measure_people(real_data / "triplets")
    for key, least in (("cube", 80), ("trail", 84)):
        found, read = measures_check.verdicts(people, key)
        assert (found == read).sum() >= least
