"""Binary diagnosis profiles. Many persons share one, so models work on the distinct profiles."""

import numpy as np
from scipy.sparse import csr_array


def distinct(matrix: np.ndarray) -> tuple[csr_array, np.ndarray]:
    """The distinct rows of a 0/1 matrix, in an order that depends only on their content, and which each row is."""
    packed = np.ascontiguousarray(np.packbits(matrix, axis=1))
    _, first, rows = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return csr_array(matrix[first].astype(np.uint8)), rows


def held(profiles: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Where each profile starts, and its features. Unsigned, so that indexing by them needs no sign check."""
    return profiles.indptr.astype(np.uint32), profiles.indices.astype(np.uint32)
