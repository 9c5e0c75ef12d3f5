"""What the default predictor takes from other datasets, when it is asked to."""
