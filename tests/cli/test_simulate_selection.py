"""Keeping some times and components, and the plot."""

from xml.etree import ElementTree

import numpy as np
import pytest
from command import array_from, assert_close, refused, rows_of, run

HESTON = "simulate heston --steps 12 --horizon 3 --paths 5 --seed 1"


def test_components_come_in_the_order_asked():
    whole = array_from(HESTON, "--noise")
    assert whole.shape == (5, 4, 13)
    np.testing.assert_array_equal(array_from(HESTON), whole[:, :2])
    np.testing.assert_array_equal(array_from(HESTON, "--component v"), whole[:, 1])
    for words in ["--component w2,s kappa=1.5", "--component=w2 --component s kappa=1.5"]:
        np.testing.assert_array_equal(array_from(HESTON, words), whole[:, [3, 0]])


def test_csv_names_each_component_and_time():
    header, *rows = rows_of(run(HESTON, "--paths 2 --first-path 7 --at 0.25,3").stdout)
    assert header == ["time", "path_7_s", "path_7_v", "path_8_s", "path_8_v"]
    table = np.array(rows, dtype=float)
    assert_close(table[:, 0], [0.25, 3], 0)
    whole = array_from(HESTON, "--paths 2 --first-path 7")
    assert_close(table[:, 1:], whole[..., [1, 12]].reshape(4, 2).T, 0)


def test_the_driving_noise_is_the_models_own():
    job = "--steps 40 --paths 3 --seed 1"
    s, w = array_from("simulate gbm mu=0.1 sigma=0.3 --noise", job).swapaxes(0, 1)
    assert_close(s, np.exp(0.055 * np.linspace(0, 1, 41) + 0.3 * w))
    driver = array_from("simulate fou hurst=0.2 --component w", job)
    assert_close(driver, array_from("simulate fbm hurst=0.2", job))


def test_the_plot_has_a_panel_for_each_component():
    run(HESTON, "--plot p.svg -o p.npy")
    texts = [node.text for node in ElementTree.parse("p.svg").iter() if node.tag.endswith("text")]
    assert {"heston: 4 paths over the quantiles of 4000", "s", "v", "5% to 95%"} <= set(texts)
    np.testing.assert_array_equal(np.load("p.npy"), array_from(HESTON))


def test_the_legend_shades_each_band_as_the_plot_does():
    run("simulate bm --steps 8 --seed 1 --plot p.svg")
    paths = ElementTree.parse("p.svg").iterfind(".//{*}path[@fill-opacity]")
    outer_key, *inner_key, outer, inner = (path.get("fill-opacity") for path in paths)
    assert (outer_key, inner_key) == (outer, [outer, inner])


def test_the_plot_stays_within_an_array():
    np.save("h.npy", np.linspace(0.1, 0.9, 30))
    run("simulate fbm hurst=@h.npy --steps 8 --seed 1 --first-path 5 --plot p.svg")
    with open("p.svg") as file:
        assert "fbm: 1 path over the quantiles of 25<" in file.read()


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("--every 5", "must divide the 12 steps"),
        ("--at 0.3", "between the grid's 0.25 and 0.5"),
        ("--at 3.25", "outside the grid"),
        ("--at 1,0.5", "must rise"),
        ("--at 1,,2", "between commas"),
        ("--at 1 --every 2", "only one"),
        ("--events 3", "no event times"),
        ("--component price", "no component 'price', but s, v, w1, w2"),
        ("--component s,s", "twice"),
        ("--plot -", "both write standard output"),
    ],
)
def test_bad_selections_are_refused(words, saying):
    refused(HESTON, words, saying=saying)


def test_a_model_with_no_gaussian_noise_says_so():
    refused("simulate cir --noise", saying="no Gaussian noise")
