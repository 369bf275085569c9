package config

// OverBudget reports whether a session that has cost this many US dollars may make
// no further request.
func (h Harness) OverBudget(cost float64) bool { return h.MaxBudgetUSD > 0 && cost >= h.MaxBudgetUSD }
