"""Scoring tracks, and comparing trackers on the same detections."""
