from xml.etree import ElementTree

from retrieval.charts import Axis, Chart, Point, Series
from retrieval.spreadsheets import csv_parts


def test_users_text_stays_text_in_a_chart():
    name = '<script>"&'
    points = [Point(1, 2, title=name, link=name, label=name)]
    figure = ElementTree.fromstring(
        str(Chart(name, Axis(name), Axis(name), [Series(name, points)]))
    )
    assert figure.find(".//script") is None
    assert figure.find(".//title").text == figure.find(".//a").get("href") == name


def test_labels_of_points_that_coincide_do_not():
    marks = [Series(name, [Point(0.9, 0.9, label=name)], "cross") for name in ("one", "two")]
    figure = ElementTree.fromstring(str(Chart("", Axis("", up=1), Axis("", up=1), marks)))
    one, two = (float(t.get("y")) for t in figure.iter("text") if t.text in ("one", "two"))
    assert abs(one - two) >= 12


def test_labels_at_the_origin_keep_off_the_axis():
    marks = [Series(name, [Point(0, 0, label=name)], "cross") for name in ("one", "two")]
    figure = ElementTree.fromstring(str(Chart("", Axis("", up=1), Axis("", up=1), marks)))
    one, two = (float(t.get("y")) for t in figure.iter("text") if t.text in ("one", "two"))
    assert two <= one - 12


def test_a_spreadsheet_takes_no_cell_for_a_formula():
    text = "".join(csv_parts(["a", "b"], [["=1+1", -1], [" @x", "ok"]]))
    assert text == "a,b\r\n'=1+1,-1\r\n' @x,ok\r\n"
