"""Builds each csrc/NAME.pyx into the private module lookup._NAME."""

import os
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

# Fused multiply-adds would make results depend on the processor.
PORTABLE_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]

extensions = [
    Extension(
        f"lookup._{source.stem}",
        [source.as_posix()],
        include_dirs=["csrc", numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        extra_compile_args=[] if sys.platform == "win32" else PORTABLE_FLAGS,
    )
    for source in sorted(Path("csrc").glob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build",
        include_path=["csrc"],
        compiler_directives={
            "language_level": 3,
            "cdivision": True,
            "cpow": True,
            "boundscheck": False,
            "wraparound": False,
            "autotestdict": False,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
