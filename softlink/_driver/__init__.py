"""The options, the driver that calls the stages, and a fit to pandas tables."""
