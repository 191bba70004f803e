"""The normals that a scheme takes beyond the model's own noises, which are given by name."""

import json

import numpy as np
import pytest
from command import refused, run
from numpy.testing import assert_allclose


def test_each_is_a_brownian_motion_that_leaves_the_rest_alone(simulate, device, request):
    models = [each for each in json.loads(run("models --json").stdout) if each["extra_noises"]]
    assert {"rbergomi", "bergomi", "rough_heston", "vasicek"} <= {each["name"] for each in models}
    eps = np.finfo("f4" if request.node.callspec.params["simulate"] == "f32" else "f8").eps
    for model in models:
        words = [
            model["name"],
            "kappa=1,2,3,4" * (model["name"] == "adg"),
            "--steps 4 --paths 4000",
        ]
        names = [model["components"][0], *model["noises"], *model["extra_noises"]]
        paths = simulate(*words, "--component", ",".join(names))
        alone = simulate(*words, "--component", names[0])
        # A GPU has a kernel for each choice of components, and its compiler fuses other products.
        last_places = 0 if device == "cpu" else 4 * eps * abs(alone).max()
        assert_allclose(paths[:, 0], alone, rtol=0, atol=last_places)
        assert_allclose(np.cov(paths[:, 1:, -1].T), np.eye(len(names) - 1), atol=0.1)


@pytest.mark.parametrize(
    ("model", "noises"), [("vasicek", "w,rest"), ("hull_white_2f", "w1,w2,rest1,rest2")]
)
def test_with_them_a_gaussian_path_is_a_linear_function_of_its_noise(simulate, model, noises):
    paths = simulate(model, "--steps 3 --paths 60 --component", f"integral,{noises}")
    shocks = np.column_stack([np.ones(60), paths[:, 1:, 1:].reshape(60, -1)])
    weights = np.linalg.lstsq(shocks, paths[:, 0], rcond=None)[0]
    assert_allclose(shocks @ weights, paths[:, 0], rtol=0, atol=1e-7)


def test_only_those_that_the_parameters_use_exist():
    refused("simulate adg --component w2", saying="no component 'w2', but r, integral, x1, w1")
