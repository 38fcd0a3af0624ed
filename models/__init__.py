"""Arrays in, arrays out: profiles, solvers, reconstruction methods, measures and scores."""
