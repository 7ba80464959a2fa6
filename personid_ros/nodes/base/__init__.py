"""What the nodes share: their process, lifecycle, parameters, models and diagnostics."""
