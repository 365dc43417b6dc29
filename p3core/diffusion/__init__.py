"""P³SUM (Liu et al. 2024): simplex diffusion on a masked language model, guided toward the article's stance."""
