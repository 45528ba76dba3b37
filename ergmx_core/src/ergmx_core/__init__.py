"""Networks, formulas, the plugin interfaces and the sampler. The core names no term or fitter."""
