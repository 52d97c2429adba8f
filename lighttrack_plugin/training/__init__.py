"""Training and fine-tuning of the encoder and the scorer."""
