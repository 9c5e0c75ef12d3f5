"""Rollback, cross-validation and the evaluation of protein annotation."""
