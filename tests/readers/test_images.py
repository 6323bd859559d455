import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from multicue.errors import ReadError
from multicue.readers import discover, images, limits, load, reopen

GREYS = np.add.outer(np.arange(40) * 3, np.arange(60) * 2).astype(np.uint8)
COLOURS = np.dstack([GREYS, GREYS[::-1], GREYS // 2])


def samples(path, side=1024):
    (source,) = discover([path])
    return load(source, side)


def read(path):
    (sample,) = samples(path)
    assert sample.record.status == "ok", sample.record.message
    assert sample.image.mode in ("L", "RGB")
    assert sample.size == sample.image.size
    return np.asarray(sample.image)


def saved(path, image, *args, **options):
    image.save(path, *args, **options)
    return path


def written(path, data):
    path.write_bytes(data)
    return path


def pages(path, shades):
    first, *rest = [Image.new("L", (30, 20), shade) for shade in shades]
    return saved(path, first, save_all=True, append_images=rest)


DEEP_ENCODERS = {
    "png": imagecodecs.png_encode,
    "tiff": imagecodecs.tiff_encode,
    "lzw": lambda pixels: imagecodecs.tiff_encode(pixels, compression="lzw"),
    "big-endian": lambda pixels: imagecodecs.tiff_encode(pixels, byteorder=">", compression="lzw"),
}


@pytest.mark.parametrize("encoder", DEEP_ENCODERS)
@pytest.mark.parametrize("picture", [GREYS, COLOURS, GREYS // 2], ids=["grey", "colour", "dark"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_deep_file_equals_its_8_bit_copy(tmp_path, encoder, picture, bits):
    deep = picture.astype(np.uint16) << (bits - 8)
    assert_allclose(read(written(tmp_path / "deep", DEEP_ENCODERS[encoder](deep))), picture, atol=1)


def test_deep_planes_alpha_and_white_is_zero(tmp_path):
    deep = COLOURS.astype(np.uint16) * 257
    planes = imagecodecs.tiff_encode(np.moveaxis(deep, 2, 0).copy(), photometric="rgb", planarconfig="separate")
    assert_array_equal(read(written(tmp_path / "planes", planes)), COLOURS)
    negative = imagecodecs.tiff_encode(~deep[..., 0], photometric="miniswhite")
    assert_array_equal(read(written(tmp_path / "negative", negative)), GREYS)
    alpha = np.where(GREYS > 99, 65535, 0).astype(np.uint16)
    layered = imagecodecs.png_encode(np.dstack([deep[..., 0], alpha]))
    assert_array_equal(read(written(tmp_path / "alpha", layered)), np.where(GREYS > 99, GREYS, 255))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("white", [1, 255, 4095])
def test_float_tiff(tmp_path, dtype, white):
    values = (GREYS / 255 * white).astype(dtype)
    values[0, 0] = np.nan
    assert_array_equal(read(written(tmp_path / "a.tif", imagecodecs.tiff_encode(values))), GREYS)


def test_floats_on_a_scale_of_their_own_are_stretched(tmp_path):
    values = np.array([[0, 0.6, 3]], "f4")
    assert read(written(tmp_path / "a.tif", imagecodecs.tiff_encode(values))).tolist() == [[0, 51, 255]]


def test_deep_bytes_decode_like_a_file():
    assert_array_equal(images.decode(imagecodecs.png_encode(COLOURS.astype("u2") * 257), None)[0], COLOURS)


@pytest.mark.parametrize("dtype", ["f4", "i2", "i4"])
def test_measured_values_are_stretched_past_an_outlier(tmp_path, dtype):
    values = GREYS.astype(dtype) * 10 - 1000
    values[20, 20] = 30000
    expected = GREYS * (255 / GREYS.max())
    expected[20, 20] = 255
    assert_allclose(read(written(tmp_path / "a.tif", imagecodecs.tiff_encode(values))), expected, atol=1)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "L", "RGB", "I;16"])
def test_transparent_black_is_white(tmp_path, mode):
    key = {"transparency": (0, 0, 0) if mode == "RGB" else 0} if "A" not in mode else {}
    assert read(saved(tmp_path / "a.png", Image.new(mode, (8, 8)), **key)).min() == 255


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_exif_orientation(tmp_path, orientation, suffix):
    image = Image.fromarray(COLOURS)
    image.getexif()[274] = orientation
    path = saved(tmp_path / f"a.{suffix}", image, exif=image.getexif(), **{"jpg": {"quality": 95}}.get(suffix, {}))
    expected = np.asarray(ImageOps.exif_transpose(image))
    assert np.abs(read(path) - expected.astype(int)).mean() < 3
    (small,) = samples(path, side=15)
    assert small.size == expected.shape[1::-1]
    assert small.image.size == (expected.shape[1] // 4, expected.shape[0] // 4)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_deep_file_is_turned_upright(tmp_path, suffix):
    image = Image.fromarray(GREYS.astype(np.uint16) * 257)
    image.getexif()[274] = 6
    assert_array_equal(read(saved(tmp_path / f"a.{suffix}", image, exif=image.getexif())), np.rot90(GREYS, -1))


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", "jpg"), ("CMYK", "tif"), ("P", "gif"), ("P", "png")])
def test_other_colour_modes(tmp_path, mode, suffix):
    image = Image.new("RGB", (16, 16), (204, 51, 0)).convert(mode)
    assert_allclose(read(saved(tmp_path / f"a.{suffix}", image))[8, 8], (204, 51, 0), atol=2)


def test_one_bit(tmp_path):
    path = saved(tmp_path / "a.tif", Image.fromarray(GREYS > 99), compression="group4")
    assert_array_equal(read(path), (GREYS > 99) * 255)


@pytest.mark.parametrize("name", ["a.jpg", "a.PNG", "a", "a.csv", "a.dcm"])
@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP", "JPEG2000", "PPM"])
def test_format_is_told_by_content(tmp_path, name, kind):
    assert_array_equal(read(saved(tmp_path / name, Image.fromarray(COLOURS), kind)), COLOURS)


@pytest.mark.parametrize(("size", "reduced"), [((1, 1), (1, 1)), ((5000, 3), (1024, 1)), ((2, 9000), (1, 1024))])
@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_odd_sizes(tmp_path, size, reduced, suffix):
    (sample,) = samples(saved(tmp_path / f"a.{suffix}", Image.new("L", size, 7)))
    assert (sample.size, sample.image.size) == (size, reduced)


def test_large_jpeg_is_reduced_while_decoding_and_keeps_its_native_size():
    image, buffer = Image.fromarray(GREYS).resize((1500, 1000)), io.BytesIO()
    image.save(buffer, "JPEG")
    small, size = images.decode(buffer.getvalue(), 60)
    assert size == (1500, 1000)
    assert_allclose(np.asarray(small), GREYS, atol=3)
    assert images.decode(buffer.getvalue(), None)[0].size == size


def test_each_page_is_a_record_that_reopens(tmp_path):
    path = pages(tmp_path / "a.tif", [10, 20, 30])
    found = samples(path)
    assert [s.record.id for s in found] == [f"{path}#page{page}" for page in (1, 2, 3)]
    assert [(s.record.page, s.image.getpixel((0, 0))) for s in found] == [(1, 10), (2, 20), (3, 30)]
    assert reopen(found[1].record).getpixel((0, 0)) == 20


def test_deep_pages(tmp_path):
    first, second = (Image.fromarray(picture.astype(np.uint16) * 257) for picture in (GREYS, GREYS.T.copy()))
    found = samples(saved(tmp_path / "a.tif", first, save_all=True, append_images=[second]))
    assert_array_equal(found[0].image, GREYS)
    assert_array_equal(found[1].image, GREYS.T)


def test_thumbnail_is_not_a_page(tmp_path):
    thumbnail = Image.new("L", (6, 4))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    path = saved(tmp_path / "a.tif", Image.fromarray(GREYS), save_all=True, append_images=[thumbnail])
    assert_array_equal(read(path), GREYS)


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_animation_gives_its_first_frame(tmp_path, suffix):
    (sample,) = samples(pages(tmp_path / f"a.{suffix}", [0, 120, 240]))
    assert np.asarray(sample.image).max() < 5
    assert "first frame" in sample.record.message


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "JPEG2000", "deep PNG", "deep TIFF"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.9])
def test_cut_off_file_is_one_error(tmp_path, kind, kept):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint16 if "deep" in kind else np.uint8)
    path = saved(tmp_path / "a", Image.fromarray(noise), kind.removeprefix("deep "))
    data = path.read_bytes()
    (sample,) = samples(written(path, data[: int(len(data) * kept)]))
    assert (sample.record.status, sample.image) == ("error", None)
    assert "cut off" in sample.record.message


@pytest.mark.parametrize("kept", np.arange(0.1, 0.99, 0.04).round(2))
def test_pages_of_a_cut_off_file_are_never_lost_silently(tmp_path, kept):
    data = pages(tmp_path / "a.tif", [10, 20, 30]).read_bytes()
    found = samples(written(tmp_path / "a.tif", data[: int(len(data) * kept)]))
    assert found[-1].record.status == "error"


@pytest.mark.parametrize("side", [13_000, 100_000])
def test_too_many_pixels_are_refused_by_the_header(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    with pytest.raises(ReadError, match=r"limit.*150,000,000"):
        images.decode(data, 1024)


def test_page_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PAGES", 3)
    assert len(samples(pages(tmp_path / "a.tif", range(3)))) == 3
    assert "more than 3 pages" in samples(pages(tmp_path / "b.tif", range(4)))[0].record.message
    monkeypatch.setattr(images, "MAX_FILE_PIXELS", 1799)
    assert "1,800 pixels" in samples(tmp_path / "a.tif")[0].record.message


def test_reopen_is_native_by_default_and_none_without_the_file(tmp_path):
    path = saved(tmp_path / "a.png", Image.new("L", (2048, 10)))
    (sample,) = load(discover([path])[0])
    assert sample.image.width == limits.WORKING_SIDE
    assert reopen(sample.record).size == (2048, 10)
    path.unlink()
    assert reopen(sample.record) is None
