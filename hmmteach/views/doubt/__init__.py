"""How a forecast, a bootstrap and pseudo-residuals look: `fan`, `intervals` and `residuals`."""
