"""Running `rusty-nav` in this process."""

import contextlib
import io
import json
from dataclasses import dataclass

from rusty_nav.cli.main import main


@dataclass
class Result:
    code: int
    out: str
    err: str


def run(*arguments):
    out, err, code = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stopped:
            code = stopped.code
    return Result(code, out.getvalue(), err.getvalue())


def answer(*arguments):
    result = run(*arguments, '--json')
    assert result.code == 0, result.err
    return json.loads(result.out)


def refusal(*arguments):
    result = run(*arguments)
    assert (result.code, result.out, result.err.count('\n')) == (2, '', 1), result
    return result.err
