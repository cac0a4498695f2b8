"""The Dask driver, and the results that it builds. Only `softlink.dask` imports this."""
