"""From scf to omp, and from omp to the threads of the run-time library."""
