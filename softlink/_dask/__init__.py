"""The Dask calls, which run the pandas driver on one worker. Only `softlink.dask` imports this."""
