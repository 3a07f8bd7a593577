"""Reading the small YAML files that people write by hand."""

from pathlib import Path
from typing import Any

import yaml

from rusty_nav.errors import InputError

MAX_BYTES = 200_000


class _TextLoader(yaml.BaseLoader):
    """Leaves each scalar as text, because YAML 1.1 would not take 5e-2 for a number."""

    def construct_scalar(self, node: Any) -> Any:
        """A key with nothing after it has no value, which is not the same as empty text."""
        return super().construct_scalar(node) if node.value or node.style else None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if None in mapping:
            raise InputError(f'a key is missing near line {node.start_mark.line + 1}')
        for key, value in node.value:
            if isinstance(value, yaml.ScalarNode) and (mapping.get(key.value) or '') != value.value:
                raise InputError(f'{key.value} is given twice, with different values')
        return mapping


def read_mapping(path: Path) -> dict[str, Any]:
    """The file's keys and values. Every scalar is a string, or None if it was left out."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f'the file is past the limit of {MAX_BYTES:,} bytes for YAML')
    try:
        content = yaml.load(path.read_bytes().replace(b'\t', b' '), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f'line {line} is not valid YAML: {error.problem}') from None
    except yaml.YAMLError:
        raise InputError('the file is not UTF-8 text') from None
    except RecursionError:
        raise InputError('the YAML is nested too deeply') from None
    if not isinstance(content, dict):
        raise InputError('expected lines of "key: value"' if content else 'the file is empty')
    return content
