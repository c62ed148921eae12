"""Alters copies of table files, with or without making their hashes right again."""

import h5py
import numpy as np

from lookup import table_format


def replace(file, path, values):
    attributes = {k: v for k, v in file[path].attrs.items() if k == "scale_factor"}
    del file[path]
    file.create_dataset(path, data=values).attrs.update(attributes)


def rehash(file):
    hashes = {}
    levels = [f"polynomials/{name}" for name in file["polynomials"]]
    for name in {"axes", "grid", "belt"} & set(file) | set(levels):
        part = {key: dataset[()] for key, dataset in file[name].items()}
        for key, dataset in file[name].items():
            if "scale_factor" in dataset.attrs:
                part[f"{key}@scale_factor"] = dataset.attrs["scale_factor"]
        hashes[name] = table_format.hash_arrays(part)
        file[name].attrs["sha256"] = np.bytes_(hashes[name])
    attributes = {name: file.attrs[name] for name in table_format.Metadata._fields}
    file.attrs["sha256"] = np.bytes_(table_format.hash_table(attributes, hashes))


def mutate_with_valid_hashes(path, random):
    """Put an awkward number somewhere in the axes, the metadata or the first level."""
    floats = [np.nan, np.inf, -np.inf, 0.0, -1.0, 5e-324, 1e308, 0.5, 9999.0, random.normal()]
    integers = [0, -1, 1, 2, 2**31, 2**52, -(2**63), 2**63 - 1, 99_999, int(random.integers(50))]
    with h5py.File(path, "r+") as file:
        names = ["axes/row", "axes/cl", "variable_min", "variable_max"]
        name = random.choice(
            names + [f"polynomials/0/{x}" for x in ("count", "start", "coefficient")] * 2
        )
        if name in file.attrs:
            file.attrs[name] = random.choice(floats)
        else:
            values = file[name][()]
            if random.random() < 0.15:
                values = values[..., : random.integers(values.shape[-1])]
            else:
                choices = floats if values.dtype.kind == "f" else integers
                values.flat[random.integers(values.size)] = choices[random.integers(len(choices))]
            replace(file, name, values)
        rehash(file)
