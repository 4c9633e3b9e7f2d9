"""What makes a DataFrame one of our tables, even after a user has filtered or merged it.

`columns` builds the games table and reads it back, `fit` finds the rules that its rows fit, and
`meaning` says whether its games were listed or played.
"""
