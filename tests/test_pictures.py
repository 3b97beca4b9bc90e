"""PNG files, made and judged by Pillow."""

from pathlib import Path

import numpy as np
import pytest
from conftest import pass_through
from PIL import Image, ImageSequence

pytestmark = pytest.mark.usefixtures("workdir")

TYPES = {"float32": "f32", "float64": "f64", "uint8": "u8", "int64": "i64", "bool": "bool"}
BYTES = np.random.default_rng(1).integers(0, 256, (5, 7, 3), np.uint8)
RAMP = np.linspace(0, 1, 33)[None, :]


def draw(stnc, field, style=""):
    np.save("u.npy", field)
    declared = f"{TYPES[field.dtype.name]}[{', '.join('abc'[: field.ndim])}]"
    pass_through(stnc, declared, "u.npy", f"u.png{style}")
    Image.open("u.png").verify()
    return Image.open("u.png")


def pixels(stnc, field, style=""):
    return np.asarray(draw(stnc, field, style).convert("RGB")).astype(int)


def read(stnc, image, declared):
    image.save("in.png")
    pass_through(stnc, declared, "in.png", "u.npy")
    return np.load("u.npy")


def lightness(colours):
    """CIE L*, which is not the model that the maps were made in."""
    shares = colours / 255
    light = np.where(shares > 0.04045, ((shares + 0.055) / 1.055) ** 2.4, shares / 12.92)
    return 116 * np.cbrt(light @ [0.2126, 0.7152, 0.0722]) - 16


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_every_kind_of_picture_is_read(stnc, mode):
    image = Image.fromarray(BYTES).convert(mode)
    colours = np.asarray(image.convert("RGB"))
    assert (read(stnc, image, "u8[a, b, 3]") == colours).all()
    luma = colours @ [0.2126, 0.7152, 0.0722] / 255
    np.testing.assert_allclose(read(stnc, image, "f64[a, b]"), luma)


def test_deep_samples_follow_the_type(stnc):
    image = Image.fromarray(np.array([[0, 1, 514, 65535]], np.uint16))
    assert read(stnc, image, "u16[a, b]").tolist() == [[0, 1, 514, 65535]]
    assert read(stnc, image, "u8[a, b]").tolist() == [[0, 0, 2, 255]]
    assert read(stnc, image, "bool[a, b]").tolist() == [[False, True, True, True]]
    assert read(stnc, image, "f64[a, b]").tolist() == [[0, 1 / 65535, 514 / 65535, 1]]
    assert "65535" in pass_through(stnc, "i16[a, b]", "in.png", "u.npy", status=1).stderr


def test_pictures_come_back_as_they_were(stnc):
    grey = BYTES[..., 0]
    assert np.array_equal(draw(stnc, grey), grey)
    assert np.array_equal(draw(stnc, grey / 255, ":grey,0..1"), grey)
    assert np.array_equal(draw(stnc, grey > 99), 255 * (grey > 99))
    assert np.array_equal(draw(stnc, BYTES), BYTES)
    assert np.array_equal(draw(stnc, BYTES / 255), BYTES)


def test_sequential_colours_lighten_evenly(stnc):
    steps = np.diff(lightness(pixels(stnc, 20 + 80 * RAMP)[0]))
    assert 2 < steps.min() < steps.max() < 3.6
    assert np.array_equal(pixels(stnc, RAMP - 0.01), pixels(stnc, RAMP))


def test_signed_data_are_white_at_zero(stnc):
    blue, zero, pink, red = pixels(stnc, np.array([[-4, 0, 1, 4]]))[0]
    assert zero.min() == zero.max() > 240
    assert (blue.argmax(), pink.argmax(), red.argmax()) == (2, 0, 0)
    assert lightness(blue) == pytest.approx(lightness(red), abs=3)
    assert (pixels(stnc, np.array([[-1, 0, 4]]))[0, 1:] == [zero, red]).all()


def test_values_that_are_not_finite_leave_the_scale_alone(stnc):
    row = pixels(stnc, np.array([[1, 2, -np.inf, np.inf, np.nan]]))[0]
    assert row[2:].tolist() == [row[0].tolist(), row[1].tolist(), [150, 150, 150]]
    assert (row[:2] == pixels(stnc, RAMP)[0, [0, -1]]).all()


@pytest.mark.parametrize(
    "values", [[0, 0], [np.nan], [-1.7e308, 1.7e308], [0, 5e-324], [1, 1 + 2**-52], [1.7e308]]
)
def test_extreme_ranges_make_pictures(stnc, values):
    assert draw(stnc, np.array(values, float)).size == (800, 450)
    assert draw(stnc, np.array([values], float), ":legend").height == 160


def test_zoom_flip_and_legend(stnc):
    field = BYTES[..., 0] / 1
    plain = pixels(stnc, field)
    assert np.array_equal(pixels(stnc, field, ":x3,flip"), plain[::-1].repeat(3, 0).repeat(3, 1))
    framed = pixels(stnc, field, ":legend")
    assert np.array_equal(framed[:5, :7], plain)
    assert framed[12, 25].tolist() == plain[np.unravel_index(field.argmax(), field.shape)].tolist()


def test_animation_has_one_scale(stnc):
    field = np.random.default_rng(2).random((4, 90, 80)) + np.arange(4)[:, None, None]
    frames = [np.array(frame) for frame in ImageSequence.Iterator(draw(stnc, field))]
    assert np.array_equal(np.vstack(frames), pixels(stnc, field.reshape(-1, 80)))


def curve_pixels(picture):
    """The rows and columns that have a colour: axes and numbers are grey."""
    return np.nonzero(np.ptp(picture, axis=2) > 40)


def test_plot_follows_the_values(stnc):
    y, x = curve_pixels(pixels(stnc, np.linspace(0, 1, 50) ** 2))
    across, up = (x - x.min()) / np.ptp(x), (y.max() - y) / np.ptp(y)
    np.testing.assert_allclose(up, across**2, atol=0.015)
    y, _ = curve_pixels(pixels(stnc, np.arange(3.0).repeat(9).reshape(3, 9), ":lines"))
    assert (np.diff(np.unique(y)) > 100).sum() == 2


def test_long_plot_keeps_a_spike_and_a_gap(stnc):
    field = np.zeros(100_000)
    field[25_001], field[60_000:80_000] = 1, np.nan
    y, x = curve_pixels(pixels(stnc, field))
    across = (x - x.min()) / np.ptp(x)
    assert across[y.argmin()] == pytest.approx(0.25, abs=0.01)
    assert not ((across > 0.61) & (across < 0.79)).any()


def test_mask_in_and_sparse_field_out(stnc):
    Path("sea.stn").write_text("sparse Sea[ny, nx]\nkernel k(out u: f32[Sea]) { u[:, i] = i }\n")
    wet = BYTES[..., 0] > 99
    Image.fromarray(wet).save("sea.png")
    stnc("run", "sea.stn", "--target=ref", "Sea=sea.png", "--save", "u=sea.png")
    assert np.array_equal(Image.open("sea.png"), pixels(stnc, np.where(wet, np.arange(7), np.nan)))


@pytest.mark.parametrize(
    ("declared", "source", "target", "status", "message"),
    [
        ("f32[2, 2]", "1", "u.png:jet", 2, "but got 'jet'"),
        ("f32[2, 2]", "1", "u.png:1..1", 2, "the lower first"),
        ("f32[2, 2]", "1", "u.png:0,5..1", 2, "but got '0'"),
        ("f32[2, 2]", "1", "u.png:x0", 2, "x1 to x64"),
        ("f32", "1", "u.png", 2, "1 to 3 axes"),
        ("f32[0, 2]", "1", "u.png", 1, "empty"),
        ("f32[1, 1000001]", "1", "u.png", 1, "pixels wide"),
        ("f32[n]", "in.png", "u.png", 1, "expected 1 axis"),
        ("f32[a, b]", "in.png:flip", "u.png", 2, "without ':flip'"),
        ("f32[a, b]", "cut.png", "u.png", 1, "cut.png: this is not a sound PNG"),
    ],
)
def test_refusals(stnc, workdir, declared, source, target, status, message):
    Image.fromarray(BYTES).save("in.png")
    Path("cut.png").write_bytes(Path("in.png").read_bytes()[:90])
    assert message in pass_through(stnc, declared, source, target, status).stderr
    assert {path.name for path in workdir.iterdir()} == {"in.png", "cut.png", "keep.stn"}
