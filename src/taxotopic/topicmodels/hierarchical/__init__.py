"""The hierarchical mixture that fitting, search feedback and tracking share."""

from taxotopic.topicmodels.hierarchical.explaining import PUBLISHED, Explanation, MixtureSettings, explain

__all__ = ["PUBLISHED", "Explanation", "MixtureSettings", "explain"]
