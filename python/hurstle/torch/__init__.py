"""hurstle in PyTorch. docs/learning.md has the manual."""

from hurstle.torch._dataset import Batch, PathDataset

__all__ = ["Batch", "PathDataset"]

# Pickles and reprs name the package, not the private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
