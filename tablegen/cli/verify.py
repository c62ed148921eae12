"""`beltbook verify`: check tables, the standard set by default."""

import argparse
import sys

from tablegen.cli import flags
from tablegen.verify import verify


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_table_paths(parser)


def run(args: argparse.Namespace) -> int:
    failed = False
    for path in flags.table_paths(args):
        try:
            print(f"{path.name}: ok, within {verify(path):.1e} of the kernel", flush=True)
        except (ValueError, OSError) as error:
            print(f"beltbook: error: {error}", file=sys.stderr)
            failed = True
    return int(failed)
