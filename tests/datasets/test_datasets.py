import numpy as np
import pytest
from numpy.testing import assert_allclose

import rmquantile as rq
from rmquantile.distributions import VonMisesFisher


def test_comets_hold_halleys_elements_and_the_kreutz_sungrazers():
    comets = rq.datasets.comets().set_index("name")
    assert comets.index.is_unique
    assert comets.notna().all(axis=None)
    halley = comets.loc["1P/Halley", ["perihelion", "node", "inclination"]].astype(float)
    assert_allclose(halley, [111.33, 58.42, 162.26], atol=0.01)
    near_node_zero = np.cos(np.radians(comets["node"])) > np.cos(np.radians(45))
    cluster = comets[near_node_zero & comets["perihelion"].between(57, 115)]
    assert 0.3 < len(cluster) / len(comets) < 0.4
    assert cluster["inclination"].median() == pytest.approx(144, abs=1)


def test_winds_have_no_direction_when_calm_and_no_impossible_speed():
    winds = rq.datasets.winds()
    assert winds["time"].is_monotonic_increasing
    assert (winds["time"].dt.tz_convert("Etc/GMT+5").dt.hour == winds["hour"]).all()
    for airport in ("ewr", "jfk", "lga"):
        direction, speed = winds[f"{airport}_direction"], winds[f"{airport}_speed"]
        assert set(direction.dropna()) == set(range(10, 361, 10))
        assert direction[speed == 0].isna().all()
        assert 30 < speed.max() < 60
    pairs = winds[["jfk_direction", "lga_direction"]].dropna()
    assert (len(pairs), len(pairs.drop_duplicates())) == (7923, 634)


@pytest.mark.parametrize(
    ("polarity", "count", "mean", "precision"),
    [("normal", 75, (16.3, -80.8), 26.0), ("reversed", 46, (186.8, 77.7), 27.2)],
)
def test_palaeomagnetic_means_are_the_published_ones(polarity, count, mean, precision):
    sites = rq.datasets.palaeomagnetic_sites()
    sites = sites[sites["polarity"] == polarity]
    fitted = VonMisesFisher.fit(rq.decinc(sites["dec"], sites["inc"]))
    assert len(sites) == count
    assert_allclose(fitted.mu.coordinates[0], mean, atol=0.06)
    # Fisher's k has n − 1 where maximum likelihood has n.
    assert fitted.kappa * (count - 1) / count == pytest.approx(precision, abs=0.1)


def test_protein_angles_obey_stereochemistry():
    proteins = rq.datasets.proteins()
    assert not proteins.duplicated(["entry", "position"]).any()
    assert not proteins.duplicated(["phi", "psi"]).any()
    assert (proteins["entry"].nunique(), proteins["residue"].nunique()) == (50, 20)
    phi = proteins.groupby("residue")["phi"]
    # Proline's ring fixes φ, and only glycine is as much at ease with either sign.
    assert phi.get_group("PRO").between(-100, -40).mean() > 0.97
    positive = phi.apply(lambda angles: (angles > 0).mean())
    assert positive["GLY"] > 0.5
    assert positive.drop("GLY").max() < 0.2
    helix = proteins[proteins["phi"].between(-90, -40) & proteins["psi"].between(-70, -10)]
    assert len(helix) > len(proteins) / 3
    assert_allclose(helix[["phi", "psi"]].median(), [-63, -42], atol=3)


@pytest.mark.parametrize("name", rq.datasets.__all__)
def test_each_call_gives_a_fresh_table_that_its_docstring_describes(name):
    load = getattr(rq.datasets, name)
    table = load()
    assert f"{len(table):,}" in load.__doc__
    assert all(f"``{column}``" in load.__doc__ for column in table)
    table["extra"] = 1
    assert "extra" not in load()


def test_each_slip_lies_in_its_fault_and_the_poles_have_the_known_main_axis():
    table = rq.datasets.faults()
    poles = rq.planes(table["strike"], table["dip"]).vectors
    slips = rq.decinc(table["slip_trend"], table["slip_plunge"], axial=True)
    assert_allclose((poles * slips.vectors).sum(axis=1), 0, atol=1e-3)
    main = slips.with_vectors(np.linalg.eigh(poles.T @ poles)[1][:, -1])
    assert_allclose(main.coordinates, [[324.1, 1.7]], atol=0.05)


def test_replicates_of_a_drilling_position_are_close_whatever_their_signs():
    table = rq.datasets.drill_rotations()
    y = rq.rotations(table[["w", "x", "y", "z"]], scalar_first=True)
    assert (len(y), y.missing.sum()) == (720, 106)
    cells = table.dropna().groupby(["subject", "joint", "position"]).groups.values()
    reach = [y.manifold.distance(y.vectors[rows], y.vectors[rows[0]]).max() for rows in cells]
    assert np.degrees(np.median(reach)) < 15
