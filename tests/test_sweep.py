import numpy as np
import pytest
import sweep

from tablegen.spec import standard_set


@pytest.mark.parametrize("kind", sweep.KINDS)
def test_kernels_hold_over_the_whole_valid_range(kind):
    sweep.check_kernel(kind, np.random.default_rng(0), 150)


@pytest.mark.parametrize("spec", standard_set(), ids=lambda spec: spec.file_name)
def test_tables_agree_with_their_kernels_anywhere(spec):
    assert sweep.table_error(spec, np.random.default_rng(0), 3000) <= 1e-6
