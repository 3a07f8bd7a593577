"""No input, old file or result is lost to an output."""

import errno
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.command import answer, refusal, run
from support.worlds import save_map, workshop

SOLVE = 'solve', 'site.yaml', '--goal', 2, 2


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ('site', 'mask', 'other'):
        text = save_map(workshop(), tmp_path / f'{name}.yaml').read_text()
        Image.open(f'{name}.pgm').save(f'{name}.png')
        Path(f'{name}.yaml').write_text(text.replace('.pgm', '.png'))


@pytest.mark.parametrize('name', ['site.png', 'mask.png', 'other.png', 'link.png', 'hard.png'])
def test_an_output_never_takes_the_place_of_a_maps_image(name):
    Path('link.png').symlink_to('mask.png')
    Path('hard.png').hardlink_to('site.png')
    before = Path(name).read_bytes()
    assert 'would overwrite' in refusal(*SOLVE, '--keepout', 'mask.yaml', '--plot', name)
    assert Path(name).read_bytes() == before


def test_a_folder_that_cannot_be_written_is_tried_first():
    assert 'cannot be written' in refusal(*SOLVE, '--save', '/proc/values.npz')


@pytest.mark.parametrize('trouble', [OSError(errno.ENOSPC, 'No space left'), KeyboardInterrupt()])
def test_a_write_that_breaks_off_leaves_the_old_file_and_the_result(monkeypatch, trouble):
    def break_off(_figure, path, **_):
        path.write_bytes(b'half')
        raise trouble

    Path('old.png').write_bytes(b'whole')
    before = {*Path().iterdir()}
    monkeypatch.setattr('matplotlib.figure.Figure.savefig', break_off)
    result = run(*SOLVE, '--plot', 'old.png', '--save', 'values.npz', '--json')
    assert result.code in (2, 130) and json.loads(result.out)['states'] > 1000
    assert Path('old.png').read_bytes() == b'whole'
    assert {*Path().iterdir()} == before | {Path('values.npz')}


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode():
    Path('real.npz').touch(0o640)
    Path('link.npz').symlink_to('real.npz')
    answer(*SOLVE, '--save', 'link.npz')
    assert Path('link.npz').is_symlink() and 'value' in np.load('real.npz')
    assert Path('real.npz').stat().st_mode & 0o777 == 0o640
