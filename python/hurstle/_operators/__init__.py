"""What the operators of PyTorch and JAX share: all but the calls to those frameworks."""
