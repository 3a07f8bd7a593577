import contextlib
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rusty_nav.errors import InputError
from rusty_nav.world.layouts import parse_layout, parse_movingai
from rusty_nav.world.map_files import load_map

GREYS = np.array([[0, 89, 90, 150], [191, 192, 205, 255]], np.uint8)
TRINARY = [[-1, 0, -1, 0], [100, 100, -1, -1]]  # south first
YAML = (
    'image: map.png\nresolution: 0.05\norigin: [1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\n'
    'free_thresh: 0.25\n'
)


def load(folder, text=YAML, image=None, name='map.yaml'):
    (image or Image.fromarray(GREYS)).save(folder / 'map.png')
    (folder / name).write_bytes(text.encode())
    return load_map(folder / name)


def test_grey_205_is_unknown_whatever_the_threshold(tmp_path):
    assert load(tmp_path).pixels.tolist() == TRINARY


def test_negate_scale_and_raw(tmp_path):
    assert load(tmp_path, YAML.replace('negate: 0', 'negate: true')).pixels.tolist() == [
        [100, 100, -1, 100],
        [0, -1, -1, -1],
    ]
    assert load(tmp_path, YAML + 'mode: scale').pixels.tolist() == [
        [0, 0, 0, 0],
        [100, 100, 99, 40],
    ]
    assert load(tmp_path, YAML + 'mode: raw').pixels.tolist() == [[-1] * 4, [0, 89, 90, -1]]


def test_the_origins_yaw_counts(tmp_path):
    grid = load(tmp_path, YAML.replace('[1, 2, 0]', f'[1, 2, {np.pi / 2}]')).grid
    assert grid.centres(3) == pytest.approx(0.975 + 2.175j)
    assert grid.index_at(0.975 + 2.175j) == 3


@pytest.mark.parametrize('mode', ['RGB', 'RGBA', 'LA', 'P', '16 bit'])
def test_any_kind_of_image_gives_the_same_grid(tmp_path, mode):
    image = (
        Image.fromarray(GREYS.astype(np.uint16) * 257)
        if mode == '16 bit'
        else Image.fromarray(GREYS).convert(mode)
    )
    assert load(tmp_path, image=image).pixels.tolist() == TRINARY


@pytest.mark.parametrize('scale', [1, 257])
def test_ascii_images_give_the_same_grid(tmp_path, scale):
    (tmp_path / 'a.pgm').write_text(
        f'P2\n# by hand\n4 2\n{255 * scale}\n'
        + ' '.join(str(int(grey) * scale) for grey in GREYS.flat)
        + '\n'
    )
    assert load(tmp_path, YAML.replace('map.png', 'a.pgm')).pixels.tolist() == TRINARY


def test_a_pixel_that_is_not_opaque_is_unknown(tmp_path):
    image = Image.fromarray(np.array([[[255, 255], [255, 254], [0, 0]]], np.uint8))
    assert load(tmp_path, image=image).pixels.tolist() == [[0, -1, -1]]


@pytest.mark.parametrize(
    'text',
    [
        '\ufeff' + YAML,
        YAML.replace('\n', '\r\n'),
        YAML.replace('\n', ' \t\n') + '\n\n',
        YAML.replace(': ', ':\t'),
        YAML.replace('0.05', '5e-2'),
        YAML.replace('0.05', '"0.05"'),
        YAML.replace('negate: 0', 'negate: False'),
        YAML + 'mode: Trinary',
    ],
)
def test_yaml_as_people_save_it(tmp_path, text):
    folder = tmp_path / 'entrepôt n°1'
    folder.mkdir()
    site = load(folder, text, name='my map.YML')
    assert (site.pixels.tolist(), site.grid.resolution) == (TRINARY, 0.05)


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        ('', 'empty'),
        ('- a', 'key: value'),
        (YAML[:48], 'not valid YAML|missing'),
        ('a: ' + '[' * 5000, 'nested|not valid'),
        (YAML.replace('0.05', '0,05'), "resolution must be.*'0,05'"),
        (YAML.replace('0.05', '.nan'), 'resolution'),
        (YAML.replace('[1, 2, 0]', '[1, 2]'), 'origin'),
        (YAML + 'resolution: 0.1', 'resolution is given twice'),
        (YAML.replace('0.25', '0.9'), 'above'),
        (YAML + 'mode: fancy', 'mode'),
        ('#' * 300_000, 'limit'),
        (YAML.replace('map.png', 'gone/x.png'), r'/gone/x\.png: No such file'),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_yaml_is_refused_by_file_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf'map\.yaml: .*({cause})'):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ('side', 'cause'), [(100, 'truncated'), (13_000, 'limit'), (60_000, 'limit')]
)
def test_a_cut_or_huge_image_is_refused_before_it_is_decoded(tmp_path, side, cause):
    def chunk(body):
        return struct.pack('>I', len(body) - 4) + body + struct.pack('>I', zlib.crc32(body))

    head = chunk(b'IHDR' + struct.pack('>IIBBBBB', side, side, 8, 0, 0, 0, 0))
    (tmp_path / 'b.png').write_bytes(
        b'\x89PNG\r\n\x1a\n' + head + chunk(b'IDAT' + zlib.compress(bytes(500))[:-8])
    )
    with pytest.raises(InputError, match=cause):
        load(tmp_path, YAML.replace('map.png', 'b.png'))


def test_layouts_have_their_first_row_in_the_north():
    site = parse_layout('S#.\n..D\n')
    assert (site.pixels.tolist(), site.start, site.dock) == (
        [[0, 0, 0], [0, 100, 0]],
        0.5 + 1.5j,
        2.5 + 0.5j,
    )
    assert parse_movingai('type octile\nheight 2\nwidth 3\nmap\n.@T\nG..\n').pixels.tolist() == [
        [0, 0, 0],
        [0, 100, 100],
    ]


@pytest.mark.parametrize(
    ('name', 'text', 'cause'),
    [
        ('a.txt', ' \n', 'empty'),
        ('a.txt', '\n...\n..\n', 'line 3 has 2 cells'),
        ('a.txt', '..\n.x', 'line 2, column 2'),
        ('a.txt', 'DD', 'D stands 2 times'),
        ('a.txt', '..\n\n..', 'line 2 has 0'),
        ('a.png', '.', 'a map is a'),
        ('a.map', 'type octile\nheight 3\nwidth 2\nmap\n..\n', 'header says 2 × 3'),
        ('a.map', '..\n..', 'starts with'),
        ('a.map', 'type octile\nheight 99999\nwidth 99999\nmap\n.', 'limit'),
    ],
)
def test_bad_layouts_are_refused_by_file_and_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f'{name}: .*{cause}'):
        load_map(tmp_path / name)


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from(['\n', '\r\n', '\r', '  \n', '\t\r\n']),
    st.sampled_from(['', '\ufeff', '\n', '\ufeff\r\n']),
)
def test_layouts_as_people_save_them(tmp_path_factory, seed, ending, opening):
    shelves = np.random.default_rng(seed).random((3, 4)) < 0.4
    rows = [
        ''.join(np.where(row, '#', '.')) + last for row, last in zip(shelves, 's.d', strict=True)
    ]
    path = tmp_path_factory.mktemp('layout') / 'a.TXT'
    path.write_bytes((opening + ending.join(rows) + 2 * ending).encode())
    site = load_map(path)
    assert (site.free[::-1, :4] == ~shelves).all() and site.dock == 4.5 + 0.5j


@given(
    st.sampled_from(['a.txt', 'a.map', 'a.yaml']),
    st.integers(0, 110),
    st.integers(0, 6),
    st.binary(max_size=4) | st.text('[]{}:&*!-,\n "0.e', max_size=5).map(str.encode),
)
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(
    tmp_path_factory, name, at, cut, junk
):
    folder = tmp_path_factory.mktemp('damaged')
    Image.fromarray(GREYS).save(folder / 'map.png')
    clean = {
        'a.txt': 'S.#\n..D\n',
        'a.map': 'type octile\nheight 1\nwidth 2\nmap\n.@\n',
        'a.yaml': YAML,
    }[name].encode()
    at %= len(clean)
    (folder / name).write_bytes(clean[:at] + junk + clean[at + cut :])
    with contextlib.suppress(InputError):
        site = load_map(folder / name)
        assert site.pixels.shape == site.grid.shape


@pytest.mark.parametrize('scale', [256, 257])
def test_sixteen_bits_with_transparency(tmp_path, scale):
    load(tmp_path)
    image = tmp_path / 'map.png'
    Image.fromarray(GREYS.astype(np.uint16) * scale).save(image)
    # Ubuntu 24.04's Pillow cannot write this chunk at 16 bits. It goes after the 33-byte header.
    chunk, png = b'tRNS' + (192 * scale).to_bytes(2), image.read_bytes()
    image.write_bytes(png[:33] + (2).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + png[33:])
    assert load_map(tmp_path / 'map.yaml').pixels.tolist() == [[-1, -1, -1, 0], TRINARY[1]]


@pytest.mark.parametrize('white', [15, 100, 254, 1023])
@pytest.mark.parametrize('plain', [True, False])
def test_the_never_seen_grey_is_unknown_at_any_maximum(tmp_path, white, plain):
    levels = np.rint(np.array([0, 205, 254]) * white / 255).astype('u1' if white < 256 else '>u2')
    body = ' '.join(map(str, levels)).encode() if plain else levels.tobytes()
    (tmp_path / 'a.pgm').write_bytes(f'P{2 if plain else 5} 3 1 {white}\n'.encode() + body + b'\n')
    assert load(tmp_path, YAML.replace('map.png', 'a.pgm')).pixels.tolist() == [[100, -1, 0]]


@pytest.mark.parametrize(
    ('old', 'new', 'edit'),
    [
        ('2, 0]', '2, -nan]', r'write "origin: \[1, 2, 0\]"'),
        ('map.png', '/home/someone/map.png', 'write "image: map.png"'),
        ('map.png', r'C:\maps\map.png', 'write "image: map.png"'),
        ('map.png', 'floats.tiff', 'save it as 8-bit grey'),
    ],
)
def test_the_exact_edit_is_named(tmp_path, old, new, edit):
    Image.fromarray(GREYS.astype(np.float32) / 255).save(tmp_path / 'floats.tiff')
    with pytest.raises(InputError, match=edit):
        load(tmp_path, YAML.replace(old, new))


def test_probabilities_are_thresholded_like_a_file():
    site = replace(
        parse_layout('.......'), pixels=np.array([[-1, 0, 25, 26, 64, 65, 100]], np.int8)
    )
    assert site.thresholded().pixels.tolist() == [[-1, 0, 0, -1, -1, 100, 100]]
    assert site.without_shades().thresholded().pixels.tolist() == [[-1, 0, -1, -1, -1, -1, 100]]
