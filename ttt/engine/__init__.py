"""All positions at once, in NumPy. No Python loop here runs once per game or per position.

Glossary
--------
mask    A set of cells as one integer: bit n is cell n. So is a line, or one side's marks.
key     A position as one integer: X's mask, and above it O's mask shifted by the number of cells.
ply     One move by one side; also how many have been played.
value   The result of perfect play: +1, 0 or -1, from X's side. A score also ranks how soon.
side    0 for X and 1 for O. The side to move after `ply` moves is `ply % 2`.
Ply     The keys of some positions with the same number of marks, and their moves. They all have
        as many empty cells, so the moves make a matrix: a column a position, a row a move.
node    A position's number in a Graph. Nodes are in order of ply, and then of key.
layer   The nodes of one ply, with the node that each move leads to. Its live nodes are
        those where the game goes on.
image   What a rotation or a reflection makes of a position.
fold    To keep one node, the lowest key, for a position and all its images.
sweep   One pass over the layers, from the last back to the first.
orders  Ways to fill all the empty cells, ignoring that a line ends the game. Under random play
        each is equally likely, so counting them keeps chances in whole numbers.

Read `bitboards`, `ply` and `graph` first. `replaying` is built on those. `dense` stands alone: it
counts and solves from one position with no graph.
"""
