import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.errors import InputError
from personid_ros.evaluation.labels import Label, read_labels, write_labels
from personid_ros.values import Person

PEOPLE = [Person("p1", "Zoë", "Krüger"), Person("p2", "Sam", "Davis, Jr.")]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,name\n1.5,70,Zoë Krüger\n80,90,unknown\n",
        (
            "\ufeffVisits\r\n\r\nName;Start (s);End (s);Note\r\n"
            "ZOË  KRÜGER;1,5;70;hat\r\n;;;\r\nStranger;80;90"
        ),
        (
            "start_time\tend_time\tname\n# the lab\n1:20\t1:30\tunknown\n"
            "1.5 s\t01:10\tZoe\u0308_Kru\u0308ger"
        ),
    ],
)
def test_labels_as_people_type_them(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    assert read_labels(tmp_path / "labels.csv", PEOPLE) == [Label(1.5, 70, "p1"), Label(80, 90, "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("strat,end,name\n1,2,unknown", "should 'strat' be 'start'"),
        ("start,end,name\n1,2,Zoe Kruger", "line 2.*Zoë Krüger"),
        ("start,end,name\n1,5,7,unknown", "line 2: it has more cells"),
        ("start,end,name\nnan,2,unknown", "line 2: 'nan' is not a time"),
        ("start;end;name\n1;1,200;unknown", "decimals or thousands"),
        ("start,end,name\n#REF!,2,unknown", "'#REF!' is not a time"),
        ("start,end,name\n3,2,unknown", "must end after it starts"),
        ("start,end,name\n1,2,", "the name is empty"),
        ("start,end,name\n1,5,unknown\n4,6,unknown", "overlap"),
        ("start,end,name\n", "lists no visit"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "labels.csv", PEOPLE)


@given(st.lists(st.sampled_from([*PEOPLE, Person("", "")]), min_size=1), st.integers(0, 10**8))
def test_written_labels_read_back(tmp_path_factory, visitors, first):
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    starts = [first / 1000 + 2 * n for n in range(len(visitors))]
    write_labels(path, [(t, t + 1, one.name) for t, one in zip(starts, visitors, strict=True)])
    labels = read_labels(path, PEOPLE)
    assert [label.person_id for label in labels] == [one.person_id for one in visitors]
    assert [label.start for label in labels] == pytest.approx(starts, abs=1e-3)
