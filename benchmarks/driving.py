"""Drive to random goals under four conditions, by `rusty-nav evaluate`.

python benchmarks/driving.py [--episodes 100] MAP...
"""

import argparse
import contextlib
import io
import json
import time

from rusty_nav.cli.main import main

CONDITIONS = {
    'firm floor': '--floor-slip 0',
    'slip 0.2': '--floor-slip 0.2',
    'slip 0.2, not planned for': '--floor-slip 0.2 --slip 0',
    'pallets and walkers': '--floor-slip 0 --pallets 2 --walkers 2',
}

if __name__ == '__main__':
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument('maps', nargs='+')
    parser.add_argument('--episodes', default='100')
    arguments = parser.parse_args()
    for name in arguments.maps:
        for condition, options in CONDITIONS.items():
            began = time.process_time()
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                main(
                    [
                        'evaluate',
                        name,
                        '--level',
                        'velocity',
                        '--episodes',
                        arguments.episodes,
                        '--json',
                        *options.split(),
                    ]
                )
            result = json.loads(printed.getvalue())
            result['times_real_time'] = result['simulated_seconds'] / (time.process_time() - began)
            print(name, condition, json.dumps(result), flush=True)
