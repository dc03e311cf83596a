"""Saving and loading."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rmquantile as rq

KEPT = Path(__file__).with_name("quantiles-format-1.npz")


def altered(header=(), save=np.savez, **arrays):
    """Return the kept file with some entries replaced."""
    with np.load(KEPT) as content:
        old = dict(content)
    text = json.dumps(json.loads(old["header"].tobytes()) | dict(header)).encode()
    file = io.BytesIO()
    save(file, **(old | {"header": np.frombuffer(text, np.uint8)} | arrays))
    return file


@pytest.mark.parametrize("center", ["median", "mean", "mode", rq.latlon([10], [20])])
@pytest.mark.parametrize("regions", ["caps", "strips", "bands"])
@pytest.mark.parametrize("weights", [None, np.arange(90) % 4])
def test_saving_and_pickling_keep_every_answer(tmp_path, regions, center, weights):
    lat, lon = np.random.default_rng(0).normal(15, 9, (2, 90)).round(-1)
    lat[4] = np.nan
    y, new = rq.latlon(lat, lon), rq.latlon(lon[50:] + 0.3, lat[50:] + 0.1)
    q = rq.quantiles(y, regions, center=center, weights=weights, nan_policy="omit").calibrate(
        new[:25]
    )
    q.save(tmp_path / "fit")
    for copy in (rq.load(str(tmp_path / "fit")), pickle.loads(pickle.dumps(q))):
        pd.testing.assert_frame_equal(copy.to_frame(), q.to_frame())
        np.testing.assert_array_equal(copy.level(new), q.level(new))
        np.testing.assert_array_equal(copy.data.resolution, y.resolution)
        assert copy.summary() == q.summary()


def test_a_file_of_the_first_format_still_opens():
    q = rq.load(KEPT)
    assert (q.data.names, q.n_held_out) == (("phi", "psi"), 4)
    np.testing.assert_array_equal(q.data.coordinates[:2], [[-60, -40], [-70, -30]])
    np.testing.assert_array_equal(q.ranks, [2, 0, 1, 1, np.nan, 2, 1, 2, 2, 1])
    np.testing.assert_allclose(q.median.coordinates, [[-70.0, -30.0]])


def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def disk_full(stream, **arrays):
        stream.write(b"PK")
        raise OSError("No space left on device")

    path = tmp_path / "fit.npz"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(np, "savez", disk_full)
    with pytest.raises(OSError, match="No space"):
        rq.load(KEPT).save(path)
    assert path.read_bytes() == b"earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_saving_over_a_private_file_keeps_it_private(tmp_path):
    path = tmp_path / "fit.npz"
    path.touch(mode=0o600)
    before = path.stat().st_mode
    rq.load(KEPT).save(path)
    assert path.stat().st_mode == before


def test_missing_paths_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        rq.load(tmp_path / "absent.npz")
    with pytest.raises(FileNotFoundError, match="absent"):
        rq.load(KEPT).save(tmp_path / "absent" / "fit.npz")


@pytest.mark.parametrize("header", [{"version": 3}, {"kind": "something new"}])
def test_a_newer_file_asks_for_an_upgrade(header):
    with pytest.raises(ValueError, match="newer release"):
        rq.load(altered(header))


@pytest.mark.parametrize(
    "changes",
    [
        {"header": {"format": "other"}},
        {"header": {"n_rings": 10**12}},
        {"header": {"n_rays": 4.0}},
        {"header": {"roles": ["free", "free"]}},
        {"header": {"center": [0, 1]}},
        {"header": {"data": []}},
        {"dealt": np.zeros(9, dtype=int)},
        {"dealt": np.arange(9) - 1},
        {"distinct": np.full(9, 10**9)},
        {"frame": np.eye(4)},
        {"frame": np.full((4, 4), 1e300)},
        {"grid": np.full((9, 4), np.nan)},
        {"held_out": np.ones((2, 4))},
        {"data_columns": np.zeros((10, 2))},
        {"points": np.array([print], dtype=object)},
        {"save": np.savez_compressed, "padding": np.zeros(10**6)},
    ],
    ids=lambda changes: "-".join(changes),
)
def test_an_altered_file_is_refused(changes):
    with pytest.raises(ValueError, match="damaged"):
        rq.load(altered(**changes))


def test_a_claim_to_a_huge_array_allocates_nothing():
    file = altered()
    with zipfile.ZipFile(file, "a") as members, members.open("huge.npy", "w") as member:
        claim = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
        np.lib.format.write_array_header_1_0(member, claim)
    with pytest.raises(ValueError, match="does not hold the numbers"):
        rq.load(file)


@settings(max_examples=300)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_truncated_and_flipped_bytes_are_refused_or_harmless(where, flip):
    content = bytearray(KEPT.read_bytes())
    place = int(where * len(content))
    with pytest.raises(ValueError, match="damaged"):
        rq.load(io.BytesIO(content[:place]))
    content[place] ^= flip
    try:
        q = rq.load(io.BytesIO(content))
    except ValueError:
        return
    np.testing.assert_array_equal(q.signs, rq.load(KEPT).signs)
