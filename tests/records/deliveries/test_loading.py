import pytest

from recon.records.deliveries import loading, survey


def test_a_missing_folder_is_an_empty_index(records):
    index = records.open()
    assert (index.count, index.problems, index.find(["NWFL"], "T1"), "T1" in index.references) == (0, [], [], False)


def test_folders_within_are_read_and_litter_is_not(records):
    for name in (".DS_Store", "~$1.xlsx", "README.txt", "notes.md"):
        records.write(name, b"\x01\x02\x03\x04")
    records.write("2026/october.dat", "tracking\nT1\n")
    assert records.one().source == "data/deliveries/2026/october.dat, line 2"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n", "neither a text table nor"),
        (b"PK\x03\x04 cut short", "damaged"),
        ('tracking,service\nT1,"express\nT2,ground\n', "never closed"),
        ("tracking,weight,miles\nT1,5,900\ntracking,miles,weight\nT2,900,5\n", "second header"),
        ("T1,5,900\nT2,6,800\n", "no column is known"),
    ],
)
def test_a_file_that_cannot_be_read_stops_the_run_and_gives_no_rows(records, content, cause):
    assert cause in records.refusal(content, "tracking\nT9\n").cause
    assert (records.open().count, records.open().find(["NWFL"], "T1")) == (1, [])


def test_a_broken_link_stops_the_run(records):
    records.folder.mkdir(parents=True)
    (records.folder / "export.csv").symlink_to("gone.csv")
    assert "can't be read" in records.refusal().cause


def test_an_empty_file_and_a_row_without_a_reference_are_only_reported(records):
    problems = records.open("", "tracking,carrier\n,NWFL\n").problems
    assert [(problem.file[-5:], problem.line, problem.stops_run) for problem in problems] == [
        ("1.csv", None, False),
        ("2.csv", 2, False),
    ]


def test_an_impossible_date_is_reported_among_sound_ones(records):
    index = records.open("tracking,ship_date\nT1,2026-02-28\nT2,2026-02-29\nT3,2026-03-01\n")
    assert [problem.line for problem in index.problems] == [3]


def test_a_carrier_called_total_is_not_a_total_row(records):
    assert records.open("carrier,tracking\nTotal Logistics,T1\nTotal,2\n").count == 1


def test_problems_are_bounded_but_every_bad_row_is_held(records):
    index = records.open("tracking,weight\n" + "".join(f"T{number},x{number}\n" for number in range(500)))
    assert len(index.problems) == loading.PROBLEMS_PER_FILE + 1
    assert "line 501" in index.find(["NWFL"], "T499")[0].fault


def test_what_one_batch_of_rows_shows_holds_for_the_others(records, monkeypatch):
    monkeypatch.setattr(survey, "_CELLS_PER_BATCH", 40)
    index = records.open("tracking,ship_date,weight\nT1,03/04/2026,\nT2,,5\nT3,,\nT4,25/04/2026,x\nT2,,6\n")
    assert index.find(["NWFL"], "T1")[0].ship_date.month == 4
    assert [problem.line for problem in index.problems] == [5, 6]


@pytest.mark.parametrize(
    ("names", "asked_about"),
    [
        (["ACME", "Northway Freight"], [(3, "NWFL")]),
        (["ACME", "Nortway"], [(3, "NWFL")]),
        (["V-1001", "N/A"], [(2, "one that has a contract")]),
        (["ACME", "Another Trucker", ""], []),
    ],
)
def test_a_carrier_that_may_be_a_contracts_under_another_name_is_pointed_out(records, names, asked_about):
    index = records.open("tracking,carrier\n" + "".join(f"T{at},{name}\n" for at, name in enumerate(names, 1)))
    assert [
        (each.line, each.mend.partition(",")[0].removeprefix("If it is ")) for each in index.problems
    ] == asked_about
    assert not any(each.stops_run for each in index.problems)
    assert index.find(["NWFL"], "T1") == []
