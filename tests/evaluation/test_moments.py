from lighttrack_plugin.evaluation.moments import pick_moments
from lighttrack_plugin.media.sequence import Sequence


def test_a_switch_is_found_across_a_gap_with_or_without_labels(walkers):
    labels = Sequence.open(walkers).labels()
    broken = labels[(labels[:, 0] < 10) | (labels[:, 0] > 12), :8]
    broken[(broken[:, 0] > 12) & (broken[:, 1] == 2), 1] = 9
    tracks = {"whole": labels[:, :8], "broken": broken, "silent": broken[:0]}
    for known, witness in ((labels, None), (None, "whole")):
        (moment,) = pick_moments(tracks, known)
        assert (moment.tracker, moment.witness) == ("broken", witness)
        assert (moment.before[:2].tolist(), moment.after[:2].tolist()) == ([9, 2], [13, 2])
