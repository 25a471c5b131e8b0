"""Plain LDA: a collapsed Gibbs sampler, its priors, inference for new texts and measures of fit."""
