# A boosted ensemble of decision rules, in the manner of the slides' MLRules.
_target_: tverskyml.estimators.rules.BoostedRules
