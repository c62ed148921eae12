"""The on/off model by brute force: sums over a grid of counts, and direct integration."""

import numpy as np
from scipy.special import xlogy
from scipy.stats import poisson


def log_likelihood(n_on, n_off, tau, mu, beta):
    return xlogy(n_on, mu + beta) + xlogy(n_off, tau * beta) - mu - (1 + tau) * beta


def log_ratio(n_on, n_off, tau, mu, beta):
    best_beta = np.where(n_on * tau >= n_off, n_off / tau, (n_on + n_off) / (1 + tau))
    best = log_likelihood(n_on, n_off, tau, np.maximum(n_on - best_beta, 0), best_beta)
    return log_likelihood(n_on, n_off, tau, mu, beta) - best


def outcomes(tau, mu, beta):
    """All pairs of counts that matter, and their probabilities."""
    on, off = (np.arange(int(mean + 12 * mean**0.5 + 40)) for mean in (mu + beta, tau * beta))
    return on[:, None], off, np.outer(poisson.pmf(on, mu + beta), poisson.pmf(off, tau * beta))


def p_value(n_on, n_off, tau, mu, beta):
    on, off, probability = outcomes(tau, mu, beta)
    observed = log_ratio(n_on, n_off, tau, mu, beta)
    return probability[log_ratio(on, off, tau, mu, beta) <= observed + 1e-10].sum()
