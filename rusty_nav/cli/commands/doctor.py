"""`rusty-nav doctor`."""

import sys
from dataclasses import asdict

from rusty_nav.cli.inputs import load_site
from rusty_nav.cli.options import Given
from rusty_nav.cli.views.terminal import progress, show
from rusty_nav.errors import printable
from rusty_nav.parameters import names_of
from rusty_nav.ros.main import load


def run(given: Given) -> None:
    site = load_site(given) if 'map' in given else None
    values = {name: value for name, value in given.items() if name in names_of('doctor')}
    with progress('Listening') as advance:
        findings = load('tools.doctor').examine(
            site, values, given['namespace'], given['own_tf'], given['seconds'], advance
        )
    healthy = not any(finding.remedy for finding in findings)
    if given['json']:
        show(
            {'healthy': healthy, 'findings': [asdict(finding) for finding in findings]},
            as_json=True,
        )
    else:
        for finding in findings:
            print(
                f'{"PROBLEM" if finding.remedy else "ok":8}{finding.subject}: '
                f'{printable(finding.text)}'
            )
            if finding.remedy:
                print(f'{"":8}Remedy: {printable(finding.remedy)}')
    if not healthy:
        sys.exit(1)
