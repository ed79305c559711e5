"""A criterion of your own."""


def recall(truth, labels):
    """The recall of the label that fares worst, among those that occur."""
    occurring = truth.any(axis=0)
    found = (truth & labels).sum(axis=0)[occurring] / truth.sum(axis=0)[occurring]
    return found.min(initial=1)
