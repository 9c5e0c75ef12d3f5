from xml.etree import ElementTree

import pytest

from kg.errors import InputError
from kg.learning.plots import curve_figure, new_figure, save_figure


def test_curves_keep_their_points_and_their_names_as_text(tmp_path):
    figure = curve_figure({"_a $x^$": ([0, 1], [1, 0]), "b": ([0], [2])}, x="Recall", y="Precision")
    [axes] = figure.axes
    assert [line.get_ydata().tolist() for line in axes.lines] == [[1, 0], [2]]
    assert len(axes.get_legend().get_texts()) == 2
    save_figure(figure, tmp_path / "curves.SVG")
    assert "Precision" in (tmp_path / "curves.SVG").read_text()


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        save_figure(curve_figure({}, x="", y=""), tmp_path / "curves.txt")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_an_svg_is_well_formed_whatever_a_label_holds(tmp_path):
    figure = new_figure()
    figure.suptitle("a\x01b")
    save_figure(figure, tmp_path / "a.svg")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
