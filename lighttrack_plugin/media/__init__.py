"""Video and MOTChallenge files in and out, detectors and drawing."""
