import doctest
import re
import runpy
from xml.etree import ElementTree

import pytest
from support.worlds import ROOT

REFERENCE = (ROOT / 'docs' / 'reference.md').read_text(encoding='utf-8')
NODES = ('planner', 'localization', 'controller', 'simulator')
ROS_OWN = ('/rosout', '/parameter_events')


def rows_under(heading):
    section = REFERENCE.split(f'\n## {heading}\n')[1].split('\n## ')[0]
    return [
        [cell.strip(' `') for cell in line.split('|')[1:-1]]
        for line in section.splitlines()
        if line.startswith('| `')
    ]


def test_the_examples_on_the_model_page_run(work_clock):
    result = doctest.testfile(
        str(ROOT / 'docs' / 'model.md'), module_relative=False, encoding='utf-8'
    )
    assert result.attempted > 20 and not result.failed


def test_the_parameter_reference_equals_the_code():
    updated = runpy.run_path(str(ROOT / 'scripts' / 'write_reference.py'))['updated']
    assert '`max_speed`' in REFERENCE and updated(REFERENCE) == REFERENCE, (
        'run scripts/write_reference.py'
    )


def test_the_launch_arguments_equal_the_files():
    declared = {
        path.name: [arg.get('name') for arg in ElementTree.parse(path).findall('arg')]
        for path in (ROOT / 'launch').glob('*.xml')
    }
    assert {
        name: re.findall(r'\w+', arguments) for name, arguments in rows_under('Launch files')
    } == declared


@pytest.mark.parametrize('level', ['grid', 'velocity'])
def test_the_topic_reference_equals_the_running_nodes(network, level):
    from support.network import HOME

    documented = {
        (node, role, '/' + topic.lstrip('/'), kind)
        for topic, kind, sources, targets, its_level, _ in rows_under('Topics')
        for role, nodes in (('from', sources), ('to', targets))
        for node in re.findall(r'\w+', nodes)
        if its_level in ('', level)
    }
    for node in NODES:  # with the encoders out of earshot, so that every source stays subscribed
        aside = ['-r', 'odom:=aside/odom', '-p', 'odom_frame:=aside'] * (node == 'simulator')
        network.start(node, *aside, map='reference', level=level, send_goals=False)

    def live():
        queries = {
            'from': network.node.get_publisher_names_and_types_by_node,
            'to': network.node.get_subscriber_names_and_types_by_node,
        }
        return {
            (
                node,
                role,
                topic.removeprefix(HOME).replace('/aside', ''),
                kinds[0].rpartition('/')[2],
            )
            for node in {*NODES} & {*network.node.get_node_names()}
            for role, query in queries.items()
            for topic, kinds in query(node, HOME)
            if topic not in ROS_OWN
        }

    network.until(lambda: live() >= documented)
    assert live() == documented
