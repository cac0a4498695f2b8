"""The pipeline on Dask's workers. Only `softlink.dask` imports this, so Dask stays optional."""
