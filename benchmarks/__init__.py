"""Speed, measured side by side with the peers: `python -m benchmarks`."""

from bakeoff.runner.importing import shorten_blas_spin

shorten_blas_spin()  # as in a worker, and for the peers too
