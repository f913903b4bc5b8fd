# How a request ended.
bool ok          # what was asked happened, by measurement
string code      # stable name of the cause; empty when ok
string text      # the facts; on a refusal the rule, the value, the limit and what to do
bool simulated
