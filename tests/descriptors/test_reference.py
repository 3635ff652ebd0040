"""Our values against an independent implementation, and against the peers' own output."""

import gzip
import json
from functools import cache

import numpy as np
import pytest
from samples import DATA

import pssmkit
from pssmkit.descriptors.catalog import CATALOG, SETS, parse

# Function -> our descriptor for each of its results, and its parameters' names.
PSSMCOOL = {
    "aac_pssm": ("aac_pssm", {}),
    "aadp_pssm": ("aadp_pssm", {}),
    "AATP_TPC": (["tpc", "aatp"], {}),
    "AB_PSSM": ("ab_pssm", {}),
    "Averag_Block": ("average_block", {}),
    "consunsus_sequence": ("consensus_sequence", {}),
    "DFMCA_PSSM": ("dmaca_pssm", {"n": "window"}),
    "disulfid": ("disulfide_pssm", {}),
    "dpc_pssm": ("dpc_pssm", {}),
    "dwt_PSSM": ("dwt_pssm", {}),
    "EDP_EEDP_MEDP": (["edp", "eedp", "medp"], {}),
    "FPSSM": (["d_fpssm:normalize=false", "s_fpssm"], {"hk": "alphabet"}),
    "FPSSM2": ("fpssm_pair:normalize=false", {"hk": "alphabet"}),
    "k_separated_bigrams_pssm": ("k_separated_bigrams_pssm", {"k": "k"}),
    "LPC_PSSM": ("lpc_pssm", {}),
    "pse_pssm": ("pse_pssm", {"g": "lag"}),
    "pssm_ac": ("pssm_ac", {"lg": "max_lag"}),
    "PSSMBLOCK": ("pssm_block", {"N": "levels"}),
    "rpssm": ("rpssm", {}),
    "scsh2": ("scsh2", {"k": "k"}),
    "single_Average": ("single_average", {}),
    "smoothed_PSSM": ("smoothed_pssm", {"ws": "smoothing_window", "w": "sliding_window"}),
    "SVD_PSSM": ("svd_pssm", {}),
    "trigrame_pssm": ("tri_gram_pssm", {}),
}
PSSMCOOL_ROUNDING = {
    "single_Average": 5e-4,
    "SVD_PSSM": 5e-4,
    "FPSSM2": 5e-3,
    "dwt_PSSM": 1e-4,
    "pssm_ac": 1e-4,
}
POSSUM_OPTIONS = {
    "smoothed_pssm": {"a": "smoothing_window", "b": "sliding_window"},
    "k_separated_bigrams_pssm": {"a": "k"},
    "pse_pssm": {"a": "lag"},
    "dp_pssm": {"a": "alpha"},
    "pssm_ac": {"a": "max_lag"},
    "pssm_cc": {"a": "max_lag"},
}


@pytest.fixture(params=["bundled", pytest.param("shared", marks=pytest.mark.outside_data)])
def folder(request):
    return (DATA if request.param == "bundled" else request.getfixturevalue("shared")) / "reference"


@cache
def profiles(folder):
    return pssmkit.read_profiles(folder / "inputs")


def records(folder, name):
    return json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))


def ours(folder, record, spec, names=None):
    base = parse(spec)
    settings = {key: getattr(base, key) for key in base.parameters()}
    settings |= {(names or {}).get(key, key): value for key, value in record["params"].items()}
    descriptor = type(base)(**settings)
    if descriptor.kind == "pair":
        pair = tuple(name.removesuffix(".pssm") for name in record["input"])
        return pssmkit.extract(profiles(folder), descriptor, pairs=[pair]).values
    features = pssmkit.extract(profiles(folder)[record["input"].removesuffix(".pssm")], descriptor)
    return features.keys[descriptor.name][0] if descriptor.kind == "text" else features.values


def assert_close(values, expected, record, **tolerance):
    label = f"{record.get('name') or record['function']} {record['params']} {record['input']}"
    if isinstance(values, str):
        assert values == expected, label
    else:
        np.testing.assert_allclose(values.ravel(), np.ravel(expected), err_msg=label, **tolerance)


@pytest.mark.parametrize("name", ["expected", "expected-params"])
def test_expected_values(folder, name):
    checked = set()
    for record in records(folder, name):
        assert_close(ours(folder, record, record["name"]), record["values"], record, rtol=1e-8, atol=1e-9)
        checked.add(record["name"])
    assert len(checked) == {"expected": 49, "expected-params": 22}[name]
    assert checked <= set(CATALOG)


def test_pssmcool_wherever_it_has_no_defect(folder):
    checked = set()
    for record in records(folder, "pssmcool-0.2.4"):
        function = record["function"]
        if function not in PSSMCOOL or "error" in record or "v" in record["params"]:
            continue
        specs, names = PSSMCOOL[function]
        values = record["values"]["rows"] if function == "disulfid" else record["values"]
        for spec, expected in (
            zip(specs, values, strict=True) if isinstance(specs, list) else [(specs, values)]
        ):
            rounding = PSSMCOOL_ROUNDING.get(function, 5e-5)
            assert_close(ours(folder, record, spec, names), expected, record, rtol=0, atol=rounding + 1e-9)
        checked.add(function)
    assert checked == set(PSSMCOOL)


def test_pssmcool_before_its_geary_part(folder):
    found = [record for record in records(folder, "pssmcool-0.2.4") if record["function"] == "MBMGACPSSM"]
    assert found
    for record in found:
        assert_close(
            ours(folder, record, "mbmgac_pssm")[0, :380], record["values"][:380], record, atol=5.01e-4
        )


def test_the_possum_set_gives_possums_numbers(folder):
    specs = {spec.partition(":")[0]: spec for spec in SETS["possum"]}
    checked = set()
    for record in records(folder, "possum"):
        name = record["function"]
        if (name, record["input"]) == (
            "dp_pssm",
            "E5XXL2.pssm",
        ):  # rounding noise misplaces one of POSSUM's ties
            continue
        values = ours(folder, record, specs[name], POSSUM_OPTIONS.get(name))
        assert_close(values, record["values"], record, rtol=1e-9, atol=1e-12)
        checked.add(name)
    assert checked == set(specs)
    assert len(checked) == 21


def test_protr(folder):
    specs = {"extractPSSMAcc": "pssm_acc", "extractPSSMFeature": "pssm_feature"}
    found = records(folder, "protr-1.7-5")
    assert {record["function"] for record in found} == set(specs)
    for record in found:
        values = ours(folder, record, specs[record["function"]], {"lag": "max_lag"})
        assert_close(values, record["values"], record, rtol=1e-9, atol=1e-12)
