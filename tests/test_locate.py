"""From tweets and located tables to counties and metro areas."""

import gzip
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.gazetteer import labelled_strings, metro_titles
from embias.core.errors import InputError
from embias.inputs.tweets import anonymous_text, posts_in
from embias.places.areas import STATES, load_counties, load_metros
from embias.places.gazetteer import load_geography
from embias.places.locate import locate
from embias.report.maps import unit_map

pytest.importorskip("shapely")
pytestmark = pytest.mark.usefixtures("shared")
seeded = settings(derandomize=True, max_examples=150, deadline=None)

AUSTIN, CHICAGO = [-97.74, 30.27], [-87.63, 41.88]


def county_of(location):
    return load_geography()[1].county_of(location)


def test_precision_and_recall_on_the_labelled_strings():
    table = labelled_strings()
    assert len(table) >= 300
    assert table.right.sum() >= 0.98 * table.placed.sum()
    assert table.right.sum() >= 0.70 * table.resolvable.sum()


def test_the_first_city_of_a_metro_area_lies_in_it():
    table = metro_titles()
    assert table.right.sum() == table.placed.sum() >= 0.95 * len(table)


def test_the_examples_of_the_manual():
    placed = {
        "Austin, TX": "48453",
        "austin texas": "48453",
        "NYC": "36061",
        "El Paso, TX": "48141",
    }
    placed |= {"San Francisco, CA": "06075", "Portland, ME": "23005"}
    assert {location: county_of(location) for location in placed} == placed
    unplaced = ["Springfield", "Paris, France", "London", "Texas", "in your heart", "West Texas"]
    assert not any(map(county_of, unplaced))


CITIES = ["Austin", "Portland", "Springfield", "Columbus", "St. Louis", "Paris", "Kansas City"]
ornament = st.text(" *~!|📍❤\t", max_size=3)


@seeded
@given(st.sampled_from(CITIES), st.sampled_from(STATES), ornament, ornament, st.booleans())
def test_a_named_state_is_never_contradicted(city, state, before, after, shout):
    county = county_of(f"{city}, {state.names[0]}")
    assert county[:2] in ("", state.fips)
    typed = f"{before}{city},{state.names[0]}{after}"
    assert county_of(typed.upper() if shout else typed) == county


@seeded
@given(st.text(max_size=30))
def test_any_text_gives_a_county_or_nothing(text):
    assert county_of(text) in {"", *load_counties()}
    assert county_of(f"{text}, France") == county_of(f"not in {text}") == ""


@pytest.mark.parametrize(
    ("point", "county"),
    [
        ((-122.42, 37.77), "06075"),
        ((-80.12, 25.79), "12086"),  # the sand of Miami Beach
        ((-157.86, 21.31), "15003"),
        ((-102.55, 43.03), "46102"),  # renumbered in 2015
        ((-83.03, 42.31), ""),  # Windsor, across the river from Detroit
        ((-106.48, 31.73), ""),  # Ciudad Juárez
        ((-0.13, 51.51), ""),
    ],
)
def test_points(point, county):
    assert load_geography()[0].at([point[0]], [point[1]]) == [county]


def test_metro_areas_are_those_of_the_outcomes(shared):
    outcomes = pd.read_csv(shared / "data" / "outcomes" / "us_msas.csv", dtype=str)
    metros = {metro.code for county, metro in load_metros().items() if county[:2] != "72"}
    assert metros == set(outcomes["unit"])


def old(number, text, location=None, **fields):
    user = {"id": 900_000 + number, "screen_name": "secret_name", "location": location}
    return {"id": 700_000 + number, "text": text, "user": user, "geo": None, **fields}


ARCHIVE = [
    old(1, "longitude first", "NYC", coordinates={"coordinates": AUSTIN}),
    old(2, "latitude first", geo={"coordinates": CHICAGO[::-1]}),
    {"delete": {"status": {"id": 5}}},
    old(3, "cut…", "NYC", extended_tweet={"full_text": "whole &amp; long \ud83d"}),
    old(4, None, "Marfa, TX", full_text="@secret_name see http://twitter.com/secret_name/1"),
    {"limit": {"track": 9}},
    old(1, "longitude first", coordinates={"coordinates": AUSTIN}),
    old(5, "so true RT @secret_name hello", "NYC"),
    old(6, "hello", "NYC", retweeted_status={"text": "hello"}),
    old(7, "look", "NYC", is_quote_status=True),
    old(8, "on holiday", "NYC", coordinates={"coordinates": [2.35, 48.86]}),
    old(9, "no fix", "Austin, TX", coordinates={"coordinates": [0, 0]}),
    old(10, "nowhere"),
    old(11, "mine", "the 313"),
    old(12, "alone", "secret_name's house"),
    *[old(number, "shared", "Springfield") for number in (13, 14, 15)],
]
PAGE = {
    "data": [
        {"id": "21", "text": "by author", "author_id": "900021"},
        {"id": "22", "text": "by point", "geo": {"coordinates": {"coordinates": CHICAGO}}},
        {"id": "23", "text": "q", "author_id": "900021", "referenced_tweets": [{"type": "quoted"}]},
        {"id": "700002", "text": "latitude first", "author_id": "900021"},
    ],
    "includes": {"users": [{"id": "900021", "username": "secret_name", "location": "Philly"}]},
}
FLAT = {"id": "24", "text": "a…", "note_tweet": {"text": "a note"}, "author": {"location": "NYC"}}


@pytest.fixture
def archive(tmp_path):
    lines = "".join(json.dumps(record) + "\r\n" for record in ARCHIVE) + '{"id": 99, "te'
    (tmp_path / "1.json.gz").write_bytes(gzip.compress(lines.encode()))
    (tmp_path / "2.jsonl").write_text(f"{json.dumps(PAGE)}\n{json.dumps(FLAT)}\n")
    (tmp_path / "fixes.csv").write_text("Location,County\nThe 313!,26163\n")
    return [tmp_path / "1.json.gz", tmp_path / "2.jsonl"]


def test_every_line_of_an_archive_is_accounted_for(archive, tmp_path):
    output = tmp_path / "out" / "located.parquet"
    result = locate(archive, output, location_overrides=tmp_path / "fixes.csv", jobs=1)
    table = pd.read_parquet(output)
    assert list(table) == ["text", "county", "metro", "located_by"]
    assert table.to_numpy().tolist() == [
        ["longitude first", "48453", "12420", "coordinates"],
        ["latitude first", "17031", "16980", "coordinates"],
        ["whole & long �", "36061", "35620", "location"],
        ["@user see https://link", "48377", "", "location"],
        ["no fix", "48453", "12420", "location"],
        ["mine", "26163", "19820", "override"],
        ["by author", "42101", "37980", "location"],
        ["by point", "17031", "16980", "coordinates"],
        ["a note", "36061", "35620", "location"],
    ]
    assert result.placed == {"coordinates": 3, "location": 5, "override": 1}
    assert result.left_out == {
        "retweet or quote": 4,
        "location not recognised": 4,
        "notice": 2,
        "repeat of a placed tweet": 2,
        "damaged line": 1,
        "coordinates outside the US": 1,
        "no coordinates or location": 1,
    }
    assert (result.outside_metro, result.unplaced) == (1, {"springfield": 3})
    assert list(output.parent.iterdir()) == [output]


def test_a_table_with_decimal_commas(tmp_path):
    path, output = tmp_path / "reviews.csv", tmp_path / "located.parquet"
    path.write_text("Body;Lat;Lon;City\ntacos;30,27;-97,74;\nfog;NA;NA;San Francisco, CA\n")
    locate(path, output, text="body", latitude="lat", longitude="lon", location="city")
    assert pd.read_parquet(output)["metro"].tolist() == ["12420", "41860"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        (
            "a.csv",
            "text,a,b\n" + "hi,41.88,-87.63\n" * 5,
            {"latitude": "b", "longitude": "a"},
            "wrong way",
        ),
        ("a.csv", "text,a\nhi,41.88\n", {"latitude": "a"}, "both columns"),
        ("a.csv", "text,city\nhi,NYC\n", {}, "--location"),
        ("a.jsonl", '{"text": "hi", "city": "NYC"}', {}, "--location"),
        ("a.jsonl", '{"body": "hi"}', {}, "does not hold tweets"),
        ("a.json", json.dumps(ARCHIVE[0], indent=1)[:-9], {}, "one whole object"),
    ],
    ids=range(6),
)
def test_a_mistake_leaves_no_output(tmp_path, name, content, options, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        locate(tmp_path / name, tmp_path / "located.parquet", **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_input_is_never_the_output(tmp_path):
    path = tmp_path / "texts.parquet"
    pd.DataFrame({"text": ["hi"], "city": ["NYC"]}).to_parquet(path)
    with pytest.raises(InputError, match="also an input"):
        locate(tmp_path / "*.parquet", path, location="city")


keys = st.sampled_from(["data", "text", "geo", "coordinates", "user", "includes", "users", "id"])
leaves = st.none() | st.integers() | st.floats() | st.text(max_size=3)
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner)
)


@seeded
@given(st.dictionaries(keys, values))
def test_a_record_of_any_shape_is_a_tweet_or_is_not(record):
    for post in posts_in(record):
        assert isinstance(post.text, str)
        assert post.point is None or abs(post.point[1]) <= 90


@pytest.mark.parametrize(
    "text",
    [".@secret hi", "cc:@secret", "＠secret", "secret@example.com", "x.com/secret", "&#64;secret"],
)
def test_no_handle_survives(text):
    assert "secret" not in anonymous_text(text)


@pytest.mark.parametrize(
    ("units", "kind"),
    [
        (["TX", "ohio"], "state"),
        (["48453", "6037"], "county"),
        (["12420", "Akron, OH"], "metro area"),
    ],
)
def test_places_get_a_map(units, kind):
    assert unit_map(pd.Series([0.1, 0.2], units)).kind == kind


def test_a_map_hatches_the_places_that_are_not_clear():
    scores = pd.Series([0.1, 0.2], ["48453", "48491"])  # counties of one polygon each
    for clear, expected in [([], 2), (["48453"], 1), (["48453", "48491"], 0)]:
        layers = unit_map(scores, clear=clear).figure.axes[0].collections
        assert sum(len(layer.get_paths()) for layer in layers if layer.get_hatch()) == expected


def test_postcodes_get_no_map():
    assert unit_map(pd.Series([0.1, 0.2], ["78701", "60601"])).figure is None
