"""The evidence for a pair as a table of features, and the model that weighs it."""
