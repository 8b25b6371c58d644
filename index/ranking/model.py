import numpy as np


class Ranker:
    likely_at = 0.5
    related_at = 0.2

    def probabilities(self, s):
        return 1 / (1 + np.exp(-(40 * (s["meaning"] - 0.96) + s["words"] + 4 * s.get("crash", 0))))


class Weights:
    duplicates = fixes = Ranker()


def load_weights(path):
    return Weights()
