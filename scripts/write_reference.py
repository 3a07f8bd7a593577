"""Rewrite the parameter tables in docs/reference.md from rusty_nav/parameters.py."""

import json
import re
from pathlib import Path

from rusty_nav.parameters import NODE_GROUPS

PAGE = Path(__file__).parent.parent / 'docs' / 'reference.md'
TABLES = re.compile(r'(?<=write_reference.py -->\n).*(?=<!-- end of parameters)', re.DOTALL)


def default(setting):
    return 'unset' if setting.default is None else f'`{json.dumps(setting.default)}`'


def table(group):
    nodes = ', '.join(node for node, groups in NODE_GROUPS.items() if group in groups)
    rows = [
        f'| `{name}` | {default(each)} | {each.allowed} | {each.description} |\n'
        for name, each in group.settings().items()
    ]
    heading = '| Parameter | Default | Allowed | Meaning |\n|---|---|---|---|\n'
    return (
        f'\n### {group.__name__}\n\n{group.__doc__} Read by: {nodes}.\n\n{heading}{"".join(rows)}'
    )


def updated(text):
    groups = dict.fromkeys(group for groups in NODE_GROUPS.values() for group in groups)
    return TABLES.sub(lambda _: ''.join(map(table, groups)) + '\n', text)


if __name__ == '__main__':
    PAGE.write_text(updated(PAGE.read_text(encoding='utf-8')), encoding='utf-8')
